import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../lib/config/schema/parse.ts';
import { ALL_SERVICES } from '../../lib/core/service.ts';
import { hosted, secret, tool } from '../../lib/index.ts';
import { listWaiting } from '../../lib/stores/approvals/items.ts';
import { revokeCaller } from '../../lib/stores/callers.ts';
import { newAssistant, skipSeconds } from '../sign-in/assistant.ts';
import { fakeBrowser } from '../support/browser.ts';
import { toolCall } from '../support/events.ts';
import { own, ownStack } from '../support/use.ts';
import { decideAt, openPage } from './approver.ts';
import { approvalStack } from './stack.ts';

const stack = approvalStack();
const ARGS = { comment: 'disk is being replaced', hours: 2 };
const NEEDED = { error: 'approval needed', url: expect.stringContaining('/oauth/approval/') };
const [ASKER, OTHER] = [{ account: 'oncall-dev' }, { account: 'platform-dev' }];
const ask = async (...call) => (await stack.ask(...call)).value;

/** The records of a verdict, and of the calls that met it. */
async function recordsFor(url) {
  const all = await stack.audit();
  return all.filter((record) => url.endsWith(`/${record.approval?.id ?? record.arguments.approvalId}`));
}

async function approved(name, args = ARGS, who = ASKER) {
  const { url } = await ask(name, args);
  expect((await decideAt(url, who)).title).toBe('Approved');
  return url;
}

test('a call runs once it is approved, once, and the audit says who approved it and when', async () => {
  const first = await stack.ask('silence', ARGS);
  expect(first).toMatchObject({ isError: true, value: NEEDED });
  expect((await ask('silence', { hours: 2, comment: ARGS.comment })).url).toBe(first.value.url);
  expect(await listWaiting(stack.tables.callers)).toMatchObject([{ request: { service: 'alerts', tool: 'silence' } }]);
  await decideAt(first.value.url, ASKER);
  expect(await listWaiting(stack.tables.callers)).toEqual([]);
  expect(stack.ran).toEqual([]);

  expect(await ask('silence', ARGS)).toEqual({ id: 1 });
  const approval = { decision: 'approved', by: 'person:oncall-dev', at: expect.stringMatching(/^\d{4}-/) };
  expect(await recordsFor(first.value.url)).toMatchObject([{ outcome: 'ok', approval }, { tool: 'approve' }]);
  const again = await ask('silence', ARGS);
  expect(again).toMatchObject({ ...NEEDED, hint: expect.stringContaining('This very call ran just now') });
  expect(again.url).not.toBe(first.value.url);
  expect(stack.ran).toEqual([ARGS]);
});

test("a remote tool waits for approval too, and one with 'none' does not", async () => {
  const echo = () =>
    stack.send(
      { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'echo', arguments: { text: 'hi' } } },
      { as: 'oncall-dev', service: 'db' },
    );
  const { url } = JSON.parse((await echo()).json.result.content[0].text);
  expect(stack.server.received('tools/call')).toEqual([]);
  await decideAt(url, ASKER);
  await echo();
  expect(stack.server.received('tools/call')).toHaveLength(1);
  expect(await ask('note', ARGS)).toEqual({ id: 1 });
});

test('an approval is kept while the tool differs from its pin, or refuses the arguments itself', async () => {
  const echo = () =>
    stack.send(toolCall('echo', { text: 'hi' }), { as: 'platform-dev', service: 'db', handler: stack.newGateway() });
  await decideAt(JSON.parse((await echo()).json.result.content[0].text).url, OTHER);
  stack.server.state.tools[0].description = 'Changed.';
  expect((await echo()).text).toContain('differs from its pin');
  stack.server.reset();
  expect((await echo()).json.result.content[0].text).toBe('hi');

  const args = { ...ARGS, hours: 13 };
  await approved('silence', args);
  expect([await ask('silence', args), await ask('silence', args)]).toMatchObject(
    Array(2).fill({ error: 'hours: is unlucky' }),
  );
});

test('an approval is for one principal, one tool and those very arguments', async () => {
  await approved('silence', { ...ARGS, matchers: [1] });
  for (const matchers of [[2], ['1'], [1, 1], { 0: 1 }, undefined]) {
    expect(await ask('silence', { ...ARGS, matchers })).toMatchObject(NEEDED);
  }
  expect(await ask('expire', { ...ARGS, matchers: [1] })).toMatchObject(NEEDED);
  expect(await ask('silence', { ...ARGS, matchers: [1] }, { as: 'platform-dev' })).toMatchObject(NEEDED);
  expect(stack.ran).toEqual([]);
});

test('the page shows a fixed argument, and the rules are judged again when the call runs', async () => {
  const args = { matchers: new Date(Date.now() + 300_000).toISOString() };
  const { words } = await decideAt((await ask('sign', args)).url, ASKER);
  expect(words).toMatch(/Approved.* comment oncall-dev /);
  skipSeconds(301);
  expect((await ask('sign', args)).error).toBe('It is too late.');
});

test('one approval serves either endpoint, once', async () => {
  const shared = () => ask('alerts_silence', ARGS, { service: ALL_SERVICES });
  await approved('silence');
  expect(await shared()).toEqual({ id: 1 });
  expect(await ask('silence', ARGS)).toMatchObject(NEEDED);
});

test('a long number is shown and compared with all its digits', async () => {
  const link = async (id) => {
    const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"silence","arguments":{"comment":"","matchers":${id}}}}`;
    const { json } = await stack.send(body, { as: 'oncall-dev', service: 'alerts' });
    return JSON.parse(json.result.content[0].text).url;
  };
  const urls = [
    await link('1234567890123456789'),
    await link('1234567890123456788'),
    await link('"1234567890123456789"'),
  ];
  expect(new Set(urls).size).toBe(3);
  expect((await openPage(urls[0], ASKER)).text).toContain('<code>1234567890123456789</code>');
});

test('ten calls that race get one link, and after approval one of them runs', async () => {
  const race = () => Promise.all(Array.from({ length: 10 }, () => ask('silence', ARGS)));
  const links = new Set((await race()).map(({ url }) => url));
  expect(links.size).toBe(1);
  await decideAt([...links][0], ASKER);
  expect((await race()).filter(({ error }) => error === NEEDED.error)).toHaveLength(9);
  expect(stack.ran).toEqual([ARGS]);
});

test('a denial stands against a later approval, and is on record', async () => {
  const { url } = await ask('silence', ARGS);
  const { browser, proof } = await openPage(url, ASKER);
  for (const decision of ['deny', 'approve']) await browser.request(url, { proof, decision });
  expect(await ask('silence', ARGS)).toEqual({ error: 'approval denied', hint: expect.any(String) });
  const denied = { outcome: 'refused', approval: { decision: 'denied', by: 'person:oncall-dev' } };
  expect(await recordsFor(url)).toMatchObject([denied, { tool: 'deny' }]);
});

test('a request waits ten minutes, and an approval holds for ten', async () => {
  const { url } = await ask('silence', ARGS);
  const { browser, proof } = await openPage(url, ASKER);
  skipSeconds(601);
  await browser.request(url, { proof, decision: 'approve' });
  expect((await openPage(url, { browser })).title).toBe('Lapsed');
  const second = await ask('silence', ARGS);
  expect(second.url).not.toBe(url);
  await decideAt(second.url, { browser });
  skipSeconds(601);
  expect(await ask('silence', ARGS)).toMatchObject(NEEDED);
});

test('a principal may have twenty pending, even if they race, and a verdict makes room', async () => {
  const answers = [];
  for (let at = 0; at < 17; at++) answers.push(await ask('silence', { comment: `${at}` }));
  answers.push(...(await Promise.all([...'abcde'].map((comment) => ask('silence', { comment })))));
  const urls = answers.flatMap(({ url }) => url ?? []);
  expect(urls).toHaveLength(20);
  expect(answers.find(({ url }) => !url).error).toBe('too many approvals are pending');
  await decideAt(urls[0], { ...ASKER, decision: 'deny' });
  expect(await ask('silence', ARGS)).toMatchObject(NEEDED);
});

test("a call that is over the tool's rate keeps its approval", async () => {
  const time = Date.now();
  const key = `count#${Math.floor(time / 60_000)}#alerts/expire#person:oncall-dev`;
  const counts = [key, key.replace(/\d+/, (minute) => Number(minute) + 1)].map((S) => ({ pk: { S } }));
  const url = await approved('expire');
  for (const Key of counts) await stack.tables.callers('PutItem', { Item: { ...Key, requests: { N: '1' } } });
  await expect(stack.ask('expire', ARGS)).rejects.toThrow('over the rate limit');
  expect((await openPage(url, ASKER)).title).toBe('Approved');
});

describe('with `by`', () => {
  test('another person approves, and a service account can ask', async () => {
    const job = { as: 'nightly-job' };
    await decideAt((await ask('page', ARGS, job)).url, OTHER);
    expect(await ask('page', ARGS, job)).toEqual({ id: 1 });
    expect((await ask('silence', ARGS, job)).error).toContain('only a person');
  });

  test('the asker cannot approve, though they are in the group, and one who is not in it sees nothing', async () => {
    const { url } = await ask('page', ARGS, { as: 'platform-dev' });
    const { browser, proof, text } = await openPage(url, OTHER);
    expect(text).not.toContain('value="approve"');
    expect((await browser.request(url, { proof, decision: 'approve' })).status).toBe(403);
    expect(await openPage(url, ASKER)).toMatchObject({ status: 403, text: expect.not.stringContaining(ARGS.comment) });
    expect(await ask('page', ARGS, { as: 'platform-dev' })).toMatchObject({ url });
  });

  test('the approval of someone who has since been revoked is void', async () => {
    const url = await approved('page', ARGS, OTHER);
    await revokeCaller(stack.tables.callers, 'person:platform-dev');
    expect((await openPage(url, ASKER)).title).toBe('No longer valid');
    expect(await ask('page', ARGS)).toMatchObject({ ...NEEDED, hint: expect.stringContaining('revoked') });
  });
});

describe('the page', () => {
  test("shows and approves nothing for the link alone, the assistant's token, or another person", async () => {
    const { url } = await ask('silence', ARGS);
    const headers = { authorization: `Bearer ${await stack.token('oncall-dev')}` };
    for (const form of [undefined, { decision: 'approve' }]) {
      expect((await fakeBrowser().request(url, form, headers)).next.origin).toBe(stack.parts.issuer.url);
    }
    expect(await decideAt(url, OTHER)).toMatchObject({ status: 403, text: expect.not.stringContaining('silence') });
    expect(await ask('silence', ARGS)).toMatchObject({ url });
  });

  test("takes no answer from another site, or without this browser's proof", async () => {
    const { url } = await ask('silence', ARGS);
    const [{ browser, proof }, elsewhere] = [await openPage(url, ASKER), await openPage(url, ASKER)];
    const answers = [
      await browser.request(url, { decision: 'approve' }),
      await browser.request(url, { decision: 'approve', proof: elsewhere.proof }),
      await browser.request(url, { decision: 'approve', proof }, { origin: 'https://stranger.example' }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([403, 403, 403]);
    await browser.request(`${url}?decision=approve&proof=${proof}`);
    expect(await ask('silence', ARGS)).toMatchObject({ url });
  });

  test('needs no second sign-in from a browser that signed an assistant in, until the person is revoked', async () => {
    const [assistant, browser] = [await newAssistant(stack, { client_name: 'Coder' }), fakeBrowser()];
    const resource = stack.url.replace('/notes/', '/alerts/');
    const back = await browser.follow(assistant.authorizationUrl({ resource }), ASKER);
    const { url } = await ask('silence', ARGS, { token: (await assistant.redeem(back)).access_token });
    expect(await browser.request(url)).toMatchObject({ status: 200, text: expect.stringContaining('<bdi>Coder<') });
    await revokeCaller(stack.tables.callers, 'person:oncall-dev');
    expect((await openPage(url, { ...ASKER, browser })).title).toBe('Your access was revoked');
  });
});

describe('a client on 2026-07-28 that opens URLs', () => {
  async function clientThat(answer) {
    const options = { capabilities: { elicitation: { url: {} } }, versionNegotiation: { mode: { pin: '2026-07-28' } } };
    const client = new Client({ name: 'test', version: '2' }, options);
    client.setRequestHandler('elicitation/create', ({ params }) => answer(params.url));
    const requestInit = { headers: { authorization: `Bearer ${await stack.token('oncall-dev')}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL('/alerts/mcp', stack.url), { requestInit }));
    await own({ stop: () => client.close() });
    return async () => JSON.parse((await client.callTool({ name: 'silence', arguments: ARGS })).content[0].text);
  }

  test('is asked to open the link, and its call then runs', async () => {
    const call = await clientThat(async (url) => (await decideAt(url, ASKER)) && { action: 'accept' });
    expect(await call()).toEqual({ id: 1 });
  });

  test.each(['accept', 'decline', 'cancel'])('approves nothing by answering %s', async (action) => {
    const opened = [];
    const call = await clientThat((url) => opened.push(url) && { action });
    expect(await call()).toMatchObject({ error: NEEDED.error, url: opened[0] });
    expect([opened.length, stack.ran]).toEqual([1, []]);
  });
});

describe('the config', () => {
  const write = (name, more) => tool({ name, description: 'Writes.', writes: true, run: () => 1, ...more });
  const configWith = (...tools) => ({ services: { alerts: hosted({ allow: ['oncall'], tools }) } });

  test.each([
    true,
    'Caller',
    { by: [] },
    { by: 'platform' },
    {},
    { by: undefined, minutes: 5 },
    { breakGlass: true },
    { by: ['a'], minutes: 1441 },
    { minutes: 0.5 },
    { notify: {} },
    { notify: { slack: 'https://hooks.example/a' } },
    { notify: { slack: secret('A'), teams: secret('B') } },
  ])('refuses approval: %j', (approval) => {
    expect(() => parseConfig(configWith(write('a', { approval })))).toThrow(/alerts\.tools.*approval/);
  });

  test('is refused where there is no sign-in Lambda', async () => {
    const config = configWith(write('a', { approval: 'caller' }));
    const refusal = await ownStack({ config, settings: { NOTES_SIGN_IN: 'issuer' } }).catch((error) => error);
    expect(refusal.sentence).toMatch(/alerts\/a needs approval.*NOTES_SIGN_IN=gateway/);
  });
});
