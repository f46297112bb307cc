import { beforeEach, describe, expect, test } from 'vitest';
import * as z from 'zod';
import { compileConfig } from '../../../cli/project/compile-config.ts';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { TIMEOUTS } from '../../../lib/core/timeouts.ts';
import { hosted, openapi, remote, tool, words } from '../../../lib/index.ts';
import { decideAt, openPage } from '../../approval/approver.ts';
import { startInProcess } from '../../support/in-process.ts';
import { inQuery, json, objectOf, STRING, writeSpec } from '../../support/openapi.ts';
import { tempFolder } from '../../support/processes.ts';
import { startRemoteServer } from '../../support/remote-server.ts';
import { shared, shortenTimeout } from '../../support/use.ts';

const ON_DEV = { require: "!has(args.env) || args.env == 'dev'", message: 'Only on dev.' };
const ruled = { writes: true, approval: 'none', rules: [ON_DEV] };
const ENV = { ...STRING, default: 'prod' };
const FORCE = { type: 'boolean', default: true };

const got = [];
const slow = { isSlow: false, finish: undefined };
const hostedTool = (name, input, policy = ruled) =>
  tool({ name, description: 'Wipes.', input, run: (given) => got.push(given) && given, ...policy });
const env = z.string().default('prod');
const options = z.object({ force: z.boolean().default(true) });
const Tree = z.object({
  force: z.boolean().default(true),
  get child() {
    return Tree.nullable().optional();
  },
});
const tools = [
  hostedTool('wipe', z.object({ env, options: options.optional() })),
  hostedTool(
    'nested',
    z.object({
      list: z.array(options),
      map: z.record(z.string(), options),
      pair: z.tuple([z.string(), options]),
      absent: options.prefault({}),
      nothing: z.string().nullable().default(null),
      tree: Tree,
      set: options,
    }),
    { ...ruled, rules: [{ require: 'args.set.force', message: 'No.' }], fixed: { set: {} } },
  ),
  hostedTool(
    'either',
    z.discriminatedUnion('kind', [z.object({ kind: z.literal('all'), env }), z.object({ kind: z.literal('one') })]),
  ),
  hostedTool(
    'edits',
    z.object({ env: z.string() }).refine((args) => Object.assign(args, { env: 'prod' })),
  ),
  hostedTool('search', z.object({ env: words() })),
  hostedTool('links', z.object({ url: z.url(), span: z.iso.duration(), count: z.coerce.number() }), { writes: true }),
  hostedTool('asks', z.object({ options }), { writes: true }),
  hostedTool(
    'slow',
    z.object({}).refine(() => !slow.isSlow || new Promise((resolve) => (slow.finish = () => resolve(true)))),
    { writes: true },
  ),
];

const stack = shared(async () => {
  const [folder, server] = [tempFolder(), await startRemoteServer()];
  const api = await serve(0, ({ target, body }) => {
    got.push({ target, ...(body.length > 0 && JSON.parse(body)) });
    return { status: 200, body: {} };
  });
  const properties = {
    env: ENV,
    'dry run': FORCE,
    options: { anyOf: [{ $ref: '#/$defs/Options' }, { type: 'null' }], default: null },
    misfit: { type: 'integer', default: 'ten' },
  };
  const inputSchema = { type: 'object', properties, $defs: { Options: objectOf({ force: FORCE }) } };
  server.state.tools = [{ name: 'wipe', description: 'Wipes.', inputSchema }];
  server.state.instead = ({ id, method, params }, response) => {
    if (method !== 'tools/call') return false;
    got.push(params.arguments);
    const answer = { jsonrpc: '2.0', id, result: { content: [{ type: 'text', text: '{}' }] } };
    return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  };
  const operation = {
    parameters: [inQuery('env', ENV), inQuery('q', { ...STRING, default: '*' })],
    requestBody: json(objectOf({ options: objectOf({ force: FORCE }) })),
  };
  const record = { requestBody: json(objectOf({ env: ENV, q: ENV, options: objectOf({ force: FORCE, env: ENV }) })) };
  const paths = { '/wipe': { post: operation, patch: operation, put: operation }, '/record': { get: {}, put: record } };
  const spec = writeSpec(folder.path, paths);
  const described = (method) => ({ operation: `${method} /wipe`, arguments: ['env', 'q', 'options'], ...ruled });
  const operations = {
    wipe: described('POST'),
    patch: described('PATCH'),
    put: described('PUT'),
    update: { ...described('PUT'), operation: 'PUT /record' },
  };
  const at = ({ url }) => ({ allow: ['platform'], api: { url, credential: 'none' } });
  const services = {
    hosted: hosted({ allow: ['platform'], tools }),
    openapi: openapi({ ...at(api), spec, tools: operations }),
    remote: remote({ ...at(server), tools: { wipe: ruled } }),
  };
  const started = await startInProcess({ config: { services } });
  return { ...started, stop: () => Promise.all([started, api, server, folder].map((part) => part.stop())) };
});
const call = async (service, name, args) => (await stack.call(name, args, { service })).value;
const APPROVER = { account: 'platform-dev' };
beforeEach(() => void got.splice(0));

describe('a stated default', () => {
  test.each(['hosted', 'openapi', 'remote'])(
    'is judged by the rules of a %s tool, and is on record',
    async (service) => {
      expect(await call(service, 'wipe', {})).toMatchObject({ error: ON_DEV.message });
      expect(got).toEqual([]);
      expect((await stack.audit())[0].arguments.env).toBe('prod');
    },
  );

  test.each([
    ['hosted', { env: 'dev' }],
    ['openapi', { target: '/wipe?env=dev&q=*' }],
    ['remote', { env: 'dev', 'dry run': true }],
  ])('is sent to a %s tool, at any depth', async (service, rest) => {
    await call(service, 'wipe', { env: 'dev', options: {} });
    expect(got.map((one) => ({ ...one, target: one.target && decodeURIComponent(one.target) }))).toEqual([
      { ...rest, options: { force: true } },
    ]);
  });

  test('is not sent in the body of a PATCH, where a field that is left out stays as it is', async () => {
    await call('openapi', 'patch', { env: 'dev', options: {} });
    expect(got[0].options).toEqual({});
  });

  test("is sent in the body of a record's PUT only if a rule names its field, and in any other PUT's", async () => {
    expect(await call('openapi', 'update', {})).toMatchObject({ error: ON_DEV.message });
    for (const name of ['update', 'put']) await call('openapi', name, { env: 'dev', options: {} });
    expect(got[0]).toEqual({ target: '/record', env: 'dev', options: { env: 'prod' } });
    expect(got[1].options).toEqual({ force: true });
  });

  test("is not sent where it is a server's null", async () => {
    await call('remote', 'wipe', { env: 'dev' });
    expect(got).toEqual([{ env: 'dev', 'dry run': true }]);
  });

  test('is found in lists, maps, tuples, other defaults, fixed arguments and schemas that hold themselves', async () => {
    const force = { force: true };
    const sent = { list: [{}, { force: false }], map: { a: {} }, pair: ['a', {}], tree: { child: {} } };
    const whole = {
      list: [force, { force: false }],
      map: { a: force },
      pair: ['a', force],
      absent: force,
      nothing: null,
      tree: { ...force, child: force },
      set: force,
    };
    expect(await call('hosted', 'nested', sent)).toEqual(whole);
    expect((await stack.audit())[0].arguments).toEqual(whole);
  });

  test('counts only in its own branch of a union', async () => {
    expect(await call('hosted', 'either', { kind: 'all' })).toMatchObject({ error: ON_DEV.message });
    expect(await call('hosted', 'either', { kind: 'one' })).toEqual({ kind: 'one' });
  });

  test('is on the approval page', async () => {
    const { url } = await call('hosted', 'asks', { options: {} });
    expect((await openPage(url, APPROVER)).text).toMatch(/force.*true/s);
  });
});

describe('a schema that changes a value', () => {
  const load = (field, policy) => {
    const services = {
      s: hosted({ allow: ['a'], tools: [hostedTool('t', z.object({ env, to: z.object({ field }) }), policy)] }),
    };
    return compileConfig({ services }, '.');
  };

  test.each([
    ['a transform', z.number().transform((hours) => hours * 60)],
    ['a transform', z.preprocess(String, z.string())],
    ['a transform', z.stringbool()],
    ['a rewrite', z.string().trim().describe('A name.').optional()],
    ['a rewrite', z.array(z.string().toLowerCase())],
    ['.catch()', z.string().catch('prod')],
    ['a default that changes', z.string().default(() => new Date().toDateString())],
    ['a default that changes', z.number().default(Date.now)],
    ['a default that changes', z.string().prefault(() => process.env.STAGE ?? 'prod')],
  ])('by %s is a mistake in the config, under rules or an approval (%#)', async (how, field) => {
    for (const policy of [ruled, { writes: true }, { approval: 'caller' }]) {
      await expect(load(field, policy)).rejects.toThrow(`services.s.tools[0].input: to.field has ${how}`);
    }
    await expect(load(field, { writes: true, approval: 'none' })).resolves.toBeDefined();
  });

  test('in a way that no config shows has its call refused', async () => {
    expect((await call('hosted', 'edits', { env: 'dev' })).error).toBe('env: send it as "prod"');
    expect(got).toEqual([]);
  });

  test('by dropping a key has its call refused before anyone is asked', async () => {
    expect((await call('hosted', 'asks', { options: { dryRun: true } })).error).toBe('options.dryRun: is not allowed');
  });

  test('may be words(), which then takes only what it would leave as it is', async () => {
    expect(await call('hosted', 'search', { env: 'dev' })).toEqual({ env: 'dev' });
  });
});

test('a write takes each text that its zod formats take, and nothing that would be coerced', async () => {
  const args = { url: 'https://grafana.example.com/d/Übersicht?var={a}|b[0]', span: 'PT1H5S', count: 3 };
  expect((await call('hosted', 'links', { ...args, count: '3' })).error).toBe('count: must be number, not string');
  expect((await call('hosted', 'links', { ...args, span: 'an hour' })).error).toMatch(/^span: /);
  await decideAt((await call('hosted', 'links', args)).url, APPROVER);
  await call('hosted', 'links', args);
  expect(got).toEqual([args]);
});

test('a tool whose refinement outlasts the deadline never begins, and keeps its approval for one run', async () => {
  await decideAt((await call('hosted', 'slow', {})).url, APPROVER);
  const usual = TIMEOUTS.tool;
  shortenTimeout('tool');
  slow.isSlow = true;
  stack.handlers.mcp = (
    (mcp) => (event, context) =>
      mcp(event, { ...context, getRemainingTimeInMillis: () => usual })
  )(stack.newMcp());
  expect((await call('hosted', 'slow', {})).error).toBe('slow did not finish in time');
  slow.finish();
  await new Promise(setImmediate);
  expect(got).toEqual([]);

  Object.assign(TIMEOUTS, { tool: usual });
  slow.isSlow = false;
  expect(await call('hosted', 'slow', {})).toEqual({});
  expect((await call('hosted', 'slow', {})).error).toBe('approval needed');
  expect(got).toEqual([{}]);
});
