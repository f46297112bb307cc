import { decodeJwt } from 'jose';
import { describe, expect, onTestFinished, test } from 'vitest';
import { allItems } from '../../../lib/platform/aws/table.ts';
import { restoreCaller, revokeCaller } from '../../../lib/stores/callers.ts';
import { startTableProxy } from '../../support/table-proxy.ts';
import { own } from '../../support/use.ts';
import { newAssistant, postForm, skipSeconds } from '../assistant.ts';
import { stackBehind } from '../stack.ts';

const stack = stackBehind('oidc');
const ENDED = { status: 400, error: 'invalid_grant' };
const WORKS = { status: 200, access_token: expect.any(String) };
const refusal = (status, error) => ({ status, body: { error } });

async function signedIn() {
  const assistant = await newAssistant(stack);
  return { assistant, tokens: await assistant.signIn() };
}

function lastFor(NOTES_SIGN_IN_DAYS) {
  const usual = stack.handlers.signIn;
  stack.handlers.signIn = stack.newSignIn({ NOTES_SIGN_IN_DAYS });
  onTestFinished(() => void Object.assign(stack.handlers, { signIn: usual }));
}

async function watchedInstance() {
  let tried;
  const hasTriedLock = new Promise((resolve) => {
    tried = resolve;
  });
  const watch = ({ input }) => void (input.ConditionExpression?.includes('lockedUntil') && tried());
  const proxy = await own(startTableProxy(stack.parts.dynamodb.url, watch));
  return { hasTriedLock, handler: stack.newSignIn({ AWS_ENDPOINT_URL_DYNAMODB: proxy.url }) };
}

describe('a code', () => {
  test('needs its verifier, its client, its redirect and its service', async () => {
    const assistant = await newAssistant(stack);
    const back = await assistant.authorize();
    expect(await assistant.redeem(back, { code_verifier: 'x'.repeat(43) })).toMatchObject(ENDED);
    expect(await assistant.redeem(back, { client_id: (await newAssistant(stack)).id })).toMatchObject(ENDED);
    expect(await assistant.redeem(back, { redirect_uri: 'http://localhost:1/callback' })).toMatchObject(ENDED);
    const resource = stack.url.replace('/notes/', '/tickets/');
    expect(await assistant.redeem(back, { resource })).toMatchObject({ error: 'invalid_target' });
  });

  test('works once, and a second use ends what the first gave', async () => {
    const assistant = await newAssistant(stack);
    const back = await assistant.authorize();
    const tokens = await assistant.redeem(back);
    expect(await assistant.redeem(back)).toMatchObject(ENDED);
    expect(await assistant.refresh(tokens)).toMatchObject(ENDED);
  });

  test('sent three times at once ends the sign-in, whichever wins', async () => {
    const assistant = await newAssistant(stack);
    const back = await assistant.authorize();
    const answers = await Promise.all([1, 2, 3].map(() => assistant.redeem(back)));
    const winners = answers.filter(({ status }) => status === 200);
    expect(winners.length).toBeLessThan(2);
    expect(await assistant.refresh(winners[0] ?? { refresh_token: 'none' })).toMatchObject(ENDED);
  });
});

describe('a refresh', () => {
  test('sent twice at once gives both working tokens, though the provider rotates its own', async () => {
    const { assistant, tokens } = await signedIn();
    const both = await Promise.all([assistant.refresh(tokens), assistant.refresh(tokens)]);
    expect(new Set([tokens, ...both].map(({ refresh_token }) => refresh_token)).size).toBe(3);
    skipSeconds(600);
    for (const renewed of both) expect(await assistant.refresh(renewed)).toMatchObject(WORKS);
  });

  test("sent to six instances at once works on each, and they share a slow provider's one answer", async () => {
    const { assistant, tokens } = await signedIn();
    const instances = await Promise.all(Array.from({ length: 6 }, watchedInstance));
    stack.provider.held = Promise.all(instances.map(({ hasTriedLock }) => hasTriedLock));
    stack.handlers.signIn = (...call) => instances.pop().handler(...call);
    const answers = await Promise.all(Array.from({ length: 6 }, () => assistant.refresh(tokens)));
    stack.handlers.signIn = stack.newSignIn();
    expect(answers).toMatchObject(Array(6).fill(WORKS));
    expect(stack.provider.issued.slice(1)).toHaveLength(1);
  });

  test('may be repeated within a minute of the first, and a later repeat ends the grant', async () => {
    const { assistant, tokens } = await signedIn();
    const renewed = await assistant.refresh(tokens);
    skipSeconds(45);
    expect(await assistant.refresh(tokens)).toMatchObject(WORKS);
    skipSeconds(20);
    expect(await assistant.refresh(tokens)).toMatchObject(ENDED);
    expect(await assistant.refresh(renewed)).toMatchObject(ENDED);
  });

  test('cannot change the client or the service', async () => {
    const { assistant, tokens } = await signedIn();
    expect(await (await newAssistant(stack)).refresh(tokens)).toMatchObject(ENDED);
    const resource = stack.url.replace('/notes/', '/tickets/');
    expect(await assistant.refresh(tokens, { resource })).toMatchObject({ error: 'invalid_target' });
  });

  test('takes away a group that the person has left', async () => {
    const { assistant, tokens } = await signedIn();
    stack.provider.person.groups = [];
    expect(decodeJwt((await assistant.refresh(tokens)).access_token).groups).toEqual([]);
  });

  test('takes away the last group at once, where only userinfo tells groups and no ID token comes', async () => {
    const userinfo = (claims) => ({ status: 200, body: { sub: stack.provider.person.id, ...claims } });
    Object.assign(stack.provider, { idClaims: { groups: undefined }, userinfo: userinfo({ groups: ['oncall'] }) });
    const { assistant, tokens } = await signedIn();
    Object.assign(stack.provider, { edit: { id_token: undefined }, userinfo: userinfo({}) });
    const groups = [tokens, await assistant.refresh(tokens)].map(({ access_token }) => decodeJwt(access_token).groups);
    expect(groups).toEqual([['oncall'], []]);
  });

  test.each([
    ['denies access', (provider) => Object.assign(provider, { fault: refusal(403, 'access_denied') })],
    ['has disabled the person', (provider) => Object.assign(provider.person, { disabled: true })],
    ['refuses without a reason', (provider) => Object.assign(provider, { fault: { status: 400 } })],
    ['names someone else', (provider) => Object.assign(provider, { idClaims: { sub: 'other' } })],
  ])('ends the grant for good when the provider %s', async (_, change) => {
    const { assistant, tokens } = await signedIn();
    change(stack.provider);
    expect(await assistant.refresh(tokens)).toMatchObject(ENDED);
    stack.provider.person.disabled = false;
    stack.provider.reset();
    expect(await assistant.refresh(tokens)).toMatchObject(ENDED);
  });

  test.each([
    ['is down', { fault: { status: 502, body: '<html>' } }],
    ['limits requests', { fault: { status: 429, body: { error: 'slow_down' } } }],
    ['refuses our secret', { fault: { status: 400, body: { error: 'invalid_client' } } }],
    ['says that we are denied', { fault: refusal(401, 'access_denied') }],
    [
      'is behind a proxy that refuses',
      { fault: { status: 400, headers: { 'content-type': 'text/html' }, body: '<p>' } },
    ],
    ['fails after it has rotated its token', { idClaims: { groups: undefined }, userinfo: { status: 500 } }],
  ])('gets 503 while the provider %s, and works afterwards', async (_, fault) => {
    const { assistant, tokens } = await signedIn();
    Object.assign(stack.provider, fault);
    const refused = await assistant.refresh(tokens);
    expect(refused).toMatchObject({ status: 503, error: 'temporarily_unavailable' });
    expect(refused.headers.get('retry-after')).toBe('5');
    stack.provider.reset();
    skipSeconds(300);
    expect(await assistant.refresh(tokens)).toMatchObject(WORKS);
  });

  test('that KMS could not sign leaves its token good for later', async () => {
    const { assistant, tokens } = await signedIn();
    await stack.parts.kms.stop();
    expect((await assistant.refresh(tokens).finally(stack.parts.kms.resume)).status).toBe(503);
    skipSeconds(300);
    expect(await assistant.refresh(tokens)).toMatchObject(WORKS);
  });

  test.each(['refresh_token', 'id_token'])(
    'trusts the groups for an hour if the provider gives no new %s',
    async (missing) => {
      if (missing === 'refresh_token') stack.provider.edit = { refresh_token: undefined };
      const { assistant, tokens } = await signedIn();
      stack.provider.edit = { [missing]: undefined };
      skipSeconds(3500);
      const renewed = await assistant.refresh(tokens);
      expect(decodeJwt(renewed.access_token).groups).toEqual(['oncall']);
      skipSeconds(200);
      expect(await assistant.refresh(renewed)).toMatchObject(ENDED);
    },
  );

  test.each([30, 90, 2])('stops %i days after the sign-in, as NOTES_SIGN_IN_DAYS says', async (days) => {
    if (days !== 30) lastFor(days);
    const { assistant, tokens } = await signedIn();
    skipSeconds((days - 1) * 86_400);
    const renewed = await assistant.refresh(tokens);
    expect(renewed).toMatchObject(WORKS);
    skipSeconds(86_401);
    expect(await assistant.refresh(renewed)).toMatchObject(ENDED);
  });

  test('stops sooner once NOTES_SIGN_IN_DAYS is lowered', async () => {
    const { assistant, tokens } = await signedIn();
    lastFor(1);
    skipSeconds(86_401);
    expect(await assistant.refresh(tokens)).toMatchObject(ENDED);
  });
});

test('revoking a principal ends its grants, and restoring it brings none back', async () => {
  const id = `person:${stack.provider.person.id}`;
  const [first, second] = [await signedIn(), await signedIn()];
  await revokeCaller(stack.tables.callers, id);
  expect(await first.assistant.refresh(first.tokens)).toMatchObject(ENDED);
  await restoreCaller(stack.tables.callers, id);
  expect(await second.assistant.refresh(second.tokens)).toMatchObject(ENDED);
  expect(await second.assistant.refresh(await second.assistant.signIn())).toMatchObject(WORKS);
});

test('an assistant that signs out ends its grant', async () => {
  const { assistant, tokens } = await signedIn();
  const form = { client_id: assistant.id, token: tokens.refresh_token };
  expect(await postForm(stack, '/oauth/revoke', form)).toMatchObject({ status: 200 });
  expect(await assistant.refresh(tokens)).toMatchObject(ENDED);
});

test("no token can be read in the table or the log, and the provider's never reach the assistant", async () => {
  const assistant = await newAssistant(stack);
  const back = await assistant.authorize({ scope: 'openid' });
  const tokens = await assistant.redeem(back);
  const renewed = await assistant.refresh(tokens);
  const theirs = stack.provider.issued.flatMap((issued) => [
    issued.access_token,
    issued.refresh_token,
    issued.id_token,
  ]);
  const ours = [back.url.searchParams.get('code'), tokens.refresh_token, renewed.refresh_token, renewed.access_token];

  let kept = JSON.stringify(stack.logs);
  for await (const item of allItems(stack.signInTable, 'Scan', {})) {
    kept += JSON.stringify(item) + Buffer.from(item.encrypted?.B ?? '', 'base64');
  }
  expect(kept).toContain('RefreshToken#');
  expect([...ours, ...theirs].filter((secret) => kept.includes(secret))).toEqual([]);
  const given = JSON.stringify([tokens, renewed, decodeJwt(renewed.access_token), decodeJwt(renewed.id_token)]);
  expect(theirs.filter((secret) => given.includes(secret))).toEqual([]);
});
