import { expect, test } from 'vitest';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { startMockIssuer } from '../../support/mock-issuer.ts';
import { own } from '../../support/use.ts';
import { startWithCommand } from '../../support/with-command.ts';

/** Runs `check`, and gives each step's status and detail by its name. */
async function check(stack, ...args) {
  const { code, stdout } = await stack.cli('check', ...args, '--json');
  return {
    code,
    ...Object.fromEntries(JSON.parse(stdout).steps.map(({ step, status, detail }) => [step, `${status}: ${detail}`])),
  };
}

/** Puts a fault between the client and the gateway. */
function inFront(stack, change) {
  const real = stack.handlers.gateway;
  stack.handlers.gateway = (event, context) => change(event, (changed = event) => real(changed, context));
}

async function renamed(_, next) {
  const {
    headers: { 'www-authenticate': challenge, ...headers },
    ...result
  } = await next();
  return { ...result, headers: { ...headers, ...(challenge && { 'x-amzn-remapped-www-authenticate': challenge }) } };
}

const NOT_FOUND = { statusCode: 404, headers: {}, body: '{"message":"Not Found"}' };
const like = (pattern) => expect.stringMatching(pattern);

test('it signs in as nightly-job, prints a line a step, and passes', async () => {
  const stack = await own(startWithCommand());
  const { code, stdout } = await stack.cli('check');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^(?:ok .+\n){11}e2e: passed\n$/);
  expect((await stack.audit())[0]).toMatchObject({ principal: 'service:nightly-job', outcome: 'refused' });
});

test.each([
  ['notes in another script', { notes: [{ id: 'a', owner: 'oncall', title: '障害対応', body: '再起動する' }] }, /^ok/],
  ['a title of stop words', { notes: [{ id: 'a', owner: 'oncall', title: 'About', body: 'Restart it' }] }, /^ok/],
  [
    'no notes that the job may read',
    { notes: [{ id: 'a', owner: 'platform', title: 'Keys', body: 'Rotate' }] },
    /^warn/,
  ],
  ['none published', { settings: { NOTES_SAMPLES: 'false' } }, /^warn: no notes are published/],
  ['an API', { sampleApi: true }, /^ok/],
])('it passes with %s', async (_, options, search) => {
  expect(await check(await own(startWithCommand(options)))).toMatchObject({
    code: 0,
    search: like(search),
    'raw query': like(/^ok/),
  });
});

test('a renamed challenge is a warning while discovery works, and a fault once it does not', async () => {
  const stack = await own(startWithCommand());
  inFront(stack, renamed);
  expect(await check(stack)).toMatchObject({ code: 0, challenge: like(/^warn: .*renamed to x-amzn.*claude\.ai/) });
  inFront(stack, (event, next) => (event.rawPath.startsWith('/.well-known') ? NOT_FOUND : next()));
  expect(await check(stack)).toMatchObject({ code: 1, challenge: like(/^fail: .*renamed.*Route \/\.well-known/) });
});

test('a stage prefix is named, with its remedy', async () => {
  const stack = await own(startWithCommand());
  const prefixed = stack.url.replace('/notes', '/dev/notes');
  const fault = like(/^fail: .*stage prefix \/dev.*\$default/);
  expect(await check(stack, prefixed)).toMatchObject({ code: 1, 'no token': fault });
  inFront(stack, (event, next) =>
    event.rawPath.startsWith('/dev/') ? next({ ...event, rawPath: event.rawPath.slice(4) }) : NOT_FOUND,
  );
  expect(await check(stack, prefixed)).toMatchObject({ code: 1, challenge: fault });
});

test('a wrong audience is a fault, and an issuer without PKCE a warning', async () => {
  const issuer = await own(startMockIssuer());
  const stack = await own(startWithCommand({ settings: { NOTES_ISSUER: issuer.url } }));
  const token = (aud) => issuer.sign({ sub: 'u1', client_id: 'app', aud, scope: 'notes:read', groups: ['oncall'] });
  expect(await check(stack, '--client-id', 'app', '--token', await token(stack.url))).toMatchObject({
    code: 0,
    issuer: like(/^warn: .*PKCE.*claude\.ai/),
  });
  expect(await check(stack, '--token', await token('api://other'))).toMatchObject({
    code: 1,
    'sign-in': like(/^fail: wrong audience: the token is for api:\/\/other.*NOTES_AUDIENCE/),
  });
});

test('a private URL that answers is a fault, even if our own code then refuses', async () => {
  const stack = await own(startWithCommand());
  const exposed = await own(
    serve(0, () => ({ status: 401, body: { jsonrpc: '2.0', error: { message: 'sign-in is required' } } })),
  );
  expect(await check(stack, '--private-url', exposed.url)).toMatchObject({
    code: 1,
    'private URL': like(/^fail: .*AWS_IAM/),
  });
});

test('a raw query that gets through is a fault', async () => {
  const stack = await own(startWithCommand());
  inFront(stack, (event, next) => next({ ...event, body: event.body.replace('title:* OR body:*', 'deploy') }));
  expect(await check(stack)).toMatchObject({ code: 1, 'raw query': like(/^fail/) });
});

test('a gateway that is down is a fault, in one line on standard error', async () => {
  const stack = await own(startWithCommand());
  await stack.parts.gateway.stop();
  expect(await stack.cli('check')).toMatchObject({
    code: 1,
    stdout: like(/e2e: failed\n$/),
    stderr: like(/^notes-mcp: .*did not answer.*\n$/),
  });
});
