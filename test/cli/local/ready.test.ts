import { expect, test } from 'vitest';
import { localSettings, PARTS } from '../../../cli/local/environment.ts';
import { printNextSteps } from '../../../cli/local/ready.ts';
import { printed } from '../../support/printed.ts';

const urls = Object.fromEntries(PARTS.map((part, at) => [part, `http://127.0.0.1:${8090 + at}`]));
const NOTES_ISSUER = 'https://sso.example';

async function banner(shell, services = ['notes'], redirects = {}) {
  const settings = localSettings({ urls, open: false, sampleApi: false, services: [], shell });
  return (await printed(() => printNextSteps(services, settings, undefined, redirects))).out;
}

test.each([
  [{ NOTES_ISSUER }, /sso.example.*NOTES_SIGN_IN_CLIENT_ID.*check --login/s],
  [{ NOTES_ISSUER, NOTES_SIGN_IN_CLIENT_ID: 'ours' }, /sso.example.*ours.*8090\/oauth\/callback.*check --login\n/s],
])('with %j the banner says what to do, and names no sample account', async (shell, advice) => {
  expect(await banner(shell)).toMatch(advice);
  expect(await banner(shell)).not.toContain('oncall-dev');
});

test('with the local issuer it names the sample accounts', async () => {
  expect(await banner({})).toContain('choose oncall-dev or platform-dev');
});

test('with several services it leads with the one URL', async () => {
  expect(await banner({}, ['notes', 'rota'])).toMatch(
    /ready: \S+8090\/mcp\n.*\/notes\/mcp\n.*\/rota\/mcp\n[\s\S]*connect cursor --all/,
  );
  expect(await banner({})).not.toContain('--all');
});

test("it says which redirect a third party's app must have", async () => {
  const redirect = 'http://127.0.0.1:8090/oauth/connected/tickets';
  expect(await banner({}, ['tickets'], { tickets: redirect })).toContain(
    `app of tickets must have the redirect ${redirect}\n`,
  );
});
