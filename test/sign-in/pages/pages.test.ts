import { createServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { answerWith } from '../../../cli/local/function-url.ts';
import { listen, serve } from '../../../cli/terminal/loopback-server.ts';
import { revokeCaller } from '../../../lib/stores/callers.ts';
import { privateAuthority } from '../../support/certificates.ts';
import { launchChromium } from '../../support/chromium.ts';
import { asHttpApi } from '../../support/in-process.ts';
import { tempFolder } from '../../support/processes.ts';
import { own, shared, sharedStack } from '../../support/use.ts';
import { assistantWithId, newAssistant } from '../assistant.ts';
import { stackBehind } from '../stack.ts';

const stack = stackBehind('oidc');
const local = sharedStack();
const chromium = shared(launchChromium);
const callbackServer = () => own(serve(0, () => ({ status: 200, body: 'back' })));

test('the consent page names the assistant, its address and the service; a sample account then signs in', async () => {
  const redirect = `${(await callbackServer()).url}/callback`;
  const assistant = await newAssistant(local, { redirect, client_name: 'Claude Code' });
  const page = await chromium.open(assistant.authorizationUrl());
  const text = await page.locator('main').innerText();
  for (const part of ['Allow Claude Code to use notes?', 'on this computer', redirect, local.url, 'added later']) {
    expect(text).toContain(part);
  }
  expect(text).not.toMatch(/read.only|change nothing/i);
  // The policy allows the style by its hash.
  expect(await page.locator('dl').evaluate((list) => getComputedStyle(list).display)).toBe('grid');
  await chromium.screenshot(page, 'consent');
  await page.getByRole('button', { name: 'Allow' }).click();
  await page.getByRole('heading', { name: 'Choose a sample account' }).waitFor();
  await chromium.screenshot(page, 'accounts');
  await page.getByRole('button', { name: 'platform-dev' }).click();
  await page.waitForURL(`${redirect}?*`);
  expect(await assistant.redeem({ url: new URL(page.url()) })).toMatchObject({ status: 200 });
});

test("it warns of an unknown site and of writing, keeps a client's words as text, and fits a phone", async () => {
  const client_name = '<img src=x> "Claude" & co';
  const assistant = await newAssistant(stack, {
    client_name,
    redirect: `https://claude.ai.stranger.example/${'x'.repeat(90)}`,
  });
  const url = assistant.authorizationUrl({ resource: stack.url.replace('/notes/', '/tickets/') });
  const page = await chromium.open(url, { viewport: { width: 360, height: 740 }, colorScheme: 'dark' });
  expect(await page.getByRole('heading').innerText()).toBe(`Allow ${client_name} to use tickets?`);
  expect(await page.locator('.warning').innerText()).toContain('go to claude.ai.stranger.example,');
  expect(await page.locator('dl').innerText()).toContain('tickets can write');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await chromium.screenshot(page, 'consent-warning');
});

test('it cannot be shown in a frame', async () => {
  const url = (await newAssistant(stack)).authorizationUrl();
  const body = `<iframe src="${url}"></iframe>`;
  const site = await own(serve(0, () => ({ status: 200, headers: { 'content-type': 'text/html' }, body })));
  const page = await chromium.open(site.url);
  expect(page.frames()).toHaveLength(2);
  expect(await page.frames()[1].locator('form').count()).toBe(0);
});

test('a revoked person reads whom to ask, and can go back to the assistant', async () => {
  await revokeCaller(stack.tables.callers, `person:${stack.provider.person.id}`);
  const redirect = `${(await callbackServer()).url}/callback`;
  const page = await chromium.open((await newAssistant(stack, { redirect })).authorizationUrl());
  await page.getByRole('button', { name: 'Allow' }).click();
  await page.getByRole('heading', { name: 'Your access was revoked' }).waitFor();
  await page.reload();
  expect(await page.locator('main').innerText()).toContain('Ask #oncall-tools to restore it');
  await chromium.screenshot(page, 'revoked');
  await page.getByRole('link', { name: 'Return to the assistant' }).click();
  await page.waitForURL(`${redirect}?error=access_denied*`);
});

test('the consent page for /mcp lists the services on a phone', async () => {
  const url = (await newAssistant(stack)).authorizationUrl({ resource: new URL('/mcp', stack.url).href });
  const page = await chromium.open(url, { viewport: { width: 360, height: 740 } });
  expect(await page.locator('dl').innerText()).toContain('notes\ntickets can write\ndeploys\n');
  await chromium.screenshot(page, 'consent-all');
});

describe('with the sample accounts', () => {
  async function atConsent(redirect) {
    const assistant = await newAssistant(local, { redirect });
    return { assistant, page: await chromium.open(assistant.authorizationUrl()) };
  }

  /** Two clicks as a hand makes them: the second comes while the first is on its way, and cancels it. */
  async function clickTwice(page, name, pauseMs) {
    const twice = (button, pause) => [button.click(), setTimeout(() => button.click(), pause)];
    await page.getByRole('button', { name }).evaluate(twice, pauseMs);
  }

  /** Not `waitForURL`, which fails at the cancelled navigation. */
  const isBack = (page) => page.getByText('back', { exact: true }).waitFor();

  test.each([0, 120])('two clicks %i ms apart on Allow, and on an account, sign in', async (pauseMs) => {
    const redirect = `${(await callbackServer()).url}/callback`;
    const { assistant, page } = await atConsent(redirect);
    await clickTwice(page, 'Allow', pauseMs);
    await clickTwice(page, 'oncall-dev', pauseMs);
    await isBack(page);
    expect(await assistant.redeem({ url: new URL(page.url()) })).toMatchObject({ status: 200 });
  });

  test.each([0, 30])('two clicks %i ms apart on Cancel tell the assistant', async (pauseMs) => {
    const redirect = `${(await callbackServer()).url}/callback`;
    const { page } = await atConsent(redirect);
    await clickTwice(page, 'Cancel', pauseMs);
    await isBack(page);
    expect(page.url()).toContain('error=access_denied');
  });

  test('Back after a sign-in shows the accounts, and Back again says who is signed in', async () => {
    const redirect = `${(await callbackServer()).url}/callback`;
    const { assistant, page } = await atConsent(redirect);
    for (const name of ['Allow', 'oncall-dev']) await page.getByRole('button', { name }).click();
    await page.waitForURL(`${redirect}?*`);
    await assistant.redeem({ url: new URL(page.url()) });
    for (const heading of ['Choose a sample account', 'You are signed in']) {
      await page.goBack();
      expect(await page.getByRole('heading').innerText()).toBe(heading);
    }
    expect(await page.locator('main').innerText()).toContain('signed in as oncall-dev');
  });

  test('Cancel at the accounts leads back to the assistant', async () => {
    const redirect = `${(await callbackServer()).url}/callback`;
    const { page } = await atConsent(redirect);
    await page.getByRole('button', { name: 'Allow' }).click();
    await page.getByRole('heading', { name: 'Choose a sample account' }).waitFor();
    await page.getByRole('button', { name: 'Cancel' }).click();
    await page.waitForURL(`${redirect}?error=access_denied*`);
  });

  test('a return to an app opens it, and leaves a page that says where to look', async () => {
    const { assistant, page } = await atConsent('cursor://anysphere.cursor-mcp/oauth/callback');
    const opened = page.waitForRequest(/^cursor:/);
    for (const name of ['Allow', 'oncall-dev']) await page.getByRole('button', { name }).click({ noWaitAfter: true });
    expect(await assistant.redeem({ url: new URL((await opened).url()) })).toMatchObject({ status: 200 });
    expect(await page.evaluate(() => document.title)).toBe('Finish in your assistant');
  });
});

test('over HTTPS the cookies are Secure, our own are __Host-, and the browser stays signed in', async () => {
  const folder = await own(tempFolder());
  const handlers = {};
  const server = createServer(privateAuthority(folder.path, 'ca').issue('site'), async (request, response) => {
    const { method, url: target, headers } = request;
    const sent = { method, target, headers, body: await buffer(request) };
    const answer = await answerWith((event) => asHttpApi(handlers, event), sent);
    response.writeHead(answer.status, answer.headers).end(answer.body);
  });
  const origin = (await own(listen(server, 0))).url.replace('http:', 'https:');
  const url = `${origin}/notes/mcp`;
  Object.assign(handlers, { gateway: () => ({ statusCode: 404 }), signIn: stack.newSignIn({ NOTES_PUBLIC_URL: url }) });

  const redirect = `${(await callbackServer()).url}/callback`;
  const start = assistantWithId({ url }, 'shared-id', redirect).authorizationUrl();
  const page = await chromium.open(start, { ignoreHTTPSErrors: true });
  await page.getByRole('button', { name: 'Allow' }).click();
  await page.waitForURL(`${redirect}?code=*`);
  const cookies = await page.context().cookies();
  for (const cookie of cookies) expect(cookie).toMatchObject({ secure: true, httpOnly: true, sameSite: 'Lax' });
  const ours = cookies.map(({ name }) => name).filter((name) => /browser|trip/.test(name));
  expect(ours.sort()).toEqual(['__Host-notes_browser', expect.stringMatching(/^__Host-notes_trip_/)]);

  await page.goto(`${origin}/oauth/account`);
  expect(await page.locator('footer').innerText()).toContain('Signed in as dana@example.com');
  expect(stack.provider.requests.filter(({ path }) => path === '/authorize')).toHaveLength(1);
});
