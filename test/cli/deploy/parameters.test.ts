import { expect, test } from 'vitest';
import { refuseConflicts } from '../../../cli/deploy/conflicts.ts';
import { givenParameters, readParameters } from '../../../cli/deploy/parameters.ts';
import { NOTES_ALONE } from '../../../cli/project/project.ts';
import { buildPlan } from '../../../lib/config/plan.ts';
import { projectCopy, run, SERVERLESS } from '../../support/processes.ts';
import { own } from '../../support/use.ts';
import { slsPackage, VARIANTS } from './variants.ts';

const plan = buildPlan(NOTES_ALONE, { name: 'prod', isLocal: false });
const { NOTES_ISSUER, NOTES_PROVIDER, ...exchange } = VARIANTS.exchange.params;

test.each([
  [{ NOTES_OPEN: 'true' }, 'NOTES_OPEN is not a parameter'],
  [{ NOTES_MCP_URL: 'https://other.example' }, 'NOTES_MCP_URL is not a parameter'],
  [{ AWS_ENDPOINT_URL: 'https://other.example' }, 'AWS_ENDPOINT_URL is not a parameter'],
  [{ NOTES_RATELIMIT: '5' }, 'NOTES_RATELIMIT is not a parameter'],
  [{ NOTES_RATE_LIMIT: 'many' }, 'NOTES_RATE_LIMIT'],
  [{ NOTES_PUBLIC_URL: 'http://127.0.0.1:8090/notes/mcp' }, 'NOTES_PUBLIC_URL names this machine'],
  [{ NOTES_API_URL: 'http://localhost:1' }, 'NOTES_API_URL names this machine'],
  [{ NOTES_PUBLIC_URL: 'https://notes.example/dev/notes/mcp' }, 'prefix'],
  [{ NOTES_PUBLIC_URL: 'https://Notes.Example/notes/mcp' }, 'lower-case host'],
  [{ NOTES_PUBLIC_URL: 'https://notes.example:443/notes/mcp' }, 'no default port'],
  [{ NOTES_MAX_DESCRIPTION: '50' }, 'the gateway would drop'],
  [{ NOTES_GRANTS: 'sre=oncal' }, 'oncal, which is not in NOTES_OWNER_ALLOWLIST'],
  [{ NOTES_GRANTS: 'service:job=oncall' }, 'until it is in NOTES_CLIENT_IDS'],
  [{ NOTES_PROVIDER }, 'NOTES_PROVIDER needs NOTES_ISSUER'],
  [{ NOTES_OWNER_ALLOWLIST: 'on call' }, 'no space'],
  [{ NOTES_ISSUER, NOTES_PROVIDER: 'entra' }, 'NOTES_AUDIENCE'],
  [{ NOTES_ISSUER, NOTES_PROVIDER: 'entra', NOTES_AUDIENCE: 'id' }, 'needs NOTES_SCOPE in full'],
  [{ NOTES_ISSUER, NOTES_PROVIDER: 'cognito' }, 'needs NOTES_SCOPE in full'],
  [{ NOTES_ISSUER, NOTES_PROVIDER: 'auth0' }, 'must end in /'],
  [{ ...VARIANTS.exchange.params, NOTES_EXCHANGE_ISSUER: '' }, 'NOTES_EXCHANGE_ISSUER'],
  [{ NOTES_API_CREDENTIAL: 'assertion' }, 'needs NOTES_API_URL'],
  [exchange, 'cognito cannot exchange'],
  [{ NOTES_ISSUER, ...exchange, NOTES_EXCHANGE_CLIENT_ID: '' }, 'NOTES_EXCHANGE_CLIENT_ID'],
  [{ NOTES_ISSUER, ...exchange, NOTES_API_CREDENTIAL: 'assertion' }, 'NOTES_API_CREDENTIAL=exchange'],
  [{ NOTES_ISSUER, ...exchange, NOTES_EXCHANGE_SECRET_PARAMETER: 'hunter2' }, 'not the secret'],
  [{ NOTES_ISSUER, ...exchange, NOTES_EXCHANGE_SECRET_PARAMETER: '/*' }, "an SSM parameter's name"],
  [{ NOTES_SIGN_IN_CLIENT_ID: 'ours' }, 'NOTES_SIGN_IN_CLIENT_ID needs NOTES_ISSUER'],
  [{ NOTES_ISSUER, NOTES_SIGN_IN: 'gateway' }, 'NOTES_SIGN_IN_CLIENT_ID: must name our client'],
  [{ NOTES_ISSUER, NOTES_SIGN_IN_SECRET_PARAMETER: '/a/b' }, 'needs NOTES_SIGN_IN_CLIENT_ID'],
  [{ NOTES_ISSUER, NOTES_SIGN_IN_CLIENT_ID: 'ours', NOTES_SIGN_IN_SECRET_PARAMETER: 'hunter2' }, 'not the secret'],
  [{ NOTES_SIGN_IN_CLIENT_HOSTS: 'https://claude.ai' }, 'no scheme'],
  [{ NOTES_IMPORT_SUBJECTS: 'acme/handbook' }, 'repo:OWNER/NAME:'],
  [{ NOTES_IMPORT_SUBJECTS: 'repo:acme/handbook:ref:*' }, 'no wildcard'],
  [{ NOTES_IMPORT_SUBJECTS: 'repo:acme/handbook:pull_request' }, 'repo:OWNER/NAME:'],
  [{ NOTES_GRANTS: 'group=oncall,'.repeat(300) }, "a Lambda's environment"],
])('%j is refused: %s', (given, cause) => {
  expect(() => refuseConflicts(readParameters(given, plan))).toThrow(cause);
});

test.each([
  [{}, true],
  [{ NOTES_SIGN_IN: 'issuer' }, false],
  [{ NOTES_ISSUER }, false],
  [{ NOTES_ISSUER, NOTES_PROVIDER: 'entra', NOTES_SIGN_IN_CLIENT_ID: 'ours' }, true],
  [{ NOTES_ISSUER, NOTES_SIGN_IN_CLIENT_ID: 'ours', NOTES_SIGN_IN: 'issuer' }, false],
])('whether %j deploys the sign-in Lambda is %s', (given, expected) => {
  expect(readParameters(given, plan).ownSignIn).toBe(expected);
});

test("a flag overrides a stage's parameter, which overrides the default; YAML's lists and numbers are taken", () => {
  const params = { default: { A: 1, B: 1, C: 1, D: 1 }, prod: { B: ['x', 'y'], C: 2, D: null }, other: { A: 3 } };
  const serverless = { configurationInput: { params }, getProvider: () => ({ getStage: () => 'prod' }) };
  expect(givenParameters(serverless, ['C=a=b'])).toEqual({ A: '1', B: 'x,y', C: 'a=b' });
});

test('an empty list means on a stage what it means locally', () => {
  const serverless = { configurationInput: {}, getProvider: () => ({ getStage: () => 'prod' }) };
  const read = (flag) => readParameters(givenParameters(serverless, [flag]), plan).settings;
  expect(read('NOTES_REDACT=').NOTES_REDACT).toEqual([]);
  expect(() => read('NOTES_OWNER_ALLOWLIST=')).toThrow('must name an owner');
});

test('sls package refuses in one line', async () => {
  const { path } = await own(projectCopy());
  const { code, stderr } = await slsPackage(path, { stage: 'sandbox', params: { NOTES_OPEN: 'true' } });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^notes-mcp: NOTES_OPEN is not a parameter.*$/m);
});

test('sls deploy function is refused before it calls AWS', async () => {
  const { code, stderr } = await run([...SERVERLESS, 'deploy', 'function', '--function', 'gateway']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^notes-mcp: .*none is deployed alone.*sls deploy/m);
});
