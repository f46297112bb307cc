import { createRequire } from 'node:module';
import { afterAll, expect, test, vi } from 'vitest';
import { startKms } from '../../../cli/local/kms.ts';
import { localToken } from '../../../cli/local/target.ts';
import { importConfig } from '../../../cli/project/config-module.ts';
import { packagePath } from '../../../cli/project/package-root.ts';
import { startGitea } from '../../../examples/incident/servers/gitea.ts';
import { fillGitea, registerGateway } from '../../../examples/incident/servers/tickets.ts';
import { decideAt } from '../../approval/approver.ts';
import { launchChromium } from '../../support/chromium.ts';
import { agreeAtGitea, INSTALLED } from '../../support/gitea.ts';
import { freePorts, tempFolder } from '../../support/processes.ts';
import { own, ownStack, shared } from '../../support/use.ts';
import { newAssistant, skipSeconds } from '../assistant.ts';
import { personalStack } from './stack.ts';

const chromium = shared(launchChromium);
const mocked = personalStack();
afterAll(() => vi.unstubAllEnvs());

const press = (page, name) => page.getByRole('button', { name, exact: true });
const heading = (page, name) => page.getByRole('heading', { name, level: 1 }).waitFor();

async function openAs(account, url, options) {
  const page = await chromium.open(url, options);
  await page.getByRole('button', { name: account }).click();
  return page;
}

async function violations(page) {
  await page.evaluate(createRequire(import.meta.url)('axe-core').source);
  return (await page.evaluate(() => globalThis.axe.run())).violations.map(({ id }) => id);
}

async function incidentStack() {
  const folder = await own(tempFolder());
  const gitea = await own(startGitea(INSTALLED, folder.path, await freePorts()));
  await fillGitea(gitea);
  const secrets = {};
  async function config({ gateway }) {
    Object.assign(secrets, await registerGateway(gitea, gateway));
    for (const [name, value] of Object.entries(secrets)) vi.stubEnv(name, value);
    const { tickets } = (await importConfig(packagePath('examples/incident/notes-mcp.config.ts'))).services;
    return { services: { tickets: { ...tickets, spec: packagePath('examples/incident/gitea.yaml') } } };
  }
  const stack = await ownStack({ config });
  // Gitea makes the secret only once it knows the gateway's address.
  const ssm = await own(startKms(0, stack.data, secrets));
  stack.handlers.signIn = stack.newSignIn({ AWS_ENDPOINT_URL_SSM: ssm.url });
  return { gitea, stack };
}

test("in the incident's real Gitea, two people file under their own names, and read only their own drafts", async () => {
  const { gitea, stack } = await incidentStack();
  const call = async (as, name, args) => (await stack.call(name, args, { service: 'tickets', as })).value;
  const draft = (as, owner) => call(as, 'read_elsewhere', { owner, repo: 'drafts', index: 1 });
  const pages = {};
  for (const person of ['oncall-dev', 'platform-dev']) {
    const ticket = { title: `Filed by ${person}`, body: 'The disk is full.' };
    await decideAt((await call(person, 'file', ticket)).url, { account: person });
    pages[person] = await openAs(person, (await call(person, 'file', ticket)).url);
    await press(pages[person], 'Connect').click();
    await agreeAtGitea(pages[person], person);
    const { number } = await call(person, 'file', ticket);
    expect(await gitea.api(`/repos/acme/ops/issues/${number}`)).toMatchObject({ ...ticket, user: { login: person } });
    expect((await draft(person, person)).title).toContain(person);
  }
  expect((await draft('oncall-dev', 'platform-dev')).error).toMatch(/HTTP 404/);
  expect((await draft('platform-dev', 'oncall-dev')).error).toMatch(/HTTP 404/);

  const page = pages['platform-dev'];
  await page.goto(new URL('/user/settings/applications', gitea.url).href);
  await page.getByRole('button', { name: 'Revoke' }).click();
  await Promise.all([page.waitForResponse(/revoke/), page.locator('.modal.active .ok.button').click()]);
  expect((await draft('platform-dev', 'platform-dev')).error).toBe('account not connected');

  // Gitea's tokens last an hour, so this call has to refresh.
  skipSeconds(3600);
  const token = await localToken(stack.data, stack.environment, 'oncall-dev');
  const found = await stack.call('read', { index: 1 }, { service: 'tickets', token });
  expect(found.value.number).toBe(1);
}, 240_000);

test('connecting and the account page bear double clicks, Back and reload, and fit a phone', async () => {
  const phone = { viewport: { width: 360, height: 740 } };
  const page = await openAs('platform-dev', (await mocked.ask()).url, phone);
  await heading(page, 'Connect your account for tickets?');
  await chromium.screenshot(page, 'connect');
  expect(await violations(page)).toEqual([]);
  await press(page, 'Connect').dblclick();
  await heading(page, 'Your account for tickets is connected');
  for (const move of ['reload', 'goBack']) {
    await page[move]();
    await heading(page, 'Your account for tickets is connected');
  }
  expect((await mocked.ask()).user).toBe('kim');

  const name = '<img src=x> & co';
  const assistant = await newAssistant(mocked, { client_name: name });
  const tokens = await assistant.signIn({}, { account: 'platform-dev' });
  await page.getByRole('link', { name: 'Your accounts and assistants' }).click();
  await heading(page, 'Your accounts and assistants');
  await chromium.screenshot(page, 'account');
  expect(await violations(page)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  await press(page, 'Disconnect tickets').dblclick();
  await heading(page, 'tickets is disconnected');
  await page.reload();
  await heading(page, 'tickets is disconnected');
  expect((await mocked.ask()).error).toBe('account not connected');
  await page.getByRole('link', { name: /^Back to/ }).click();
  await press(page, `Sign out ${name}`).dblclick();
  await heading(page, 'The assistant is signed out');
  expect((await assistant.refresh(tokens)).error).toBe('invalid_grant');
  for (const tool of ['disconnect', 'sign-out']) expect(await mocked.audit({ tool })).toHaveLength(1);
});
