// Calls the local stack while its parts are stopped and brought back, then kills it.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PARTS } from '../../cli/local/environment.ts';
import { packagePath } from '../../cli/project/package-root.ts';
import { toolCall } from '../../test/support/events.ts';
import { jsonLines, post, startStack, tempFolder } from '../../test/support/processes.ts';

const AT_ONCE = 20;
const CALLS_A_SPELL = 200;
/** A spell's first calls can overtake the command that begins it. */
const SETTLING = 2 * AT_ONCE;

// The issuer goes first: once an instance has the keys it does not miss the issuer, which its second spell shows.
const SPELLS = [
  { name: 'issuer down, instances cold', down: 'issuer', fails: 503 },
  { name: 'all up' },
  { name: 'table down', down: 'dynamodb', fails: 503 },
  { name: 'all up' },
  { name: 'function URL down', down: 'functionUrl', fails: 502 },
  { name: 'all up' },
  { name: 'MCP Lambda down', down: 'invoke', fails: 502 },
  { name: 'all up' },
  { name: 'issuer down, instances warm', down: 'issuer' },
  { name: 'all up' },
];

/** Each principal alone may read the one note of its owner. */
const CALLERS = [
  { id: 'person:oncall-dev', owner: 'amber' },
  { id: 'person:platform-dev', owner: 'birch' },
  { id: 'service:nightly-job', owner: 'cedar' },
];
const env = {
  NOTES_OWNER_ALLOWLIST: CALLERS.map(({ owner }) => owner).join(),
  NOTES_GRANTS: CALLERS.map(({ id, owner }) => `${id}=${owner}`).join(),
  NOTES_RATE_LIMIT: '100000',
};
const LIST = toolCall('list_notes_tool', {});
const REQUESTS = [
  LIST,
  toolCall('search_notes_tool', { query: 'failover' }),
  ...CALLERS.map(({ owner }) => toolCall('get_note_tool', { note_id: `${owner}/failover` })),
];

async function callThroughSpells(stack) {
  const command = (action, part) => part && stack.child.stdin.write(`${action} ${stack.port + PARTS.indexOf(part)}\n`);
  const calls = [];
  async function keepCalling() {
    while (calls.length < SPELLS.length * CALLS_A_SPELL) {
      const turn = calls.length;
      const spell = Math.floor(turn / CALLS_A_SPELL);
      if (turn % CALLS_A_SPELL === 0) {
        command('resume', SPELLS[spell - 1]?.down);
        command('stop', SPELLS[spell].down);
      }
      const call = { caller: CALLERS[turn % CALLERS.length], request: REQUESTS[turn % REQUESTS.length] };
      calls.push(call);
      Object.assign(call, await post(stack.url, call.request, call.caller.token));
      call.outlivedSpell = calls.length > (spell + 1) * CALLS_A_SPELL;
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, keepCalling));
  return calls;
}

function judgeCall({ caller, request, status, headers, json, value }, records) {
  const text = JSON.stringify(json);
  for (const { owner } of CALLERS) assert.ok(owner === caller.owner || !text.includes(owner), `a leak: ${text}`);
  if (status !== 200) {
    // Sign-in comes before parsing, so its failures know no id.
    assert.ok(
      json.jsonrpc === '2.0' && [request.id, null].includes(json.id) && Number.isInteger(json.error?.code),
      text,
    );
    return;
  }
  const noteIds = json.result.isError ? [] : [value].flat().map(({ id }) => id);
  const own = `${caller.owner}/failover`;
  if (!json.result.isError) assert.deepEqual(noteIds, [own]);
  const record = records.get(headers.get('x-request-id'));
  assert.deepEqual([record?.principal, record?.noteIds], [caller.id, noteIds], 'a result has no audit record');
}

/** The spell's row of the report. */
function judgeSpell({ name, fails }, calls) {
  const failed = calls.filter(({ status, value }) => status !== 200 || (value.error && value.error !== 'not found'));
  const settled = calls.slice(SETTLING).filter(({ outlivedSpell }) => !outlivedSpell);
  if (fails) assert.deepEqual([...new Set(settled.map(({ status }) => status))], [fails], name);
  else assert.ok(!settled.some((call) => failed.includes(call)), `calls failed in the spell "${name}"`);
  const status = [...new Set(failed.map((call) => call.status))].join(' ');
  return { spell: name, answered: calls.length - failed.length, failed: failed.length, status };
}

const auditOf = async (stack) => jsonLines((await stack.cli('audit', '--json')).stdout);

export async function breakReads() {
  const folder = tempFolder();
  const [notes, data] = ['notes', 'data'].map((name) => join(folder.path, name));
  for (const { owner } of CALLERS) {
    mkdirSync(join(notes, owner), { recursive: true });
    writeFileSync(join(notes, owner, 'failover.md'), `# Failover\n\nPromote the ${owner} replica.\n`);
  }
  const command = [process.execPath, '--import=tsx', packagePath('bench/faults/breakable-stack.ts'), 'start'];
  let stack = await startStack({ command, flags: ['--notes', notes], data, env });
  try {
    for (const caller of CALLERS) caller.token = await stack.token(caller.id.split(':')[1]);
    const calls = await callThroughSpells(stack);
    await stack.cli('principals', 'revoke', CALLERS[0].id);
    await stack.kill('SIGKILL');

    // The records are read only now, so they are the ones that outlived the kill.
    stack = await startStack({ data, port: stack.port, env });
    const trail = await auditOf(stack);
    const records = new Map(trail.map((record) => [record.requestId, record]));
    assert.equal(records.size, trail.length, 'a call has two records');
    for (const call of calls) judgeCall(call, records);
    const rows = SPELLS.map((spell, at) =>
      judgeSpell(spell, calls.slice(at * CALLS_A_SPELL, (at + 1) * CALLS_A_SPELL)),
    );

    assert.equal((await post(stack.url, LIST, CALLERS[0].token)).status, 403, 'the revocation was lost');
    await stack.cli('principals', 'restore', CALLERS[0].id);
    for (const { token, owner } of CALLERS) {
      assert.match((await post(stack.url, LIST, token)).value[0].body, new RegExp(`Promote the ${owner} replica`));
    }
    return rows;
  } finally {
    await stack.stop();
    folder.stop();
  }
}
