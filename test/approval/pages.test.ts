import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { skipSeconds } from '../sign-in/assistant.ts';
import { launchChromium } from '../support/chromium.ts';
import { shared } from '../support/use.ts';
import { approvalStack } from './stack.ts';

const stack = approvalStack();
const chromium = shared(launchChromium);
const ARGS = { comment: 'disk is being replaced', matchers: [{ name: 'alertname', value: 'DiskFull' }] };
/** What a small phone's browser leaves for the page. */
const PHONE = { width: 360, height: 640 };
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
  await button(page, 'Approve').dblclick();
  await shows(page, 'Approved');
  await page.reload();
  await shows(page, 'Approved');
  expect(await ask()).toEqual({ id: 1 });
  await page.goBack();
  expect(await button(page, 'Approve').count()).toBe(0);
  expect(await stack.audit({ tool: 'approve' })).toHaveLength(1);

  await page.goto((await ask()).url);
  expect(await page.locator('.warning').innerText()).toContain('This very call ran');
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
  expect(await second.locator('.warning').innerText()).toContain('too late');
  expect((await ask()).error).toBe('approval denied');
});

test('a page that was left open for eleven minutes approves nothing', async () => {
  const page = await openAs('oncall-dev', (await ask()).url);
  skipSeconds(660);
  await button(page, 'Approve').click();
  await shows(page, 'Lapsed');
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

test('a Deny whose session has gone is asked for again, saying so', async () => {
  const { url } = await ask();
  const page = await openAs('oncall-dev', url);
  await page.context().clearCookies();
  await button(page, 'Deny').click();
  await button(page, 'oncall-dev').click();
  expect(await page.locator('.warning').innerText()).toContain('your answer was not taken');
  await button(page, 'Deny').click();
  await shows(page, 'Denied');
  expect(await page.locator('.warning').count()).toBe(0);
});

test('the asker finds the request in the list, breaks the glass, and thinks better of it', async () => {
  await ask('slack');
  await stack.scale(6);
  const page = await openAs('oncall-dev', new URL('/oauth/approvals', stack.url).href, {
    viewport: PHONE,
    deviceScaleFactor: 2,
  });
  await chromium.screenshot(page, 'approvals');
  await page.getByRole('link', { name: 'Scale checkout down' }).click();
  await shows(page, 'Scale checkout down');
  await chromium.screenshot(page, 'approval');
  await page.getByRole('link', { name: 'All requests' }).click();
  await page.getByRole('link', { name: 'Changes an alert.' }).click();
  await page.getByText('It is an emergency').click();
  await page.getByLabel('Your reason').fill('Checkout is down');
  await chromium.screenshot(page, 'approval-glass');
  await button(page, 'Break the glass').dblclick();
  await shows(page, 'Approved');
  await page.getByText('Stop it before it runs').click();
  await chromium.screenshot(page, 'approval-approved');
  await button(page, 'Withdraw the approval').click();
  await shows(page, 'Withdrawn');
  expect([(await ask('slack')).error, stack.hook.received.length]).toEqual(['approval withdrawn', 2]);
});

const SILENCE = {
  comment: 'The disk is being replaced ⚠️\nSee the ticket',
  matchers: [{ name: 'alertname', value: 'DiskFull', isRegex: false, endsAt: new Date(Date.now() - 7 * 3_600_000) }],
};

test.each([
  ['hush', 'light'],
  ['hush', 'dark'],
  ['silence', 'light'],
  ['silence', 'dark'],
])(
  "the sentence, the values and both buttons of %s are on a phone's first screen, in %s",
  async (name, colorScheme) => {
    const page = await openAs('oncall-dev', (await ask(name, SILENCE)).url, { viewport: PHONE, colorScheme });
    await chromium.screenshot(page, `approval-${name}-${colorScheme}`);
    const parts = [page.locator('h1'), page.locator('.values').first(), button(page, 'Approve'), button(page, 'Deny')];
    for (const { x, y, width, height } of await Promise.all(parts.map((part) => part.boundingBox()))) {
      expect(x + width).toBeLessThanOrEqual(PHONE.width);
      expect(y + height).toBeLessThanOrEqual(PHONE.height);
    }
  },
);

test.each(['light', 'dark'])(
  'every argument is whole and is text, fits a phone and passes axe in %s',
  async (colorScheme) => {
    const comment = `<img src=x> p\u0430y\u202e${'\n'.repeat(50)}${'x'.repeat(600)} END`;
    const { url } = await ask('silence', { comment, matchers: { '<b>\u2060': ['1', 1], at: '2020-01-01T00:00:00Z' } });
    const page = await openAs('oncall-dev', url, { viewport: PHONE, colorScheme, javaScriptEnabled: true });
    const [shown] = await page.locator('code').allInnerTexts();
    expect(shown).toBe(`<img src=x> p\\u0430y\\u202e\n49 empty lines\n${'x'.repeat(600)} END`);
    expect(await page.locator('main img, .members i b').count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
    await chromium.screenshot(page, `approval-hostile-${colorScheme}`);

    await page.evaluate(createRequire(import.meta.url)('axe-core').source);
    expect((await page.evaluate('axe.run()')).violations.map(({ id }) => id)).toEqual([]);
  },
);
