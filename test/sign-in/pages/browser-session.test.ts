import { expect, test } from 'vitest';
import { fakeBrowser } from '../../support/browser.ts';
import { newAssistant, postForm, skipSeconds } from '../assistant.ts';
import { stackBehind } from '../stack.ts';

const stack = stackBehind('oidc');
const accountPage = () => new URL('/oauth/account', stack.url);

async function signedInBrowser() {
  const [assistant, browser] = [await newAssistant(stack), fakeBrowser()];
  const tokens = await assistant.redeem(await browser.follow(assistant.authorizationUrl()));
  return { assistant, tokens, open: () => browser.request(accountPage()) };
}

test('a page asks the provider again after ten minutes, and the assistant stays signed in', async () => {
  const { assistant, tokens, open } = await signedInBrowser();
  expect([(await open()).status, stack.provider.issued.length]).toEqual([200, 1]);
  skipSeconds(601);
  expect([(await open()).status, stack.provider.issued.length]).toEqual([200, 2]);
  expect(await assistant.refresh(tokens)).toMatchObject({ status: 200 });

  stack.provider.person.disabled = true;
  skipSeconds(601);
  expect((await open()).next.pathname).toBe('/authorize');
});

test("the browser's session ends with the assistant's sign-in", async () => {
  const { assistant, tokens, open } = await signedInBrowser();
  await postForm(stack, '/oauth/revoke', { client_id: assistant.id, token: tokens.refresh_token });
  expect((await open()).next.pathname).toBe('/authorize');
});

test('an outage at the provider shows no page on old groups, and signs nobody out', async () => {
  const { open } = await signedInBrowser();
  skipSeconds(601);
  stack.provider.fault = { status: 502 };
  expect(await open()).toMatchObject({ status: 503, text: expect.stringContaining('Try again') });
  stack.provider.fault = undefined;
  expect((await open()).status).toBe(200);
});
