// What each system sends, seen by a server that records it. The real servers are in the *.real.test.ts files.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileConfig } from '../../cli/project/compile-config.ts';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { parseConfig } from '../../lib/config/schema/parse.ts';
import { alertmanager, cloudwatchLogs, kubernetes, opensearchLogs, prometheus } from '../../lib/index.ts';
import { labelSelector } from '../../lib/systems/kubernetes/list.ts';
import { insightsQuery } from '../../lib/systems/logs/cloudwatch.ts';
import { filledQuery, readingQuery } from '../../lib/systems/prometheus/promql.ts';
import { own, SEEDED } from '../support/use.ts';
import { allow, HOSTILE, startWith } from './stack.ts';

const TEXT = fc.oneof(HOSTILE, fc.string({ unit: 'binary', minLength: 1 }));
const api = { url: 'https://system.example', credential: 'none' };
const holds = (...parts) => fc.assert(fc.property(...parts), SEEDED);

/** A query's shape, and the texts that stood where `literal` matched. */
function takenApart(query, literal) {
  const texts = [];
  return [query.replace(literal, (text) => texts.push(text) && '?'), texts];
}
const STRING = /"(?:\\.|[^"\\\n])*"/gs;

test('no label value changes the structure of a reading', () => {
  holds(TEXT, fc.constantFrom('value', 'rate', 'p99'), (value, as) => {
    const query = (job) => takenApart(readingQuery({ metric: 'up', labels: { job }, as, by: ['pod'] }, 60), STRING);
    expect(query(value)[0]).toBe(query('plain')[0]);
    expect(JSON.parse(query(value)[1][1])).toBe(value);
  });
});

test("no argument changes the structure of a team's query, or widens its pattern", () => {
  holds(TEXT, TEXT, (job, pod) => {
    const [shape, texts] = takenApart(filledQuery('a{job=$job,pod=~$pod,x="$1"} > 1', { job, pod }), STRING);
    const [equal, pattern] = texts.map((text) => JSON.parse(text));
    expect([shape, equal]).toEqual(['a{job=?,pod=~?,x=?} > 1', job]);
    expect(pattern.replace(/\\./gs, '')).not.toMatch(/[\\^$.*+?()[\]{}|]/);
    expect(pattern.replace(/\\(.)/gs, '$1')).toBe(pod);
  });
});

test('no word or value changes the structure of a query of Logs Insights', () => {
  holds(TEXT, TEXT, (word, value) => {
    const [shape, texts] = takenApart(insightsQuery({ words: [word], labels: { level: value } }), /\/[^/|\n]*\//g);
    expect(shape).toBe(
      'fields @timestamp, @message, @logStream | filter `level` like ? | filter @message like ? | sort @timestamp desc | limit 2000',
    );
    const patterns = [/^\/\^(.*)\$\/$/s.exec(texts[0])[1], /^\/\(\?i\)(.*)\/$/s.exec(texts[1])[1]];
    expect(patterns.join('')).toMatch(/^(?:\\x[\da-f]{2}|[\w\u0080-\uffff])*$/);
    expect(
      patterns.map((one) => one.replace(/\\x(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))),
    ).toEqual([value, word]);
  });
});

test('a value is refused, or is the whole of one term of a selector', () => {
  holds(fc.oneof(TEXT, fc.stringMatching(/^[\w.-]{1,9}$/)), (app) => {
    if (/^[\w.-]+$/.test(app)) expect(labelSelector({ app })).toBe(`app=${app}`);
    else expect(() => labelSelector({ app })).toThrow('no label app can have that value');
  });
});

test("no label's name, and no name of a metric or a namespace, can hold a sign of any query language", () => {
  const inputOf = (service, name) => service.tools.find((tool) => tool.name === name).input;
  const [read, list] = [inputOf(prometheus({ allow, api }), 'read'), inputOf(kubernetes({ allow, api }), 'list')];
  const others = [
    inputOf(alertmanager({ allow, api }), 'list'),
    inputOf(cloudwatchLogs({ allow, api, groups: ['a'] }), 'search'),
  ];
  holds(HOSTILE, (signs) => {
    const name = `a${signs}`;
    const labels = { [name]: 'x' };
    const tries = [
      ...[{ metric: name }, { metric: 'up', labels }, { metric: 'up', by: [name] }].map((args) => read.safeParse(args)),
      ...[{ labels }, { namespace: name }].map((args) => list.safeParse({ kind: 'pods', ...args })),
      ...others.map((input) => input.safeParse({ labels })),
    ];
    if (/[^\w.:/@-]/.test(name)) expect(tries.filter(({ success }) => success)).toEqual([]);
  });
});

/** Runs a tool's own code, with an `api` that records each request and answers with `reply`. */
async function requestsOf(service, args, reply, caller = {}) {
  const requests = [];
  const send = async (...call) => requests.push(call.at(-1)) && reply;
  const recorder = { get: send, post: send, request: send, read: () => reply };
  await service.tools[0].run(args, {
    api: recorder,
    redact: (text) => text,
    deadline: Date.now() + 600_000,
    ...caller,
  });
  return requests;
}

test('no word or value changes the structure of a search of OpenSearch', async () => {
  const fields = { '@timestamp': { date: {} }, message: { text: {} }, service: { keyword: {} } };
  const logs = opensearchLogs({ allow, api, index: 'logs' });
  const shapeOf = async (words, service) =>
    JSON.stringify(
      await requestsOf(logs, { words, labels: { service } }, { fields, hits: { hits: [] } }),
      (key, value) =>
        ['gte', 'lte', 'service'].includes(key) || (key === 'message' && !value.value)
          ? typeof value
          : key === 'value'
            ? value.replace(/\\.|[^*?\\]/gs, '')
            : value,
    );
  const plain = await shapeOf('word', 'web');
  await fc.assert(
    fc.asyncProperty(TEXT, TEXT, async (word, value) => {
      expect(await shapeOf(`word${word.replace(/\s/g, '')}a`, value)).toBe(plain);
    }),
    SEEDED,
  );
});

test('no name or group becomes a system: one, or two people one', async () => {
  const cluster = kubernetes({ allow, api });
  const reply = { status: 200, text: '', metadata: {}, items: [] };
  const headersOf = async (id) =>
    (await requestsOf(cluster, {}, reply, { principal: { id }, groups: [id] }))[0].headers;
  const names = fc.oneof(TEXT, fc.constantFrom('system:masters', 'system:serviceaccount:a:b'));
  await fc.assert(
    fc.asyncProperty(names, async (name) => {
      const sent = await Promise.all([name, `${name} `, `${name}%20`].map(headersOf));
      for (const value of Object.values(sent[0]).flat()) expect(value).toMatch(/^notes-mcp:/);
      expect(new Set(sent.map((headers) => headers['impersonate-user'].replace(/[ \t]+$/, ''))).size).toBe(3);
    }),
    SEEDED,
  );
});

test('a cluster is told only the groups that the config names, as it spells them, and { eks } signs for it', async () => {
  const seen = [];
  const server = await own(serve(0, ({ headers }) => seen.push(headers) && { status: 403, body: '' }));
  const stack = await own(
    startWith({ cluster: kubernetes({ allow: ['OnCall'], api: { url: server.url, credential: { eks: 'prod' } } }) }),
  );
  await stack.use('cluster_changes', {}, 'platform-dev');
  expect(seen[0]).toMatchObject({
    'impersonate-user': 'notes-mcp:person:platform-dev',
    'impersonate-group': 'notes-mcp:OnCall',
  });
  const signed = new URL(Buffer.from(seen[0].authorization.replace('Bearer k8s-aws-v1.', ''), 'base64url').toString());
  expect(signed.searchParams.get('X-Amz-SignedHeaders')).toBe('host;x-k8s-aws-id');
});

test('a write exists only if actions names it', () => {
  const writes = ({ tools }) => tools.filter((tool) => tool.writes).map(({ name }) => name);
  expect([kubernetes, alertmanager].flatMap((make) => writes(make({ allow, api })))).toEqual([]);
  expect(writes(kubernetes({ allow, api, actions: { scale: {} } }))).toEqual(['scale']);
});

const queries = (promql) => ({ queries: { own: { description: 'Ours.', promql } } });

test.each([
  [kubernetes, { actions: { exec: {} } }, 'kubernetes(): actions has no key exec, only restart, scale, rollback'],
  [kubernetes, { actions: { scale: true } }, 'actions.scale must be an object, such as {}'],
  [kubernetes, { actions: { scale: { writes: false } } }, 'actions.scale has no key writes'],
  [kubernetes, { namespace: ['shop'] }, 'has no key namespace'],
  [kubernetes, { namespaces: [] }, 'namespaces must name a namespace'],
  [kubernetes, { api: undefined }, 'api is required'],
  [prometheus, queries('up{job=~"$job-.*"}'), 'queries.own.promql can use $name only as a whole value'],
  [prometheus, queries('rate(up[$window])'), 'only as a whole value'],
  [prometheus, queries('up >= $limit'), 'only as a whole value'],
  [opensearchLogs, {}, 'index is required'],
  [cloudwatchLogs, { groups: ['/ecs/*'] }, "groups[0] must be a log group's whole name"],
])('a mistake in the options is named: %#', (make, options, mistake) => {
  expect(() => make({ allow, api, ...options })).toThrow(mistake);
});

test.each([
  [{ approval: 'always' }, 'services["the-cluster"].actions.scale.approval: '],
  [{ rules: [{ require: 'args.replica < 9', message: 'Too many.' }] }, '.actions.scale.rules[0].require: '],
])('a mistake in the terms of an action is named as the config has it: %j', async (scale, mistake) => {
  const services = { 'the-cluster': kubernetes({ allow, api, actions: { scale } }) };
  await expect(async () => compileConfig(parseConfig({ services }), '.')).rejects.toThrow(mistake);
});
