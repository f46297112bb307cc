import { createRequire } from 'node:module';
import { decodeJwt } from 'jose';
import { describe, expect, test } from 'vitest';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { hosted, notes, tool } from '../../../lib/index.ts';
import { launchChromium } from '../../support/chromium.ts';
import { own, shared, sharedStack } from '../../support/use.ts';
import { newAssistant, postForm, skipSeconds } from '../assistant.ts';
import { stackBehind } from '../stack.ts';

const tools = [tool({ name: 'who', description: 'Names who is on call.', run: () => 'dana' })];
const config = { services: { notes: notes(), rota: hosted({ allow: ['platform'], tools }) } };
const local = sharedStack({ config, settings: { NOTES_CONTACT: '#oncall-tools' } });
const behind = stackBehind('oidc');
const chromium = shared(launchChromium);
const PHONE = { viewport: { width: 360, height: 740 } };

const press = (page, name) => page.getByRole('button', { name }).click();
const follow = (page, name) => page.getByRole('link', { name }).click();
const isBack = (page) => page.getByText('back', { exact: true }).waitFor();

/** The text of the page with this heading, which must fit a phone and satisfy axe. */
async function read(page, name, picture) {
  await page.getByRole('heading', { name, level: 1 }).waitFor();
  if (picture) {
    await chromium.screenshot(page, picture);
    await page.evaluate(createRequire(import.meta.url)('axe-core').source);
    expect((await page.evaluate(() => globalThis.axe.run())).violations.map(({ id }) => id)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
  return page.locator('main').innerText();
}

/** A browser that has pressed Allow. `redeem` is what the assistant does once the browser is back. */
async function allowed(path = '/notes/mcp', stack = local, options = {}) {
  const listener = await own(serve(0, () => ({ status: 200, body: 'back' })));
  const assistant = await newAssistant(stack, { redirect: `${listener.url}/callback`, client_name: 'Claude Code' });
  const start = assistant.authorizationUrl({ resource: new URL(path, stack.url).href });
  const page = await chromium.open(start, { ...PHONE, ...options });
  await chromium.screenshot(page, `consent${path.replaceAll('/', '-')}`);
  const consent = page.url();
  await press(page, 'Allow');
  async function redeem() {
    await isBack(page);
    const tokens = await assistant.redeem({ url: new URL(page.url()) });
    return { ...tokens, account: decodeJwt(tokens.access_token).sub };
  }
  return { listener, assistant, page, consent, redeem };
}

describe('a sign-in whose code never reached the assistant', () => {
  test('says after Back that it is not finished, and can be finished', async () => {
    const { listener, page, redeem } = await allowed();
    await listener.stop();
    await press(page, 'oncall-dev');
    await expect.poll(() => page.url(), { timeout: 20_000 }).toMatch(/^chrome-error/);
    await page.goBack();
    expect(await read(page, 'Choose a sample account', 'accounts-again')).toContain('not finished, choose again');
    await page.goBack();
    expect(await read(page, 'This sign-in is not finished yet', 'unfinished')).toContain('start again');
    await listener.resume();
    await follow(page, 'Continue to the assistant');
    expect((await redeem()).account).toBe('oncall-dev');
  });

  test('goes on from the accounts if the load was stopped on the way back', async () => {
    const { page, redeem } = await allowed();
    const { signIn } = local.handlers;
    // A browser stays where it is at a 204, as it does at Stop.
    local.handlers.signIn = async (...call) => (await signIn(...call)) && { statusCode: 204, headers: {}, body: '' };
    await Promise.all([page.waitForResponse((reply) => reply.status() === 204), press(page, 'oncall-dev')]);
    local.handlers.signIn = signIn;
    await page.reload();
    await press(page, 'oncall-dev');
    expect((await redeem()).account).toBe('oncall-dev');
  });
});

describe('at /mcp', () => {
  test('a person with no grant and no service is refused, and told whom to ask', async () => {
    behind.provider.person.groups = ['sales'];
    const { page } = await allowed('/mcp', behind);
    const text = await read(page, "You may not use your team's services", 'refused');
    expect(text).toMatch(/the groups sales.*ask #oncall-tools/s);
    await follow(page, 'Return to the assistant');
    await page.waitForURL(/error=access_denied/);
  });

  test('a person who may not use one service reads that on the way, and on their account page', async () => {
    const { page, redeem } = await allowed('/mcp', local, { colorScheme: 'dark' });
    await press(page, 'oncall-dev');
    const missing = /You may not use rota\..*ask #oncall-tools/;
    expect(await read(page, 'This sign-in is not finished yet', 'some-closed')).toMatch(missing);
    await page.reload();
    await follow(page, 'Continue to the assistant');
    expect((await redeem()).account).toBe('oncall-dev');
    await page.goto(new URL('/oauth/account', local.url).href);
    expect(await read(page, 'Your accounts and assistants')).toMatch(missing);
  });

  test('a person who may use every service is not stopped', async () => {
    const { page, redeem } = await allowed('/mcp');
    await press(page, 'platform-dev');
    expect((await redeem()).account).toBe('platform-dev');
  });
});

describe('Back from a refusal shows the accounts again', () => {
  async function refusedAndBack() {
    const signIn = await allowed('/rota/mcp');
    await press(signIn.page, 'oncall-dev');
    await read(signIn.page, 'You may not use rota');
    await signIn.page.goBack();
    return signIn;
  }

  test('where another one signs in', async () => {
    const { page, redeem } = await refusedAndBack();
    await press(page, 'platform-dev');
    expect((await redeem()).account).toBe('platform-dev');
  });

  test('where Cancel tells the assistant', async () => {
    const { page, consent } = await refusedAndBack();
    await press(page, 'Cancel');
    await page.waitForURL(/callback\?error=access_denied.*state=mine/);
    await page.goto(consent);
    expect(await read(page, 'You cancelled the sign-in', 'cancelled')).toContain('was given no access');
  });
});

test('Cancel at the accounts, on the way to a page of ours, is no failure and can be undone', async () => {
  const page = await chromium.open(new URL('/oauth/account', local.url), PHONE);
  await press(page, 'Cancel');
  await read(page, 'You cancelled the sign-in');
  await page.goBack();
  await press(page, 'oncall-dev');
  expect(await read(page, 'Your accounts and assistants')).toContain('Signed in as oncall-dev');
});

describe('a second tab', () => {
  async function twoTabs(path) {
    const signIn = await allowed(path);
    await read(signIn.page, 'Choose a sample account');
    const second = await signIn.page.context().newPage();
    await second.goto(signIn.page.url());
    await press(signIn.page, 'platform-dev');
    await isBack(signIn.page);
    return { ...signIn, second };
  }

  test.each([
    ['oncall-dev', '/notes/mcp'],
    ['oncall-dev', '/rota/mcp'],
    ['Cancel', '/notes/mcp'],
  ])('that chooses %s for %s too late is told the account, and how to end it', async (choice, path) => {
    const { assistant, second, redeem } = await twoTabs(path);
    const tokens = await redeem();
    await press(second, choice);
    expect(await read(second, 'You are signed in', 'signed-in')).toMatch(/as platform-dev.*To end this/s);
    expect((await assistant.refresh(tokens)).status).toBe(200);
    await follow(second, 'Your accounts and assistants');
    expect(await read(second, 'Your accounts and assistants')).toContain('Signed in as platform-dev');
  });

  test("that chooses another account sends no code for the first, and later knows of the sign-in's end", async () => {
    const { assistant, second, redeem } = await twoTabs();
    await press(second, 'oncall-dev');
    expect(await read(second, 'This sign-in is not finished yet')).toContain('It is for platform-dev');
    await postForm(local, '/oauth/revoke', { client_id: assistant.id, token: (await redeem()).refresh_token });
    await second.reload();
    await read(second, 'This sign-in has ended');
  });
});

test('two sign-ins of one assistant differ by their last use, and the confirmation names the one that ended', async () => {
  const assistant = await newAssistant(behind, { client_name: 'Cursor' });
  const [idle, busy] = [await assistant.signIn(), await assistant.signIn()];
  skipSeconds(3 * 3600);
  const renewed = await assistant.refresh(busy);
  const page = await chromium.open(new URL('/oauth/account', behind.url), PHONE);
  await read(page, 'Your accounts and assistants', 'two-sign-ins');
  const row = page.getByRole('listitem').filter({ hasText: 'last used 3 hours ago' });
  const name = await row.locator('b').innerText();
  expect(await page.locator('li b').allInnerTexts()).toEqual([expect.not.stringContaining(name), name]);
  await row.getByRole('button').dblclick();
  for (const picture of ['signed-out', undefined]) {
    const text = await read(page, 'The assistant is signed out', picture);
    for (const part of [name, 'last used 3 hours ago']) expect(text).toContain(part);
    await page.reload();
  }
  expect([(await assistant.refresh(idle)).status, (await assistant.refresh(renewed)).status]).toEqual([400, 200]);
});
