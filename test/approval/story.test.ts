import { expect, test } from 'vitest';
import { allItems } from '../../lib/platform/aws/table.ts';
import { useApproval } from '../../lib/stores/approvals/items.ts';
import { skipSeconds } from '../sign-in/assistant.ts';
import { ABSENT_TABLE } from '../support/table-calls.ts';
import { FAKE_KEY } from '../support/use.ts';
import { decideAt, openPage } from './approver.ts';
import { ASKER, approvalStack, OTHER } from './stack.ts';

const stack = approvalStack();
const ARGS = { comment: 'disk is being replaced', hours: 2 };
const ask = async (name = 'silence', args = ARGS, more = {}) => (await stack.ask(name, args, more)).value;
const onPut = (answer) =>
  Object.assign(stack.api, { answer: ({ method }) => (method === 'PUT' ? answer() : undefined) });
const tools = async (url) => (await stack.trail(url)).map(({ tool, outcome }) => `${tool} ${outcome}`);

async function approvedScale() {
  const { url } = await stack.scale(6);
  return { link: url, ...(await decideAt(url, ASKER)) };
}

test.each([
  [200, 'The call ran', 'The call ran just now.', 'ok'],
  [502, 'The outcome is unknown', 'may have run: the cluster API failed (HTTP 502).', 'unknown'],
])('after HTTP %i the page, the next hint and the audit say: %s', async (status, title, words, outcome) => {
  const { link, browser } = await approvedScale();
  onPut(() => ({ status, body: {} }));
  await stack.scale(6);
  expect(await openPage(link, { browser })).toMatchObject({ title, words: expect.stringContaining(words) });
  expect((await stack.scale(6)).hint).toContain(words.replace('The call', 'This very call'));
  expect(await tools(link)).toEqual(['scale refused', 'approve ok', `scale ${outcome}`]);
});

test("the page gives a remote tool's own words for its failure", async () => {
  const echo = () => stack.ask('echo', { text: '{}' }, { service: 'db' });
  const { url } = (await echo()).value;
  const { browser } = await decideAt(url, ASKER);
  const result = { isError: true, content: [{ type: 'text', text: '{"table":"locked"}' }] };
  stack.server.state.instead = ({ method, id }, response) =>
    method === 'tools/call' &&
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  await echo();
  stack.server.reset();
  const words = expect.stringContaining('and failed: {"table":"locked"}.');
  expect(await openPage(url, { browser })).toMatchObject({ title: 'The call failed', words });
});

test('a call that the API turned away keeps its approval, and the page tells of the try', async () => {
  const { link, browser } = await approvedScale();
  onPut(() => ({ status: 409, body: {} }));
  await stack.scale(6);
  const words = expect.stringMatching(/A try just now failed, and changed nothing: .*409/);
  expect(await openPage(link, { browser })).toMatchObject({ title: 'The call failed, and may be tried again', words });
  onPut(() => undefined);
  expect(await stack.scale(6)).toEqual({ replicas: 6 });
});

test('an approval is kept when the API refuses the connection, or the audit table is down', async () => {
  const scale = (more) =>
    stack.ask('scale_blindly', { name: 'checkout', replicas: 6 }, { service: 'cluster', ...more });
  await decideAt((await scale()).value.url, ASKER);
  await expect(scale({ handler: stack.newGateway({ NOTES_AUDIT_TABLE: ABSENT_TABLE }) })).rejects.toThrow(
    'could not be audited',
  );
  await stack.api.stop();
  // Kept connections must first be seen to have closed.
  await fetch(stack.api.url).catch(() => undefined);
  const refused = await scale().finally(stack.api.resume);
  expect(refused.value.error).toBe('the cluster API could not be reached');
  expect((await scale()).value).toEqual({ replicas: 6 });
});

test('a call whose gateway died is running, and then of unknown outcome', async () => {
  const { link, browser } = await approvedScale();
  await useApproval(stack.tables.callers, link.split('/').at(-1), 'a call that never ends', Date.now());
  expect((await openPage(link, { browser })).title).toBe('The call is running');
  skipSeconds(31);
  expect((await openPage(link, { browser })).title).toBe('The outcome is unknown');
});

test('a repeat during a run that then changes nothing does not cost the approval', async () => {
  await approvedScale();
  let during;
  onPut(async () => {
    during = await stack.scale(6);
    return { status: 409, body: {} };
  });
  await stack.scale(6);
  expect(during.hint).toContain('This very call began just now, and has not ended.');
  onPut(() => undefined);
  expect(await stack.scale(6)).toEqual({ replicas: 6 });
});

test("when a call ran is still told after its repeat's link has lapsed, and the next one's too", async () => {
  await decideAt((await ask()).url, ASKER);
  await ask();
  await ask();
  skipSeconds(11 * 60);
  await ask();
  skipSeconds(11 * 60);
  const { hint, url } = await ask();
  for (const told of [hint, (await openPage(url, ASKER)).words]) {
    expect(told).toContain(
      'The last request for this call lapsed, so this is a new one. This very call ran 22 minutes ago.',
    );
  }
  expect(stack.ran).toHaveLength(1);
});

test.each([
  ['waiting', 'Nobody answered, and the request lapsed 1 minute ago.'],
  ['approved', 'The approval lapsed unused 1 minute ago.'],
])('a lapse while %s is audited once, under its own time, whoever looks', async (was, words) => {
  const { url } = await ask();
  const { browser } = await (was === 'approved' ? decideAt : openPage)(url, ASKER);
  skipSeconds(660);
  expect((await ask()).hint).toContain('lapsed');
  const lapses = async () => (await stack.trail(url)).filter(({ tool }) => tool === 'lapse');
  const [lapse] = await lapses();
  expect(lapse).toMatchObject({ principal: 'person:oncall-dev', arguments: { was, tool: 'silence' } });
  expect(Date.now() - Date.parse(lapse.time)).toBeGreaterThan(59_000);
  expect(await openPage(url, { browser })).toMatchObject({ title: 'Lapsed', words: expect.stringContaining(words) });
  expect(await lapses()).toEqual([lapse]);
});

test.each([
  ['asker', ASKER],
  ['approver', OTHER],
])("the %s's denial after an approval withdraws it", async (_, who) => {
  const { url } = await ask('page');
  const { browser, proof } = await openPage(url, who);
  await decideAt(url, OTHER);
  await browser.request(url, { proof, decision: 'deny' });
  const words = expect.stringContaining(
    `platform-dev approved it just now. ${who.account} withdrew the approval just now.`,
  );
  expect(await openPage(url, { browser })).toMatchObject({ title: 'Withdrawn', words });
  expect(await ask('page')).toEqual({ error: 'approval withdrawn', hint: words });
  expect(await tools(url)).toEqual(['page refused', 'approve ok', 'withdraw ok', 'page refused']);
  expect(stack.ran).toEqual([]);
});

test('a withdrawal stops a call that has found its approval and not yet used it', async () => {
  const { link, browser } = await approvedScale();
  stack.api.answer = async () => {
    await decideAt(link, { browser, decision: 'deny' });
    return { status: 200, body: stack.app };
  };
  expect((await stack.scale(6)).error).toBe('approval withdrawn');
  expect([stack.app.replicas, (await openPage(link, { browser })).title]).toEqual([8, 'Withdrawn']);
});

test('a denial after the run is told that it came too late', async () => {
  const { link, browser, proof } = await approvedScale();
  await stack.scale(6);
  const { next } = await browser.request(link, { proof, decision: 'deny' });
  const words = expect.stringContaining('Your answer came too late');
  expect(await openPage(next, { browser })).toMatchObject({ title: 'The call ran', words });
});

test.each([
  ['page', 60],
  ['teams', 240],
])('a request for %s waits %i minutes, and its verdict holds as long', async (name, minutes) => {
  const { url } = await ask(name);
  skipSeconds(minutes * 60 - 30);
  const { browser } = await decideAt(url, OTHER);
  skipSeconds(minutes * 60 - 30);
  expect((await openPage(url, { ...OTHER, browser })).title).toBe('Approved');
  skipSeconds(60);
  expect((await openPage(url, { ...OTHER, browser })).title).toBe('Lapsed');
});

test('the list has what a person may approve and what they asked, and nothing of others', async () => {
  const [forOthers, own, denied] = [await ask('page'), await stack.scale(6), await ask('webhook')];
  await decideAt(denied.url, { ...OTHER, decision: 'deny' });
  async function listFor(who) {
    const { text } = await openPage(new URL('/oauth/approvals', stack.url), who);
    const linksIn = (part) =>
      [...part.matchAll(/href="(\/oauth\/approval\/[^"]+)/g)].map(([, path]) => new URL(path, stack.url).href);
    return text.split('<h2>').slice(1).map(linksIn);
  }
  expect(await listFor(OTHER)).toEqual([[forOthers.url], []]);
  expect(await listFor(ASKER)).toEqual([[own.url], [denied.url, forOthers.url]]);
});

test('a request that has lapsed leaves the item in which approvers look', async () => {
  await ask('page');
  skipSeconds(3601);
  const { url } = await ask('page', ARGS, { as: 'nightly-job' });
  const { Item } = await stack.tables.callers('GetItem', { Key: { pk: { S: 'waiting#alerts/page' } } });
  expect(Object.keys(Item).filter((name) => name.startsWith('id:'))).toEqual([`id:${url.split('/').at(-1)}`]);
});

test.each(['.', ')', ').', '%3E', '_', '**', '/', '%E3%80%82'])(
  'a link that ends in %s opens its page',
  async (end) => {
    const { url } = await ask();
    expect((await decideAt(url + end, ASKER)).title).toBe('Approved');
  },
);

test.each(['/oauth/approvals.', '/oauth/approval/', '/oauth/approval/1f3', '/oauth/account)', '/oauth/aproval'])(
  'a browser that opens %s gets a page',
  async (path) => {
    const { browser } = await openPage((await ask()).url, ASKER);
    let page = await browser.request(new URL(path, stack.url), undefined, { accept: 'text/html' });
    if (page.next) page = await openPage(page.next, { browser });
    expect(page.text).toContain('<h1>');
  },
);

test('a copy of the table shows neither arguments nor preview, before or after the verdict', async () => {
  const { url } = await ask('hush', { comment: `swordfish ${FAKE_KEY}` });
  expect((await decideAt(url, ASKER)).words).toContain(`swordfish ${FAKE_KEY}`);
  let copy = '';
  for await (const item of allItems(stack.tables.callers, 'Scan', {})) {
    for (const { S, B } of Object.values(item)) copy += S ?? Buffer.from(B ?? '', 'base64').toString();
  }
  expect(copy).toContain('"tool":"hush"');
  expect(copy).not.toMatch(new RegExp(`swordfish|DiskFull|${FAKE_KEY}`));
});
