import { expect, test } from 'vitest';
import * as z from 'zod';
import { disable, enable } from '../../../cli/commands/switches.ts';
import { localTables } from '../../../cli/local/tables.ts';
import { localToken } from '../../../cli/local/target.ts';
import { findTarget } from '../../../cli/operate/find-target.ts';
import { hosted, notes, tool } from '../../../lib/index.ts';
import { listSwitches } from '../../../lib/stores/switches.ts';
import { printed } from '../../support/printed.ts';
import { startTableProxy } from '../../support/table-proxy.ts';
import { own, shared } from '../../support/use.ts';
import { startWithCommand } from '../../support/with-command.ts';

const simple = (name, writes) =>
  tool({
    name,
    description: 'Does one thing.',
    input: z.object({}),
    writes,
    approval: 'none',
    run: () => ({ ran: name }),
  });
// The names of these services are also those of the table's own attributes.
const services = {
  notes: notes(),
  pk: hosted({ allow: ['platform'], tools: [simple('look', false), simple('change', true)] }),
  expires: hosted({ allow: ['platform'], tools: [simple('change', true)] }),
};

const stack = shared(async () => {
  const started = await startWithCommand({ config: { services } });
  return { ...started, target: await findTarget(started) };
});
const off = (name, options = {}) => printed(() => disable(stack.target, name, options));
const tokenFor = (service) => localToken(stack.data, stack.environment, 'platform-dev', service);
const on = (name, options = {}) => printed(() => enable(stack.target, name, options));

test('the commands switch off, list and switch on, and each change is recorded once', async () => {
  expect((await stack.cli('disable', 'pk/change', '--reason', 'Pages\u001b[2J twice')).code).toBe(0);
  await off(undefined, { writes: true });
  const { out } = await off();
  expect(out).toMatch(/^OFF.*\n--writes .* -\npk\/change .* Pages\\u001b\[2J twice\n$/);

  expect((await stack.cli('enable', '--writes')).stderr).toContain('still off: pk/change');
  await on('pk/change');
  expect((await on('pk/change')).out).toContain('no switch');
  expect((await off()).out).toBe('Nothing is switched off.\n');
  const records = await stack.audit({ principal: `operator:${await stack.target.operator()}` });
  expect(records.map(({ tool, arguments: sent }) => [tool, sent]).reverse()).toEqual([
    ['disable', { target: 'pk/change', reason: 'Pages\u001b[2J twice' }],
    ['disable', { target: '--writes', reason: null }],
    ['enable', { target: '--writes' }],
    ['enable', { target: 'pk/change' }],
  ]);
});

test.each([
  ['pk/change', {}, ['pk/change']],
  ['pk', {}, ['pk/look', 'pk/change']],
  ['notes', {}, ['notes/list_notes_tool']],
  [undefined, { writes: true }, ['pk/change', 'expires/change']],
])('disable %j %j stops just %j from the next call, until it is enabled', async (name, flags, stopped) => {
  const all = ['notes/list_notes_tool', 'pk/look', 'pk/change', 'expires/change'];
  async function refused() {
    const names = [];
    for (const [service, called] of all.map((one) => one.split('/'))) {
      const { isError, value } = await stack.call(called, {}, { service, token: await tokenFor(service) });
      if (!isError) continue;
      expect(value).toEqual({ error: 'switched off', hint: expect.stringContaining('It pages twice') });
      names.push(`${service}/${called}`);
    }
    return names;
  }
  await off(name, { ...flags, reason: 'It pages twice' });
  stack.forwarded.length = 0;
  expect(await refused()).toEqual(stopped);
  expect(stack.forwarded).toHaveLength(all.length - stopped.length);
  expect((await stack.audit({ outcome: 'refused' }))[0]).toMatchObject({
    reason: 'switched off',
    switch: name ?? '--writes',
  });
  await on(name, flags);
  expect(await refused()).toEqual([]);
});

test.each([
  ['pk/chang', {}, 'has no tool chang. It has look, change.'],
  ['pk_change', {}, 'has no service pk_change. It has notes, pk, expires.'],
  ['pk/', {}, 'SERVICE/TOOL'],
  ['', {}, 'SERVICE/TOOL'],
  ['pk', { writes: true }, 'give one of'],
  [undefined, { reason: 'Why' }, 'give one of'],
  ['pk', { reason: 'x'.repeat(301) }, '300 characters'],
])('disable %j %j is refused, and nothing seems to be off', async (name, options, cause) => {
  await expect(off(name, options)).rejects.toMatchObject({ sentence: expect.stringContaining(cause) });
  expect(await listSwitches(stack.tables.callers)).toEqual([]);
});

test('with the audit table down, the switch holds, and the command says both', async () => {
  const down = ({ input }) => input.TableName === 'audit' && { status: 500, body: {} };
  const tables = localTables((await own(startTableProxy(stack.parts.dynamodb.url, down))).url);
  await expect(disable({ ...stack.target, tables }, 'expires', {})).rejects.toThrow(/is now off, but the audit/);
  expect(await listSwitches(stack.tables.callers)).toMatchObject([{ target: 'expires' }]);
  await on('expires');
});
