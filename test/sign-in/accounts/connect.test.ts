import { describe, expect, test } from 'vitest';
import { restoreAccess, revokeAccess } from '../../../cli/operate/callers.ts';
import { ALL_SERVICES } from '../../../lib/core/service.ts';
import { allItems } from '../../../lib/platform/aws/table.ts';
import { listConnections } from '../../../lib/stores/connections.ts';
import { decideAt } from '../../approval/approver.ts';
import { rpc } from '../../support/events.ts';
import { THEIR_CLIENT } from '../../support/third-party.ts';
import { newAssistant, skipSeconds } from '../assistant.ts';
import { personalStack } from './stack.ts';

const stack = personalStack();
const NOT_CONNECTED = { error: 'account not connected', url: expect.stringContaining('/oauth/connect/') };
const accountPage = (account) => stack.browser(account).open(new URL('/oauth/account', stack.url));
const refreshes = () => stack.party.received('/token').filter(({ form }) => form.grant_type === 'refresh_token');
const lastAction = async (tool) => (await stack.audit({ tool }))[0];

describe('connecting', () => {
  test.each(['tickets', 'described'])('turns the refusal of %s into a call as that person', async (service) => {
    expect((await stack.send(rpc('tools/list'), { service })).json.result.tools[0].name).toBe('me');
    const refusal = await stack.ask('me', { service });
    expect(refusal).toMatchObject(NOT_CONNECTED);
    expect((await stack.browser().connect(refusal.url)).title).toBe(`Your account for ${service} is connected`);
    expect(stack.party.received('/authorize')[0].form).toMatchObject({ audience: 'api', scope: 'issues' });
    expect((await stack.ask('me', { service })).user).toBe('kim');
    expect(await lastAction('connect')).toMatchObject({ principal: 'person:platform-dev', arguments: { service } });
    expect(await listConnections(stack.tables.callers)).toMatchObject([{ principal: 'person:platform-dev', service }]);
  });

  test("comes before a tool's code, and costs neither its approval nor its rate", async () => {
    await decideAt((await stack.ask('guarded')).url, { account: 'platform-dev' });
    expect(await stack.ask('guarded')).toMatchObject(NOT_CONNECTED);
    await stack.connect();
    expect(await stack.ask('guarded')).toBe('ran');
  });

  test('takes tokens that come as a form', async () => {
    stack.party.grants.push({ user: 'octo', access: 'from-a-form', issued: [] });
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const answer = { status: 200, headers, body: 'access_token=from-a-form&scope=&token_type=bearer' };
    stack.party.state.instead = (path) => (path === '/token' ? answer : undefined);
    await stack.connect();
    expect((await stack.ask()).user).toBe('octo');
  });

  test('works at /mcp too', async () => {
    const ask = () => stack.ask('tickets_me', { service: ALL_SERVICES });
    await stack.browser().connect((await ask()).url);
    expect((await ask()).user).toBe('kim');
  });

  test('gives each person their own account, and no token reaches a reply, log, record or table', async () => {
    await stack.connect();
    expect(await stack.ask('me', { as: 'oncall-dev' })).toMatchObject(NOT_CONNECTED);
    stack.party.state.user = 'lee';
    await stack.connect('tickets', 'oncall-dev');
    const replies = [await stack.ask(), await stack.ask('me', { as: 'oncall-dev' })];
    expect(replies.map(({ user }) => user)).toEqual(['kim', 'lee']);

    let seen = JSON.stringify([replies, stack.logs, await stack.audit(), stack.build]);
    for (const table of [stack.signInTable, stack.tables.callers]) {
      for await (const item of allItems(table, 'Scan', {}))
        seen += JSON.stringify(item) + atob(item.encrypted?.B ?? '');
    }
    for (const secret of [THEIR_CLIENT.secret, ...stack.party.grants.flatMap(({ issued }) => issued)])
      expect(seen).not.toContain(secret);
  });

  test("by another's link, or by another's visit to the third party, connects nobody", async () => {
    const other = stack.browser('oncall-dev');
    expect((await other.open((await stack.ask()).url)).title).toBe('This link is for someone else');
    const { url: theirs } = await stack.connect('tickets', 'platform-dev', (url) => url.pathname === '/authorize');
    const ended = await other.open(theirs);
    expect(ended).toMatchObject({ status: 403, title: 'Your account was not connected' });
    expect((await stack.browser().open(ended.url)).status).toBe(403);
    expect(stack.party.received('/token')).toEqual([]);
    for (const as of ['platform-dev', 'oncall-dev']) expect(await stack.ask('me', { as })).toMatchObject(NOT_CONNECTED);
  });

  test('redeems its code once, however often the way back is opened', async () => {
    const { url } = await stack.connect(
      'tickets',
      undefined,
      ({ pathname }) => pathname === '/oauth/connected/tickets',
    );
    const pages = await Promise.all([1, 2, 3].map(() => stack.browser().open(url)));
    expect(pages.map(({ title }) => title)).toEqual(Array(3).fill('Your account for tickets is connected'));
    expect(stack.party.received('/token')).toHaveLength(1);
  });

  test('that is denied there shows their words as text, and can be tried again', async () => {
    const { url } = await stack.connect(
      'tickets',
      undefined,
      ({ pathname }) => pathname === '/oauth/connected/tickets',
    );
    url.search = `state=${url.searchParams.get('state')}&error=access_denied&error_description=<b>no`;
    expect((await stack.browser().open(url)).text).toMatch(/access_denied: &#60;b&#62;no.*Try again/s);
  });

  test('is refused to a person whom the service does not allow, and a service account is told why', async () => {
    const page = await stack.browser('oncall-dev').open(new URL('/oauth/connect/described', stack.url));
    expect(page).toMatchObject({ status: 403, title: 'You may not use described' });
    expect(await stack.ask('me', { as: 'nightly-job' })).toEqual({
      error: "tickets acts with each person's own account, and a service account has none",
      hint: expect.stringContaining('a person must make this call'),
    });
  });
});

test("an assistant's own token gets it no token of the third party's", async () => {
  await stack.connect();
  const token = await stack.token('platform-dev');
  const body = JSON.stringify({ service: 'tickets', token, assertion: token });
  const reply = await fetch(new URL('/oauth/account-token', stack.url), { method: 'POST', body });
  expect([reply.status, (await reply.json()).token]).toEqual([403, undefined]);
});

describe('a token', () => {
  test('that has expired is refreshed once for twenty calls at once, and again later', async () => {
    stack.party.state.seconds = 60;
    await stack.connect();
    for (const count of [1, 2]) {
      skipSeconds(61);
      const replies = await Promise.all(Array.from({ length: count === 1 ? 20 : 1 }, () => stack.ask('file')));
      expect(new Set(replies.map(({ user }) => user))).toEqual(new Set(['kim']));
      expect(refreshes()).toHaveLength(count);
    }
    expect(stack.party.received('/api/new')).toHaveLength(21);
  });

  test('that is refused early is replaced: a read goes on, and a write is not sent twice', async () => {
    await stack.connect();
    stack.party.grants.at(-1).access = 'another';
    expect((await stack.ask()).user).toBe('kim');
    stack.party.grants.at(-1).access = 'another';
    expect((await stack.ask('file')).hint).toMatch(/^Retry once/);
    expect(stack.party.received('/api/new')).toHaveLength(1);
    expect((await stack.ask('file')).user).toBe('kim');
  });

  test.each([
    ['OAuth', 400, 'invalid_grant'],
    ['GitHub', 200, 'bad_refresh_token'],
    ['Atlassian', 403, 'invalid_grant'],
    ['Gitea', 400, 'unauthorized_client'],
  ])("whose grant has ended, in %s's words, asks to connect again", async (_, status, error) => {
    await stack.connect();
    stack.party.grants.at(-1).ended = true;
    stack.party.state.instead = (path) => (path === '/token' ? { status, body: { error } } : undefined);
    expect(await stack.ask('file')).toMatchObject(NOT_CONNECTED);
    expect((await lastAction('disconnect')).arguments.cause).toBe('ended by the third party');
    expect(await listConnections(stack.tables.callers)).toEqual([]);
  });

  test('with no end and no refresh token serves until it is refused', async () => {
    Object.assign(stack.party.state, { seconds: undefined, refreshes: false });
    await stack.connect();
    expect((await stack.ask()).user).toBe('kim');
    stack.party.grants.at(-1).ended = true;
    expect(await stack.ask()).toMatchObject(NOT_CONNECTED);
  });

  test.each([
    [503, { error: 'invalid_grant' }],
    [429, ''],
    [400, '<html>A proxy</html>'],
    [401, { error: 'unauthorized_client' }],
    [200, { error: 'incorrect_client_credentials' }],
  ])('outlasts a token endpoint that answers %i %j', async (status, body) => {
    stack.party.state.seconds = 60;
    await stack.connect();
    stack.party.state.instead = (path) => (path === '/token' ? { status, body } : undefined);
    skipSeconds(61);
    expect((await stack.ask('file')).hint).toMatch(/^Your account stays connected/);
    stack.party.state.instead = undefined;
    expect((await stack.ask()).user).toBe('kim');
  });
});

describe('ending', () => {
  test('an account on the account page holds at once, and revokes it there', async () => {
    await stack.connect();
    const page = await accountPage();
    expect((await stack.browser().press(page, 'disconnect')).text).toContain('has taken its tokens back');
    expect(stack.party.grants.at(-1).ended).toBe(true);
    expect(await stack.ask()).toMatchObject(NOT_CONNECTED);
    expect((await lastAction('disconnect')).arguments).toEqual({
      service: 'tickets',
      cause: 'by its owner',
      revokedThere: true,
    });

    await stack.connect();
    await stack.browser().press(page, 'disconnect');
    expect((await stack.ask()).user).toBe('kim');
  });

  test('an assistant there ends its sign-in and its use of the accounts, and only its owner sees it', async () => {
    await stack.connect();
    const assistant = await newAssistant(stack, { client_name: 'Night owl' });
    const tokens = await assistant.signIn(
      { resource: new URL('/tickets/mcp', stack.url) },
      { account: 'platform-dev' },
    );
    expect((await stack.ask('me', { token: tokens.access_token })).user).toBe('kim');
    expect((await accountPage('oncall-dev')).text).not.toContain('Night owl');
    const page = await accountPage();
    expect(page.text).toMatch(/Night owl.*href="\/oauth\/approvals"/s);
    await stack.browser().press(page, 'sign-out');
    expect((await stack.ask('me', { token: tokens.access_token })).error).toMatch(/sign-in has ended/);
    expect((await assistant.refresh(tokens)).error).toBe('invalid_grant');
  });

  test("a person's access ends their grants here and there, and restoring it brings none back", async () => {
    await stack.connect();
    const sweep = { method: 'POST', body: '{"principal":"person:platform-dev"}' };
    await fetch(new URL('/oauth/sweep', stack.url), sweep);
    expect((await stack.ask()).user).toBe('kim');

    await revokeAccess(stack.target, 'person:platform-dev');
    expect(stack.party.grants.at(-1).ended).toBe(true);
    await restoreAccess(stack.target, 'person:platform-dev');
    expect(await stack.ask()).toMatchObject(NOT_CONNECTED);
    expect(await listConnections(stack.tables.callers)).toEqual([]);
  });
});
