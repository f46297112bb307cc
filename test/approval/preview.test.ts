import { expect, test } from 'vitest';
import { ALL_SERVICES } from '../../lib/core/service.ts';
import { createRedactor } from '../../lib/safety/redact/redactor.ts';
import { showPreview } from '../../lib/services/hosted/preview.ts';
import { listWaiting } from '../../lib/stores/approvals/items.ts';
import { skipSeconds } from '../sign-in/assistant.ts';
import { decideAt, openPage } from './approver.ts';
import { ASKER, approvalStack } from './stack.ts';

const stack = approvalStack();
const methods = () => stack.api.received.map(({ method }) => method);
const nobodyIsAsked = async () => expect(await listWaiting(stack.tables.callers)).toEqual([]);

test('the page and the audit say what changes from what, and the exact arguments follow', async () => {
  const { url } = await stack.scale(6);
  const { title, words } = await openPage(url, ASKER);
  expect(title).toBe('Scale checkout down');
  expect(words).toMatch(/replicas from 8 to 6 .* The exact arguments name checkout replicas 6 /);
  const preview = { summary: title, changes: [{ name: 'replicas', from: '8', to: '6' }] };
  expect(await stack.trail(url)).toMatchObject([{ asked: { preview, lapsesAt: expect.any(String) } }]);
});

test('it is made for a new request and before the run, and not for a repeat that waits', async () => {
  const { url } = await stack.scale(6);
  await stack.scale(6);
  await decideAt(url, ASKER);
  expect(await stack.scale(6)).toEqual({ replicas: 6 });
  expect(methods()).toEqual(['GET', 'GET', 'PUT']);
});

test('it is made at /mcp too', async () => {
  const { value } = await stack.ask('cluster_scale', { name: 'checkout', replicas: 9 }, { service: ALL_SERVICES });
  expect((await openPage(value.url, ASKER)).title).toBe('Scale checkout up');
});

test('a tool without one is headed by its description, and each argument has its own', async () => {
  const { title, words } = await openPage((await stack.ask('silence', { comment: 'noisy' })).value.url, ASKER);
  expect(title).toBe('Changes an alert.');
  expect(words).toMatch(/It pages nobody meanwhile\. .* comment noisy Why, for whoever reads it later\./);
});

test('nobody is asked about a call that its preview refuses, or cannot read for', async () => {
  expect(await stack.scale(8)).toEqual({ error: 'checkout has 8 replicas already', hint: 'Leave it.' });
  stack.api.answer = () => ({ status: 503 });
  expect((await stack.scale(6)).error).toMatch(/^the call was not made, because its preview failed: .*503/);
  await nobodyIsAsked();
});

test('an approval outlasts an outage of the second preview', async () => {
  await decideAt((await stack.scale(6)).url, ASKER);
  stack.api.answer = () => ({ status: 503 });
  await stack.scale(6);
  stack.api.answer = undefined;
  expect(await stack.scale(6)).toEqual({ replicas: 6 });
});

test("it runs after the rules and within the tool's rate, of which it leaves the call its share", async () => {
  expect((await stack.scale(0)).error).toBe('One replica must stay.');
  expect(methods()).toEqual([]);
  skipSeconds(60 - new Date().getSeconds());
  const { url } = await stack.scale(6, 'scale_rarely');
  await expect(stack.scale(5, 'scale_rarely')).rejects.toThrow('over the rate limit');
  expect(methods()).toEqual(['GET']);
  await decideAt(url, ASKER);
  expect(await stack.scale(6, 'scale_rarely')).toEqual({ replicas: 6 });
});

test('what its cleaning hides is pointed out above the buttons', async () => {
  const { url } = (await stack.ask('hush', { comment: 'noisy\u{e0041}' })).value;
  expect((await openPage(url, ASKER)).words).toMatch(/Look at it first\. Approve Deny .* noisy\\u\{e0041\}/);
});

test('it is redacted and stays text', async () => {
  stack.app.password = 'Zk4vR8mQx2Lp9Tw';
  const { url } = await stack.scale(6, 'scale', '<img src=x>');
  const { text, words } = await openPage(url, ASKER);
  expect(words).toMatch(/Scale <img src=x> down .* password removes \[redacted: \w+\]/);
  expect(text + JSON.stringify(await stack.trail(url))).not.toContain('Zk4vR8mQx2Lp9Tw');
  expect(text).not.toContain('<img');
});

test.each([
  [undefined, 'must return'],
  ['Scale it', 'must return'],
  [{ summary: ' ' }, 'must return'],
  [{ summary: 'Scale', change: [] }, 'must return'],
  [{ summary: 'x'.repeat(16_001) }, 'too long'],
  [{ summary: 'Scale', changes: Array(51).fill({ name: 'a', to: 1 }) }, 'too long'],
])('preview %# is refused', (returned, cause) => {
  expect(() => showPreview(returned, createRedactor([]))).toThrow(cause);
});
