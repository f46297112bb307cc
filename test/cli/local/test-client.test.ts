import { expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { testClient } from '../../../cli/local/test-client.ts';
import { packagePath } from '../../../cli/project/package-root.ts';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { caller, hosted, notes, openapi, Refusal, remote, secret, tool } from '../../../lib/index.ts';
import { printed } from '../../support/printed.ts';
import { remoteOptions, startRemoteServer } from '../../support/remote-server.ts';
import { FAKE_KEY, own } from '../../support/use.ts';

const value = ({ content }) => JSON.parse(content[0].text);
const page = tool({
  name: 'page',
  description: 'Pages a team.',
  input: z.object({ minutes: z.int(), by: z.string() }),
  fixed: { by: caller('id') },
  rules: [{ require: 'args.minutes <= 60', message: 'At most an hour.' }],
  writes: true,
  rate: 1,
  approval: 'caller',
  allow: ['platform'],
  run: (input) => ({ ...input, key: FAKE_KEY }),
});
const dump = tool({ name: 'dump', description: 'Gives much.', run: () => Array(9000).fill('a line of the log') });
const crash = tool({ name: 'crash', description: 'Fails.', run: () => Promise.reject(new Error('disk on fire')) });
const config = { services: { ops: hosted({ allow: ['oncall'], tools: [page, dump, crash] }) } };
const client = testClient(config, { as: 'platform-dev' });

test('a call runs as the account, is redacted and cut, and depends on no other', async () => {
  const results = await Promise.all([1, 1].map((minutes) => client.call('ops', 'page', { minutes })));
  const expected = { minutes: 1, by: 'person:platform-dev', key: expect.stringContaining('[redacted') };
  expect(results.map(value)).toEqual([expected, expected]);
  expect((await client.call('ops', 'dump')).content[1].text).toContain('Cut to fit');
});

test.each([
  ['platform-dev', { minutes: 'five' }, 'minutes: '],
  ['platform-dev', { minutes: 61 }, 'At most an hour.'],
  ['oncall-dev', { minutes: 5 }, 'not allowed'],
])('%s is refused %j as the gateway would refuse it', async (as, args, error) => {
  const result = await testClient(config, { as }).call('ops', 'page', args);
  expect([result.isError, value(result).error]).toEqual([true, expect.stringContaining(error)]);
});

test('a preview is given as the page would show it, runs nothing, and its refusal holds for the call too', async () => {
  const run = vi.fn();
  function preview({ minutes }) {
    if (minutes === 13) throw new Refusal('That is unlucky');
    return { summary: `Page with ${FAKE_KEY}`, changes: [{ name: 'minutes', from: null, to: minutes }] };
  }
  const tools = [tool({ ...page, preview, run }), dump];
  const previewing = testClient({ services: { ops: hosted({ allow: ['oncall'], tools }) } }, { as: 'platform-dev' });
  expect(await previewing.preview('ops', 'page', { minutes: 5 })).toEqual({
    summary: expect.stringContaining('Page with [redacted'),
    changes: [{ name: 'minutes', from: 'null', to: '5' }],
  });
  await expect(previewing.preview('ops', 'page', { minutes: 13 })).rejects.toThrow('That is unlucky');
  await expect(previewing.preview('ops', 'dump')).rejects.toThrow('dump has no preview');
  expect(value(await previewing.call('ops', 'page', { minutes: 13 })).error).toBe('That is unlucky');
  expect(run).not.toHaveBeenCalled();
});

test('a slip in the test itself throws, so that it cannot pass for a refusal', async () => {
  await expect(client.call('opz', 'page')).rejects.toThrow('there is no service opz, only ops');
  await expect(client.call('ops', 'pag')).rejects.toThrow('there is no tool pag, only page, dump, crash');
  await expect(testClient(config, { as: 'dana' }).call('ops', 'dump')).rejects.toThrow('there is no account dana');
});

test('what a tool throws is printed, and is kept from the result', async () => {
  const { err } = await printed(async () =>
    expect(JSON.stringify(await client.call('ops', 'crash'))).not.toContain('fire'),
  );
  expect(err).toContain('disk on fire');
});

test("an API gets a secret from the environment, or the caller's name, and a remote server is called", async () => {
  const api = await own(
    serve(0, ({ target, headers }) => ({ status: 200, body: { target, has: Object.keys(headers) } })),
  );
  vi.stubEnv('CALLS_KEY', 'made-up');
  onTestFinished(() => void vi.unstubAllEnvs());
  const calls = (credential) =>
    openapi({
      allow: ['oncall'],
      spec: 'calls.yaml',
      api: { url: api.url, credential },
      tools: { list: { operation: 'listCalls', arguments: ['q'] } },
    });
  const services = {
    keyed: calls({ header: 'x-key', value: secret('CALLS_KEY') }),
    named: calls('caller'),
    personal: calls({ personal: { authorizeUrl: `${api.url}/a`, tokenUrl: `${api.url}/t`, clientId: 'ours' } }),
    pager: remote(remoteOptions(await own(startRemoteServer('sessions')))),
  };
  const { call } = testClient({ services }, { root: packagePath('test/fixtures/release-2/project') });
  expect(value(await call('keyed', 'list', { q: 'disk' }))).toEqual({
    target: '/calls?q=disk',
    has: expect.arrayContaining(['x-key']),
  });
  expect(value(await call('named', 'list')).has).toContain('authorization');
  expect(value(await call('personal', 'list')).has).not.toContain('authorization');
  expect((await call('pager', 'echo', { text: 'hello' })).content[0].text).toBe('hello');
});

test("the notes are those of the config's folders, and reading them prints nothing", async () => {
  const services = { notes: notes({ meaning: true, sources: { handbook: { path: './notes', owner: 'oncall' } } }) };
  const { call } = testClient({ services }, { root: packagePath('template') });
  const output = await printed(async () => {
    const [first] = value(await call('notes', 'search_notes_tool', { query: 'deploy on Friday' }));
    expect(first.id).toBe('handbook/deploy-window');
  });
  expect(output).toEqual({ out: '', err: '' });
});
