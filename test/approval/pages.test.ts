import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { skipSeconds } from '../sign-in/assistant.ts';
import { launchChromium } from '../support/chromium.ts';
import { shared } from '../support/use.ts';
import { approvalStack } from './stack.ts';

const stack = approvalStack();
const chromium = shared(launchChromium);
const ARGS = { comment: 'disk is being replaced', matchers: [{ name: 'alertname', value: 'DiskFull' }] };
const ask = async (name = 'silence', args = ARGS) => (await stack.ask(name, args)).value;
const button = (page, name) => page.getByRole('button', { name });
const shows = (page, name) => page.getByRole('heading', { name, exact: true }).waitFor();

async function openAs(account, url, options = {}) {
  const page = await chromium.open(url, { javaScriptEnabled: false, ...options });
  await button(page, account).click();
  await page.waitForURL(url);
  return page;
}

test('a double click approves once; a reload and Back say so, and the next request needs one click', async () => {
  const page = await openAs('oncall-dev', (await ask()).url);
  await chromium.screenshot(page, 'approval');
  await button(page, 'Approve').dblclick();
  await shows(page, 'Approved');
  await page.reload();
  await shows(page, 'Approved');
  expect(await ask()).toEqual({ id: 1 });
  await page.goBack();
  expect(await button(page, 'Approve').count()).toBe(0);
  expect(await stack.audit({ tool: 'approve' })).toHaveLength(1);

  await page.goto((await ask()).url);
  expect(await page.locator('.warning').innerText()).toContain('may have run');
  await button(page, 'Deny').click();
  await shows(page, 'Denied');
  expect(stack.ran).toHaveLength(1);
});

test('of two tabs, the first answer stands, and the second is told it', async () => {
  const { url } = await ask();
  const first = await openAs('oncall-dev', url);
  const second = await first.context().newPage();
  await second.goto(url);
  await button(first, 'Deny').click();
  await shows(first, 'Denied');
  await button(second, 'Approve').click();
  await shows(second, 'Denied');
  expect((await ask()).error).toBe('approval denied');
});

test('a page that was left open for eleven minutes approves nothing', async () => {
  const page = await openAs('oncall-dev', (await ask()).url);
  skipSeconds(660);
  await button(page, 'Approve').click();
  await shows(page, 'This request has expired');
  expect((await ask()).error).toBe('approval needed');
});

test('the asker of a call that another must approve is told so, and can change accounts', async () => {
  const page = await openAs('oncall-dev', (await ask('page')).url);
  expect(await page.locator('.warning').innerText()).toContain('Send the link of this page to platform');
  await page.getByRole('link', { name: 'Use another account' }).click();
  await button(page, 'platform-dev').click();
  await button(page, 'Approve').click();
  await shows(page, 'Approved');
  expect(await ask('page')).toEqual({ id: 1 });
});

test('every argument is whole, is text, shows its invisible characters, and fits a phone', async () => {
  const comment = `<img src=x> a\u200bb\u202ec\u{e0041}\u00a0\\n${'\n'.repeat(50)}${'x'.repeat(600)} END`;
  const { url } = await ask('silence', { comment, matchers: { '<b>\u2060': ['1', 1] } });
  const page = await openAs('oncall-dev', url, { viewport: { width: 360, height: 740 }, javaScriptEnabled: true });
  const [shown, matchers, hours] = await page.locator('pre').allInnerTexts();
  expect(JSON.parse(shown.replaceAll('\n', ''))).toBe(comment);
  expect(shown + matchers).toMatch(/^[\n -~]+$/);
  expect([JSON.parse(matchers), hours]).toEqual([{ '<b>\u2060': ['1', 1] }, '1']);
  expect(await page.locator('main img, pre b').count()).toBe(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await chromium.screenshot(page, 'approval-phone');

  await page.evaluate(createRequire(import.meta.url)('axe-core').source);
  expect((await page.evaluate('axe.run()')).violations.map(({ id }) => id)).toEqual([]);
});
