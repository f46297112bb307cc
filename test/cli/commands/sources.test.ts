import { userInfo } from 'node:os';
import { expect, it } from 'vitest';
import { history } from '../../../cli/commands/history.ts';
import { importNotes } from '../../../cli/import/import.ts';
import { shellWord } from '../../../cli/terminal/output.ts';
import { command } from '../../support/command.ts';
import { printed } from '../../support/printed.ts';
import { launch, NOTES_MCP } from '../../support/processes.ts';
import { ids, own } from '../../support/use.ts';
import { startWithCommand } from '../../support/with-command.ts';
import { folderOf } from '../import/files/folders.ts';

const TEAM_A = { 'oncall/pager.md': 'Pager', 'oncall/rota.md': 'Rota' };
const TEAM_B = { 'keys.md': 'Keys' };

async function start() {
  const stack = await own(startWithCommand());
  const publish = (files, options) =>
    printed(() => importNotes(files && folderOf(files), { data: stack.data, ...options }, stack.target));
  async function served() {
    stack.handlers.mcp = stack.newMcp();
    return ids(await stack.call('list_notes_tool', {}));
  }
  await publish(TEAM_A);
  return { ...stack, publish, served };
}

it("with --source, a second team's import leaves the first team's notes, and --empty takes its own out", async () => {
  const { publish, served } = await start();
  await publish(TEAM_B, { owner: 'platform', source: 'infra' });
  expect(await served()).toEqual(['oncall/pager', 'oncall/rota', 'infra/keys']);

  await expect(publish(undefined, { empty: true })).rejects.toThrow('--empty takes --source NAME');
  await expect(publish(undefined, { empty: true, source: 'infro' })).rejects.toThrow('there is no source infro');
  await publish(undefined, { empty: true, source: 'infra' });
  expect(await served()).toEqual(['oncall/pager', 'oncall/rota']);
});

it('without --source, it says what it removed, and the command that it prints undoes that', async () => {
  const { publish, served, data, target, audit } = await start();
  const { err } = await publish(TEAM_B, { owner: 'platform' });
  expect(await served()).toEqual(['keys']);
  const [, undo] = /Removed 2 notes from the source default\. To undo this, run: npx notes-mcp (.*)/.exec(err);
  expect(undo).toBe(`rollback --source default --to 1 --data ${data}`);

  expect(await command(...undo.split(' '))).toMatchObject({ code: 0 });
  expect(await served()).toEqual(['oncall/pager', 'oncall/rota']);
  expect(await audit({ tool: 'rollback' })).toMatchObject([{ outcome: 'ok', arguments: { import: 1, added: 2 } }]);
  const rows = (await printed(() => history(target, {}))).out.split('\n');
  expect(rows[1]).toMatch(new RegExp(`^default +2 +\\d{4}-\\S+ +1 +1 +0 +2 +- +${userInfo().username}$`));
  expect(rows[2]).toMatch(/^default +1 \(current\)/);
});

// util-linux's `script` gives the command a terminal.
it.runIf(process.platform === 'linux')('on a terminal, it asks before it removes most of a source', async () => {
  const { served, data } = await start();
  const words = [...NOTES_MCP, 'import', folderOf(TEAM_B), '--owner', 'platform', '--data', data];
  async function answering(answer) {
    const { child, output, ended } = launch(['script', '-qec', words.map(shellWord).join(' '), '/dev/null']);
    await expect.poll(() => output.stdout, { timeout: 20_000 }).toContain('would remove 2 of the 2 notes');
    child.stdin.write(answer);
    return (await ended).code;
  }
  expect([await answering('\n'), await served()]).toEqual([1, ['oncall/pager', 'oncall/rota']]);
  expect([await answering('y\n'), await served()]).toEqual([0, ['keys']]);
});
