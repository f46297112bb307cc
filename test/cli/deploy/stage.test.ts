import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { startMockIssuer } from '../../support/mock-issuer.ts';
import { jsonLines, NOTES_MCP, run, startConsoleCommand, tempFolder } from '../../support/processes.ts';
import { own, shared } from '../../support/use.ts';
import { boot } from './boot.ts';
import { OPERATOR, startControlPlane } from './control-plane.ts';

const stage = shared(async () => boot(inject('packaged').sandbox, await startMockIssuer()));

const aws = shared(() => startControlPlane('notes-mcp-sandbox', stage));

const endpoints = () => ({ AWS_ENDPOINT_URL: aws.url, AWS_ENDPOINT_URL_DYNAMODB: stage.dynamodb.url });

function cli(args, env = {}) {
  return run([...NOTES_MCP, ...args, ...(args.includes('--stage') ? [] : ['--stage', 'sandbox'])], {
    env: { ...endpoints(), ...env },
  });
}

const NO_KEYS = { AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' };

test('on a fresh sandbox, check gets a token of the service client and passes; the other subcommands find it too', async () => {
  stage.issuer.onToken = async (form) => {
    if (form.get('client_secret') !== 'of-the-service-client')
      return { status: 400, body: { error: 'invalid_client' } };
    const client_id = form.get('client_id');
    const access_token = await stage.issuer.sign({
      sub: client_id,
      client_id,
      token_use: 'access',
      scope: form.get('scope'),
    });
    return { status: 200, body: { access_token, token_type: 'Bearer' } };
  };
  expect(await cli(['check'])).toMatchObject({
    code: 0,
    stderr: '',
    stdout: expect.stringMatching(/finds n1[\s\S]*e2e: passed/),
  });

  const { path } = await own(tempFolder());
  mkdirSync(join(path, 'oncall'));
  writeFileSync(join(path, 'oncall/a.md'), '# Failover\n\nPromote the replica.\n');
  expect((await cli(['import', path])).stdout).toContain('Published 1 note');
  expect((await cli(['principals', 'revoke', 'service:ServiceClient'])).code).toBe(0);
  expect(await cli(['check'])).toMatchObject({ code: 1, stderr: expect.stringContaining('revoked') });

  const { link } = await own(startConsoleCommand(['--stage', 'sandbox'], { env: endpoints() }));
  await fetch(`${link}api/restore`, { method: 'POST', body: JSON.stringify({ id: 'service:ServiceClient' }) });

  const records = jsonLines((await cli(['audit', '--json', '--principal', `operator:${OPERATOR}`])).stdout);
  expect(records.map(({ tool }) => tool)).toEqual(['restore', 'revoke', 'import']);
  expect(JSON.parse((await cli(['connect', 'cursor'])).stdout).mcpServers.notes).toEqual({ url: stage.outputs.McpUrl });
}, 180_000);

test('where assistants sign in at the pool, connect gives them its client and scopes', async () => {
  const { outputs } = stage;
  onTestFinished(() => void Object.assign(stage, { outputs }));
  const { SignIn, ...atIssuer } = outputs;
  stage.outputs = { ...atIssuer, OtherScopes: 'openid' };
  expect(JSON.parse((await cli(['connect', 'cursor'])).stdout).mcpServers.notes.auth).toEqual({
    CLIENT_ID: 'AssistantClient',
    scopes: [`${outputs.McpUrl}/read`, 'openid'],
  });
});

test("the region and credentials follow AWS's conventions", async () => {
  const AWS_CONFIG_FILE = join((await own(tempFolder())).path, 'config');
  writeFileSync(
    AWS_CONFIG_FILE,
    '[profile team]\nregion=eu-north-1\naws_access_key_id=team\naws_secret_access_key=dummy\n',
  );
  const signer = async (flags, env) =>
    (await cli(['connect', 'codex', ...flags], { AWS_CONFIG_FILE, ...env })).code || aws.signers.at(-1);
  expect(await signer([])).toBe('dummy us-east-1');
  expect(await signer(['--profile', 'team'])).toBe('team eu-north-1');
  expect(await signer([], { ...NO_KEYS, AWS_PROFILE: 'team', AWS_REGION: 'eu-west-1' })).toBe('team eu-west-1');
  expect(await signer(['--region', 'us-west-2'], { AWS_REGION: 'eu-west-1' })).toBe('dummy us-west-2');
});

test.each([
  [[], NO_KEYS, 'no AWS credentials were found'],
  [[], { AWS_ACCESS_KEY_ID: 'expired' }, 'expired'],
  [['--stage', 'prod'], {}, 'there is no stack notes-mcp-prod in us-east-1'],
])('%j %j gets one clear line', async (flags, env, cause) => {
  const { code, stderr } = await cli(['audit', ...flags], env);
  expect(code).toBe(1);
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(cause)]);
});

test("the stack's name follows the project's service", async () => {
  const { path: cwd } = await own(tempFolder());
  writeFileSync(join(cwd, 'notes-mcp.config.ts'), '');
  writeFileSync(join(cwd, 'serverless.yml'), 'service: acme-notes\ncustom: { topic: !Ref AlarmTopic }\n');
  const { stderr } = await run([...NOTES_MCP, 'audit', '--stage', 'prod'], { cwd, env: { AWS_ENDPOINT_URL: aws.url } });
  expect(stderr).toMatch(/^notes-mcp: there is no stack acme-notes-prod /);
});

test.each([
  [undefined, 'an earlier release. Deploy or start this release first'],
  ['99', 'a later release. Upgrade'],
])('no command acts on a stage of the format %s', async (format, said) => {
  const { outputs } = stage;
  onTestFinished(() => void Object.assign(stage, { outputs }));
  const { StackFormat, ...others } = outputs;
  stage.outputs = { ...others, ...(format && { StackFormat: format }) };
  for (const words of [['import', '--empty', '--source', 'a'], ['disable', 'notes'], ['history']])
    expect(await cli(words)).toMatchObject({ code: 1, stderr: expect.stringContaining(said) });
});
