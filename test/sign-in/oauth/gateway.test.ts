import { decodeJwt } from 'jose';
import { describe, expect, test } from 'vitest';
import { ACCESS_TOKEN_TYPE, EXCHANGE_GRANT } from '../../../lib/identity/credentials/exchange.ts';
import { revokeCaller } from '../../../lib/stores/callers.ts';
import { rpc, toolCall } from '../../support/events.ts';
import { newKey, signWith } from '../../support/mock-issuer.ts';
import { newAssistant, postForm, skipSeconds } from '../assistant.ts';
import { stackBehind } from '../stack.ts';

const stack = stackBehind('oidc', (urls) => ({ NOTES_API_URL: urls.sampleApi, NOTES_API_CREDENTIAL: 'exchange' }));
const statusOf = async (token, options) => (await stack.send(rpc('tools/list'), { token, ...options })).status;
const signIn = async (changes) => (await newAssistant(stack)).signIn(changes);

describe('the gateway', () => {
  test('takes our token at the one service that it was asked for, for ten minutes', async () => {
    stack.provider.person.groups = ['platform'];
    const { access_token: token } = await signIn({ resource: stack.url.replace('/notes/', '/tickets/') });
    expect((await stack.send(toolCall('comment', {}), { token, service: 'tickets' })).text).toContain('added');
    expect(await statusOf(token)).toBe(401);
    expect(await statusOf((await signIn()).access_token, { service: 'tickets' })).toBe(401);
    skipSeconds(601);
    expect(await statusOf(token, { service: 'tickets' })).toBe(401);
  });

  test("still takes the provider's own token", async () => {
    const claims = { aud: stack.url, sub: 'a', client_id: 'b', scope: 'notes:read' };
    expect(await statusOf(await stack.provider.sign(claims))).toBe(200);
  });

  test("refuses our ID token, and our claims under anyone else's key", async () => {
    const { access_token, id_token } = await signIn({ scope: 'openid' });
    const claims = decodeJwt(access_token);
    const others = [await stack.provider.sign(claims), await signWith(await newKey('RS256'), claims.iss, claims)];
    for (const token of [id_token, ...others]) expect(await statusOf(token)).toBe(401);
  });

  test('names the groups that were read from a list with commas', async () => {
    stack.provider.person.groups = 'sales,support';
    const { access_token: token } = await signIn();
    expect((await stack.send(toolCall('list_notes_tool', {}), { token })).text).toContain('the groups sales, support');
  });
});

describe('an exchange', () => {
  const exchange = (subject_token, changes) =>
    postForm(stack, '/oauth/token', {
      grant_type: EXCHANGE_GRANT,
      subject_token,
      subject_token_type: ACCESS_TOKEN_TYPE,
      audience: 'rota',
      client_id: 'notes-mcp-server',
      client_secret: 'secret',
      ...changes,
    });
  const answerWith = (token) => {
    stack.provider.onOtherGrant = (form) => ({
      status: 200,
      body: { access_token: token(form), token_type: 'Bearer' },
    });
  };

  test("goes to the provider with the provider's own token, renewed if it has expired", async () => {
    answerWith(() => 'for-rota');
    const { access_token } = await signIn();
    skipSeconds(400);
    expect(await exchange(access_token, { client_assertion: 'of another client' })).toMatchObject({
      status: 200,
      access_token: 'for-rota',
    });
    const { requests, issued } = stack.provider;
    expect(issued).toHaveLength(2);
    const sent = { subject_token: issued[1].access_token, audience: 'rota', client_secret: 'secret' };
    expect(Object.fromEntries(requests.at(-1).form)).toMatchObject(sent);
    expect(requests.at(-1).form.has('client_assertion')).toBe(false);
  });

  test('gives nothing to an assistant, or for a token that is not a live one of ours', async () => {
    answerWith(() => 'for-rota');
    const { access_token, id_token } = await signIn({ scope: 'openid' });
    expect(await exchange(access_token, { client_id: 'shared-id' })).toMatchObject({ error: 'invalid_client' });
    expect(await exchange(access_token, { client_secret: '' })).toMatchObject({ error: 'invalid_client' });
    expect(await exchange(id_token)).toMatchObject({ error: 'invalid_request' });
    await revokeCaller(stack.tables.callers, `person:${stack.provider.person.id}`);
    expect(await exchange(access_token)).toMatchObject({ error: 'invalid_request' });
  });

  test("does not pass on the provider's token if the provider echoes it", async () => {
    answerWith((form) => form.get('subject_token'));
    const answer = await exchange((await signIn()).access_token);
    expect(answer.status).toBe(400);
    expect(JSON.stringify(answer)).not.toContain(stack.provider.issued[0].access_token);
  });
});

describe.each(['DYNAMODB', 'KMS'])('while %s is down', (service) => {
  test('a refresh gets 503, and afterwards works on a new instance', async () => {
    const assistant = await newAssistant(stack);
    const tokens = await assistant.signIn();
    stack.handlers.signIn = stack.newSignIn({ [`AWS_ENDPOINT_URL_${service}`]: stack.provider.url });
    const during = await assistant.refresh(tokens);
    const page = await assistant.authorize();
    stack.handlers.signIn = stack.newSignIn();
    expect(during).toMatchObject({ status: 503, error: 'temporarily_unavailable' });
    expect(page).toMatchObject({ status: 503, text: expect.stringContaining('Sign-in is not available') });
    expect(await statusOf((await assistant.refresh(tokens)).access_token)).toBe(200);
  });
});
