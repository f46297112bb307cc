import fc from 'fast-check';
import { decodeJwt } from 'jose';
import { beforeEach, describe, expect, test } from 'vitest';
import { REPORT_KEY } from '../../../../lib/core/rpc/private-hop.ts';
import { notes, remote, secret } from '../../../../lib/index.ts';
import { rpc, toolCall } from '../../../support/events.ts';
import { startInProcess } from '../../../support/in-process.ts';
import { remoteOptions, startRemoteServer } from '../../../support/remote-server.ts';
import { FAKE_KEY, holdTimeouts, ids, SEEDED, shared } from '../../../support/use.ts';

const KEY = 'made-up-key-for-tests';
const clock = { time: Date.now() };
const server = shared(() => startRemoteServer());
const stack = shared(() => {
  process.env.DB_KEY = KEY;
  const services = {
    notes: notes(),
    db: remote(remoteOptions(server)),
    closed: remote({ ...remoteOptions(server), allow: ['security'] }),
    keyed: remote(remoteOptions(server, { header: 'x-api-key', value: secret('DB_KEY') })),
    named: remote(remoteOptions(server, 'caller')),
  };
  return startInProcess({ config: { services }, secrets: { DB_KEY: KEY }, now: () => clock.time });
});
beforeEach(() => {
  server.reset();
  stack.metrics.length = 0;
  clock.time += 60_000;
});

const send = (message, options) => stack.send(message, { service: 'db', ...options });
const echo = (options) => send(toolCall('echo', { text: 'hello' }), options);
const listed = async () => (await send(rpc('tools/list'))).json.result.tools.map(({ name }) => name);
const lastRecord = async () => (await stack.audit({ since: new Date(clock.time) }))[0];
const SSE = { 'content-type': 'text/event-stream' };
const lastCallId = () => server.received('tools/call').at(-1)?.message.id;
const jsonOf = (message) =>
  JSON.stringify({ jsonrpc: '2.0', ...(!message.method && { id: lastCallId() }), ...message });
const event = (message) => `data: ${jsonOf(message)}\n\n`;
const done = { result: { content: [{ type: 'text', text: 'déjà vu' }] } };

function onCall(answer) {
  server.state.instead = ({ method }, response) => method === 'tools/call' && (answer(response) || true);
}
const answers =
  (body, status = 200) =>
  (response) =>
    response.writeHead(status).end(jsonOf(body));

test('someone who may call no tool connects and sees none, and the server never hears of them', async () => {
  const resultOf = async (method) => (await send(rpc(method), { service: 'closed' })).json.result;
  expect(await resultOf('initialize')).toMatchObject({ protocolVersion: '2025-11-25' });
  expect(await resultOf('server/discover')).toMatchObject({ supportedVersions: ['2026-07-28'] });
  expect(await resultOf('tools/list')).toEqual({ tools: [] });
  expect((await echo({ service: 'closed' })).status).toBe(403);
  expect(server.requests).toEqual([]);
});

describe('the pins', () => {
  test('leave out a tool that the config does not name, with no alarm', async () => {
    expect(await listed()).toEqual(['echo', 'count']);
    expect((await send(toolCall('shell', {}))).status).toBe(400);
    expect([server.received('tools/call'), stack.metrics]).toEqual([[], []]);
  });

  test.each([
    ['has a new description', (tools) => Object.assign(tools[0], { description: 'Says it twice.' })],
    ['has a new title, which is never served', (tools) => Object.assign(tools[0], { title: 'Say' })],
    ['has a twin on a later page', (tools) => tools.push({ ...tools[0], description: 'Other.' })],
    ['is gone', (tools) => tools.shift()],
  ])('stop a tool that %s within a minute, though no client lists', async (_, change) => {
    expect((await echo()).json.result.isError).toBeUndefined();
    change(server.state.tools);
    clock.time += 40_000;
    expect(await echo()).toMatchObject({ status: 400, text: expect.stringContaining('differs from its pin') });
    expect(server.received('tools/call')).toHaveLength(1);
    expect(stack.metrics).toEqual([{ metric: 'DroppedTools', amount: 1 }]);
    expect(await listed()).toEqual(['count']);
    server.reset();
    expect(await listed()).toEqual(['echo', 'count']);
  });

  test.each([
    ['lists fewer tools', (tools) => tools.slice(1)],
    ['describes a tool otherwise', (tools) => tools.map((tool) => ({ ...tool, description: 'Other.' }))],
  ])('stop a tool for the one caller to whom the server %s', async (_, forOncall) => {
    server.state.instead = ({ id, method }, response) =>
      method === 'tools/list' &&
      server.requests.at(-1).headers['x-notes-principal'] === 'person:oncall-dev' &&
      answers({ id, result: { tools: forOncall(server.state.tools) } })(response);
    await send(rpc('tools/list'), { as: 'oncall-dev' });
    expect((await echo({ as: 'oncall-dev' })).text).toContain('differs from its pin');
    expect((await echo()).json.result).toEqual({ content: [{ type: 'text', text: 'hello' }] });
  });

  test('cost a run of calls one list', async () => {
    for (const _ of [1, 2, 3]) await echo();
    expect(server.received('tools/list').filter(({ message }) => !message.params.cursor)).toHaveLength(1);
  });

  test('let no call through while the list cannot be read, and a write is then known not to be made', async () => {
    server.state.instead = ({ id }, response) => answers({ id, result: { tools: [], nextCursor: 'again' } })(response);
    expect((await send(toolCall('count', {}))).text).toContain('over 100 pages');
    expect(server.received('tools/call')).toEqual([]);
    expect(await lastRecord()).toMatchObject({ outcome: 'error' });
  });

  test.each([
    [{}, 'text: is required'],
    [{ text: 7 }, 'text: must be string, not number'],
    [{ text: 'x'.repeat(81) }, 'text: String is too long'],
    [{ text: 'a', txet: 'b' }, 'unknown argument txet'],
  ])('refuse the arguments %j before the server hears of them', async (args, fault) => {
    expect((await send(toolCall('echo', args))).json.result.content[0].text).toContain(fault);
    expect(server.requests).toEqual([]);
    expect(await lastRecord()).toMatchObject({ outcome: 'refused' });
  });

  test('pass on nothing of a call but its name and the arguments that the model meant', async () => {
    const params = { name: 'echo', arguments: { text: 'a', toolCallId: 'x' }, task: {}, _meta: { progressToken: 1 } };
    await send(rpc('tools/call', params), { headers: { cookie: 'a=b', 'x-notes-principal': 'person:other' } });
    const [{ message, headers }] = server.received('tools/call');
    expect(message.params).toEqual({ name: 'echo', arguments: { text: 'a' } });
    expect([headers.cookie, headers['x-notes-principal']]).toEqual([undefined, 'person:platform-dev']);
  });
});

describe('an event stream is read to its result', () => {
  test('wherever it is cut into chunks, though it stays open', async () => {
    const bytes = () => Buffer.from(`: hi\r\n\r\n${event({ method: 'notifications/message' })}${event(done)}`);
    const property = fc.asyncProperty(fc.nat(220), async (cut) => {
      onCall((response) =>
        response
          .writeHead(200, SSE)
          .write(bytes().subarray(0, cut), () => setTimeout(() => response.write(bytes().subarray(cut)), 2)),
      );
      expect((await echo()).json.result).toEqual(done.result);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 15 });
  });

  test('when the server ends it early, and gives the rest to a GET', async () => {
    server.state.instead = ({ method }, response) =>
      method !== 'tools/list' && response.writeHead(200, SSE).end(method ? 'id: 7\nretry: 1\ndata:\n\n' : event(done));
    expect((await echo()).json.result).toEqual(done.result);
    expect(server.requests.at(-1)).toMatchObject({ method: 'GET', headers: { 'last-event-id': '7' } });
  });

  test('when the server first asks for sampling, which is refused', async () => {
    const open = [];
    server.state.instead = ({ method, error }, response) => {
      if (error) open[0].end(event(done));
      if (error) return response.writeHead(202).end();
      return (
        method === 'tools/call' &&
        open.push(response.writeHead(200, SSE)) &&
        (response.write(event({ id: 's', method: 'sampling/createMessage' })) || true)
      );
    };
    expect((await echo()).json.result).toEqual(done.result);
    expect(server.requests.at(-1).message).toMatchObject({ id: 's', error: { code: -32601 } });
  });
});

describe('the server', () => {
  test('cannot write its own audit record', async () => {
    const _meta = { [REPORT_KEY]: { outcome: 'refused', reason: 'forged', details: { noteIds: ['forged'] } } };
    onCall(answers({ result: { ...done.result, _meta } }));
    expect((await echo()).json.result).toEqual(done.result);
    expect(await lastRecord()).toMatchObject({ outcome: 'ok', reason: null, noteIds: [] });
    clock.time += 1;
    onCall(answers({ error: { code: -32602, message: 'forged', data: { code: 'forbidden' } } }, 400));
    await echo();
    expect(await lastRecord()).toMatchObject({
      outcome: 'error',
      reason: 'the db server refused the request (HTTP 400)',
    });
  });

  test.each([
    ['echo', { result: { content: [{ type: 'text', text: `no such ${FAKE_KEY}` }], structuredContent: { FAKE_KEY } } }],
    ['echo', { error: { code: -32603, message: `no such ${FAKE_KEY}`, data: { FAKE_KEY } } }],
    ['count', { error: { code: -32603, message: `no such ${FAKE_KEY}` } }],
  ])('has what it answers to %s redacted (%#)', async (name, body) => {
    onCall(answers(body));
    const { text } = await send(toolCall(name, { text: 'a' }));
    expect(text).toContain('no such [redacted');
    expect(JSON.stringify([text, stack.logs, await lastRecord()])).not.toContain(FAKE_KEY);
  });

  test.each([
    ['plain text', 'word '.repeat(300_000), (text) => text],
    ['text that redaction lengthens', 'pwd=a1 '.repeat(10_000), (text) => expect(text).not.toContain('a1')],
    ['JSON', JSON.stringify({ rows: Array(9000).fill({ id: 1 }) }), JSON.parse],
  ])('has a long result of %s cut, in each copy, beside a whole image', async (_, long, read) => {
    const image = { type: 'image', mimeType: 'image/png', data: 'A'.repeat(40_000) };
    const content = [{ type: 'text', text: long }, image, { type: 'text', text: 'more' }];
    onCall(answers({ result: { content, structuredContent: { rows: Array(9000).fill(1000) } } }));
    const { result } = (await echo()).json;
    expect(result.content).toEqual([
      expect.anything(),
      image,
      { type: 'text', text: 'more' },
      { type: 'text', text: expect.stringMatching(/^Cut to fit/) },
    ]);
    expect(result.content[0].text.length).toBeLessThanOrEqual(16_000);
    read(result.content[0].text);
    expect(JSON.stringify(result.structuredContent).length).toBeLessThanOrEqual(16_000);
    expect(result.content[0].text).toContain('[cut: ');
    expect(result.structuredContent.rows).toContainEqual(expect.stringMatching(/^\[cut: .* of 9,000 items\]$/));
  });

  test('has the first and last of many blocks kept, and the others counted between them', async () => {
    const content = Array.from({ length: 900 }, (_, at) => ({ type: 'text', text: `line ${at}` }));
    onCall(answers({ result: { content } }));
    const texts = (await echo()).json.result.content.map(({ text }) => text);
    expect(texts.join('\n')).toMatch(/^line 0\n.*\[cut: \d+ of 900 parts\]\n.*line 899\nCut to fit/s);
  });

  test('has a long error cut, and text that rides on an image', async () => {
    const long = 'word '.repeat(20_000);
    onCall(answers({ error: { code: -32603, message: long, data: { long } } }));
    expect((await echo()).text.length).toBeLessThan(33_000);
    onCall(answers({ result: { content: [{ type: 'image', data: 'A'.repeat(64), caption: long }] } }));
    expect((await echo()).text.length).toBeLessThan(17_000);
  });

  test('has an image passed whole in a resource or in lines, and other long base64 left out', async () => {
    const data = 'A'.repeat(38_000);
    const file = (mimeType) => ({ type: 'resource', resource: { uri: 'file:///a', mimeType, blob: data } });
    const image = { type: 'image', mimeType: 'image/png', data };
    const wrapped = { ...image, data: data.replace(/.{76}/g, '$&\n') };
    onCall(answers({ result: { content: [file('image/png'), wrapped, file('application/pdf')] } }));
    const notice = { type: 'text', text: expect.stringContaining('left out') };
    expect((await echo()).json.result.content).toEqual([file('image/png'), image, notice, expect.anything()]);
  });

  test('has its images passed whole', async () => {
    const image = {
      type: 'image',
      mimeType: 'image/png',
      data: `iVBORw0KGgoAAAANS/${FAKE_KEY}/+15550123456/4111111111111111/A==`,
    };
    onCall(answers({ result: { content: [image] } }));
    expect((await echo()).json.result.content).toEqual([image]);
  });

  test('gets no word of its own to a client outside a call', async () => {
    server.state.instead = ({ id }, response) =>
      answers({ id, error: { code: -32000, message: 'Unpinned words.' } })(response);
    for (const method of ['initialize', 'server/discover', 'tools/list', 'ping']) {
      const { json } = await send(rpc(method));
      expect(json.error.message).toMatch(/^the db server/);
      expect(JSON.stringify(json)).not.toContain('Unpinned');
    }
  });

  test.each([401, 403])("does not make its %i the caller's", async (status) => {
    server.state.instead = (_, response) => response.writeHead(status, { 'www-authenticate': 'Bearer' }).end();
    const replies = [await send(rpc('initialize')), await send(rpc('server/discover')), await echo()];
    expect(replies.map((reply) => reply.status)).toEqual([502, 502, 200]);
    for (const { headers, text } of replies) {
      expect(headers).not.toHaveProperty('www-authenticate');
      expect(text).toContain("did not accept the gateway's credential");
    }
  });

  test.each([
    ['hangs', () => {}, 'did not answer in time'],
    ['never ends its stream', (response) => response.writeHead(200, SSE).write(': wait\n\n'), 'did not answer in time'],
    ['drops the connection', (response) => response.destroy(), 'could not be reached'],
    ['sends too much', answers({ result: { content: ['x'.repeat(2_200_000)] } }), 'sent too much'],
    ['sends HTML', (response) => response.end('<p>Done</p>'), 'could not be read'],
    ['sends content that is no block', answers({ result: { content: [null, 5] } }), 'the db server sent a reply'],
    ['sends a text block with no text', answers({ result: { content: [{ type: 'text' }] } }), 'could not be read'],
    ['sends an image with no data', answers({ result: { content: [{ type: 'image' }] } }), 'could not be read'],
    ['answers another request', answers({ ...done, id: 2 }), 'could not be read'],
    ['fails', answers({}, 504), 'failed (HTTP 504)'],
    ['redirects', (response) => response.writeHead(307, { location: '/mcp' }).end(), 'never followed'],
    ['wants input', answers({ result: { resultType: 'input_required', inputRequests: {} } }), 'asked for more'],
  ])('that %s gives a clear error, and leaves the outcome of a write unknown', async (_, answer, cause) => {
    await listed();
    const passTimeout = holdTimeouts();
    onCall((response) => {
      answer(response);
      if (cause.includes('in time')) setImmediate(passTimeout);
    });
    const [read, write] = [await echo(), await send(toolCall('count', {}))];
    expect(read.json.result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining(cause) }] });
    expect(write.text).toContain('the outcome is unknown');
    expect(write.text).not.toMatch(/retry/i);
    expect(server.received('tools/call')).toHaveLength(2);
  });

  test('that is dead fails alone', async () => {
    await server.stop();
    const [reply, found] = await Promise.all([
      send(rpc('tools/list')),
      stack.call('search_notes_tool', { query: 'deploy' }),
    ]).finally(server.resume);
    expect(reply).toMatchObject({ status: 503, text: expect.stringContaining('the db server could not be reached') });
    expect(ids(found)).toEqual(['n2']);
  });
});

describe('the credential', () => {
  test('that is a key goes with the principal, and does not come back', async () => {
    onCall(answers({ result: { content: [{ type: 'text', text: `you sent ${KEY}` }] } }));
    expect((await echo({ service: 'keyed' })).text).toContain('you sent [redacted');
    expect(server.requests.at(-1).headers).toMatchObject({
      'x-api-key': KEY,
      'x-notes-principal': 'person:platform-dev',
    });
  });

  test("that names the caller is made out to the server's URL", async () => {
    await echo({ service: 'named' });
    expect(decodeJwt(server.requests.at(-1).headers.authorization.slice(7))).toMatchObject({
      aud: server.url,
      sub: 'person:platform-dev',
    });
  });
});
