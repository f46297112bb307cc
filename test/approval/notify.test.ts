import { expect, test } from 'vitest';
import { skipSeconds } from '../sign-in/assistant.ts';
import { FAKE_KEY, shortenTimeout } from '../support/use.ts';
import { decideAt, openPage } from './approver.ts';
import { ASKER, approvalStack, OTHER } from './stack.ts';

const stack = approvalStack();
const ARGS = { comment: 'disk is being replaced', hours: 2 };
const ask = async (name, args = ARGS) => (await stack.ask(name, args)).value;
const messages = () => stack.hook.received.map(({ body }) => body);
const asks = (tool) => `oncall-dev asks for approval to call ${tool} in alerts.`;
const GLASS = { ...ASKER, decision: 'break-glass', reason: 'Checkout is down, and platform is asleep' };

test('a webhook is told once for each request, however many calls race, and so is the assistant', async () => {
  const [{ url }] = await Promise.all(Array.from({ length: 4 }, () => ask('webhook')));
  expect((await ask('webhook')).hint).toContain("The team's channel was notified.");
  const body = { text: asks('webhook'), url, service: 'alerts', tool: 'webhook', asker: 'oncall-dev' };
  expect(stack.hook.received).toEqual([{ method: 'POST', target: '/services/T0/B0/unguessable?sig=1', body }]);
  expect((await stack.trail(url)).flatMap(({ asked }) => asked?.notified ?? [])).toEqual(['sent']);
});

test('Slack gets plain text and the link, and Teams an Adaptive Card', async () => {
  const [slack, teams] = [await ask('slack'), await ask('teams')];
  const blocks = [
    { text: { type: 'plain_text', text: asks('slack') } },
    { text: { text: `<${slack.url}|Open the request>` } },
  ];
  const content = {
    type: 'AdaptiveCard',
    body: [{ inlines: [{ type: 'TextRun', text: asks('teams') }] }],
    actions: [{ type: 'Action.OpenUrl', url: teams.url }],
  };
  expect(messages()).toMatchObject([
    { text: asks('slack'), blocks },
    { type: 'message', attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }] },
  ]);
});

test('with no hook the assistant is told that nobody was', async () => {
  expect((await ask('page')).hint).toContain('Nobody was notified. The user must pass the url on.');
});

test.each([
  ['slack', { status: 404, body: 'no_service' }, 'Nobody was notified'],
  ['webhook', { status: 302, headers: { location: '/elsewhere' } }, 'Nobody was notified'],
  ['teams', { status: 200, body: 'Microsoft Teams endpoint returned HTTP error 429' }, 'Nobody was notified'],
  ['slack', new Promise(() => undefined), 'It is not known whether'],
])('a %s hook that fails (%#) blocks nothing, and nobody is told that it worked', async (name, answer, told) => {
  if (answer instanceof Promise) shortenTimeout('hook');
  stack.hook.answer = () => answer;
  const { url, hint } = await ask(name);
  for (const words of [hint, (await openPage(url, ASKER)).words]) expect(words).toContain(told);
  await decideAt(url, OTHER);
  expect(await ask(name)).toEqual({ id: 1 });
  expect(JSON.stringify(stack.logs)).not.toContain('unguessable');
});

test('a hook hears of a principal again once a request is answered, or ten minutes have passed', async () => {
  const urls = [];
  for (const comment of 'abcde') urls.push((await ask('webhook', { comment })).url);
  await decideAt(urls[0], OTHER);
  await ask('webhook', { comment: 'f' });
  expect((await ask('webhook', { comment: 'g' })).hint).toContain('Nobody was notified, because several');
  skipSeconds(601);
  await ask('webhook', { comment: 'h' });
  expect(messages()).toHaveLength(7);
});

test('breaking the glass approves, notifies, raises the alarm and is marked in the audit', async () => {
  const { url } = await ask('slack');
  expect((await decideAt(url, GLASS)).words).toContain(
    `oncall-dev broke the glass and approved their own call just now: ${GLASS.reason}.`,
  );
  expect(await ask('slack')).toEqual({ id: 1 });
  expect(messages()[1].text).toBe('oncall-dev broke the glass, and approved their own call of slack in alerts.');
  expect(stack.metrics).toEqual([{ metric: 'BrokenGlass', amount: 1 }]);
  expect((await stack.trail(url)).slice(1)).toMatchObject([
    { tool: 'break-glass', principal: 'person:oncall-dev', arguments: { reason: GLASS.reason } },
    { outcome: 'ok', approval: { by: 'person:oncall-dev', breakGlass: GLASS.reason } },
  ]);
});

test.each([
  ['with no reason', 'slack', ASKER, ' \u200b', 400],
  ['of a tool that has none', 'page', ASKER, GLASS.reason, 403],
  ["of another person's call", 'slack', OTHER, GLASS.reason, 403],
])('the glass is not broken %s', async (_, name, who, reason, status) => {
  const { url } = await ask(name);
  const { browser, proof } = await openPage(url, who);
  expect((await browser.request(url, { proof, decision: 'break-glass', reason })).status).toBe(status);
  expect([(await ask(name)).url, stack.metrics]).toEqual([url, []]);
});

test('a secret in the reason is redacted before it is stored', async () => {
  const { url } = await ask('slack');
  await decideAt(url, { ...GLASS, reason: `${FAKE_KEY} has leaked` });
  expect((await stack.trail(url))[1].arguments.reason).toMatch(/^\[redacted: .*\] has leaked$/);
});

test('the glass does not overrule a denial', async () => {
  const { url } = await ask('slack');
  const { browser, proof } = await openPage(url, ASKER);
  await decideAt(url, { ...OTHER, decision: 'deny' });
  await browser.request(url, { proof, decision: 'break-glass', reason: GLASS.reason });
  expect([(await ask('slack')).error, stack.metrics]).toEqual(['approval denied', []]);
});
