// The real `import` and `rollback` commands change one of two sources, with a fault at each of their steps. So
// do an import that withdraws a note and then fails, and `history --forget`.
import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { notesStore, publishNotes } from '../../lib/services/notes/sources/publish.ts';
import { sourceIn } from '../../lib/stores/notes/format.ts';
import { importHistory } from '../../lib/stores/notes/history.ts';
import { IMPORTS_KEPT } from '../../lib/stores/notes/publish.ts';
import { readHead } from '../../lib/stores/notes/read.ts';
import { rollBackSource } from '../../lib/stores/notes/rollback.ts';
import { launch, NOTES_MCP } from '../../test/support/processes.ts';
import { startWithCommand } from '../../test/support/with-command.ts';
import { atEveryStep, faultsIn, STOPS, tally } from './every-step.ts';

const FILES = ['first', 'second'];
const OTHER = 'Notes of the other team';

function publish({ tables }, source, body) {
  const notes = FILES.map((name) => ({ id: `${source}/oncall/${name}`, owner: 'oncall', title: name, body }));
  return publishNotes(tables.notes, notes, { source });
}

/** Every note, as a cold instance's search finds them. */
async function found(stack, where) {
  stack.handlers.mcp = stack.newMcp();
  const { value } = await stack.call('search_notes_tool', { query: 'notes' });
  assert.ok(Array.isArray(value), `${where}: the notes cannot be read (${value.error})`);
  return value;
}

/** The one body that all of a source's notes have, for each source. */
async function served(stack, where) {
  const value = await found(stack, where);
  return ['ours', 'other'].map((source) => {
    const bodies = value.filter(({ id }) => id.startsWith(`${source}/`)).map(({ body }) => body);
    assert.deepEqual(bodies, [bodies[0], bodies[0]], `${where}: the source ${source} is not whole`);
    return bodies[0];
  });
}

async function checkHistory({ tables }, where) {
  const history = await importHistory(tables.notes, 'ours');
  assert.equal(history.length, IMPORTS_KEPT, `${where}: the history lost an import`);
  for (const { number } of history) {
    const going = rollBackSource(notesStore(tables.notes), { source: 'ours', to: number, dryRun: true });
    await assert.doesNotReject(going, `${where}: import ${number} cannot be gone back to`);
  }
}

export async function breakImports() {
  const stack = await startWithCommand({ settings: { NOTES_RATE_LIMIT: '100000' } });
  const withFault = faultsIn({ table: stack.parts.dynamodb });
  const folder = join(stack.data, 'notes');
  let command;
  let count = 0;

  /** Each gives its arguments, and the body that it is to publish. */
  const ACTIONS = {
    import() {
      const body = `Notes of import ${++count}`;
      mkdirSync(join(folder, 'oncall'), { recursive: true });
      for (const name of FILES) writeFileSync(join(folder, 'oncall', `${name}.md`), body);
      return { args: [folder], wanted: body };
    },
    rollback: (earlier) => ({ args: [], wanted: earlier }),
  };

  async function attempt(action, fault, at) {
    // These also show that an import works after the last fault, with nothing to repair.
    const [earlier, former] = [`Notes of import ${++count}`, `Notes of import ${++count}`];
    for (const body of [earlier, former]) await publish(stack, 'ours', body);
    const { args, wanted } = ACTIONS[action](earlier);
    const audited = (await stack.audit({ tool: action })).length;
    const { result, step } = await withFault(fault, at, () => run(action, ...args));

    const where = `${action}, ${fault.fault}, step ${at} (${step})`;
    const [ours, other] = await served(stack, where);
    assert.equal(other, OTHER, `${where}: the other source changed`);
    assert.ok(ours === wanted || (ours === former && result.code !== 0), `${where}: readers get "${ours}"`);
    await checkHistory(stack, where);
    const records = await stack.audit({ tool: action });
    const outcomes = records.slice(0, records.length - audited).map(({ outcome }) => outcome);
    const truthful = ours === wanted ? ['ok', 'unknown'] : ['', 'unknown'];
    assert.ok(truthful.includes(outcomes.join()), `${where}: readers get "${ours}", and the audit says [${outcomes}]`);
    return step && (ours === wanted ? 'changed whole' : 'unchanged');
  }

  const run = (...args) => {
    command = launch([...NOTES_MCP, ...args, '--source', 'ours', '--data', stack.data]);
    return command.ended;
  };

  /** One file gains another owner and a typo, so the import withdraws its note and publishes nothing. */
  async function withdrawal(fault, at) {
    const body = `Notes of import ${++count}`;
    await publish(stack, 'ours', `Notes of import ${++count}`);
    await publish(stack, 'ours', body);
    rmSync(folder, { recursive: true, force: true });
    ACTIONS.import();
    writeFileSync(join(folder, 'oncall', 'second.md'), '---\nowner: security\ntitle: [\n---\nNotes');
    const audited = (await stack.audit({ tool: 'withhold' })).length;
    const { result, step } = await withFault(fault, at, () => run('import', folder));

    const where = `withdrawal, ${fault.fault}, step ${at} (${step})`;
    const ours = async () => (await found(stack, where)).filter(({ id }) => id.startsWith('ours/'));
    const left = await ours();
    const isWithdrawn = left.length === 1;
    assert.notEqual(result.code, 0, `${where}: the faulty import succeeded`);
    assert.deepEqual(
      left.map((note) => `${note.title}: ${note.body}`).sort(),
      FILES.slice(0, isWithdrawn ? 1 : 2).map((name) => `${name}: ${body}`),
      `${where}: the source is not whole`,
    );
    assert.ok(
      isWithdrawn || !result.stderr.includes('Withdrew'),
      `${where}: it is said to be withdrawn, and is served`,
    );
    assert.ok(isWithdrawn || step, `${where}: nothing was withdrawn`);
    const isAudited = (await stack.audit({ tool: 'withhold' })).length > audited;
    assert.ok(!isWithdrawn || isAudited, `${where}: it was not audited`);
    await checkHistory(stack, where);

    if (!isWithdrawn) await run('import', folder);
    await rollBackSource(notesStore(stack.tables.notes), { source: 'ours' });
    assert.deepEqual(
      (await ours()).map(({ title }) => title),
      ['first'],
      `${where}: a rollback brought it back`,
    );
    return step && (isWithdrawn ? 'withdrawn for good' : 'unchanged, and withdrawn by the next import');
  }

  async function forgetting(fault, at) {
    const former = `Notes of import ${++count}`;
    const { to: number } = await publish(stack, 'ours', `Notes of import ${++count}`);
    const { set } = sourceIn(await readHead(stack.tables.notes), 'ours').live;
    await publish(stack, 'ours', former);
    const isStored = async () => JSON.stringify(await stack.tables.notes('Scan', {})).includes(set);
    const { result, step } = await withFault(fault, at, () => run('history', '--forget', String(number)));

    const where = `forget, ${fault.fault}, step ${at} (${step})`;
    assert.deepEqual(await served(stack, where), [former, OTHER], `${where}: what is served changed`);
    const isLeft = await isStored();
    assert.ok(!isLeft || result.code !== 0, `${where}: it is said to be deleted, and is stored`);
    if (isLeft) await run('history', '--forget', String(number));
    assert.ok(!(await isStored()), `${where}: the same command did not finish it`);
    return step && (isLeft ? 'deleted by a second run' : 'deleted');
  }

  async function kill() {
    command.child.kill('SIGKILL');
    await command.ended;
  }

  const rows = [];
  try {
    await publish(stack, 'other', OTHER);
    while (count < IMPORTS_KEPT) await publish(stack, 'ours', `Notes of import ${++count}`);
    for (const action of Object.keys(ACTIONS)) {
      for (const fault of [...STOPS, { fault: 'the command is killed', after: kill }]) {
        const outcomes = await atEveryStep((at) => attempt(action, fault, at));
        rows.push({ command: action, fault: fault.fault, ...tally(outcomes) });
      }
    }
    for (const [name, attemptAt] of Object.entries({ withdrawal, 'history --forget': forgetting })) {
      const fault = { fault: 'the command is killed', after: kill };
      rows.push({ command: name, fault: fault.fault, ...tally(await atEveryStep((at) => attemptAt(fault, at))) });
    }
    return rows;
  } finally {
    await stack.stop();
  }
}
