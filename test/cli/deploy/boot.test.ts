import { expect, inject, test, vi } from 'vitest';
import { publishNotes } from '../../../lib/services/notes/sources/publish.ts';
import { SAMPLE_NOTES } from '../../../lib/services/notes/sources/sample.ts';
import { newAssistant } from '../../sign-in/assistant.ts';
import { toolCall } from '../../support/events.ts';
import { startMockProvider } from '../../support/mock-provider.ts';
import { jsonLines, post } from '../../support/processes.ts';
import { own } from '../../support/use.ts';
import { tableRequest } from './aws-requests.ts';
import { boot } from './boot.ts';
import { deniedAmong, hasSimulator, isAllowed } from './iam.ts';

const { everything, ...packaged } = inject('packaged');
const search = toolCall('search_notes_tool', { query: 'deploy' });

function tokenFor({ issuer, outputs: { McpUrl, Scope, UserPoolId } }) {
  const cognito = {
    sub: 'u1',
    username: 'u1',
    client_id: 'AssistantClient',
    scope: Scope,
    'cognito:groups': ['oncall', 'sre'],
  };
  const okta = { sub: 'u1', uid: 'u1', cid: 'app', scp: ['notes:read'], groups: ['oncall'] };
  return issuer.sign({ aud: McpUrl, ...(UserPoolId ? cognito : okta) });
}

test.each(Object.keys(packaged))(
  "the %s variant's zips serve a search, with calls that their roles allow",
  async (name) => {
    const stage = await own(boot(packaged[name]));
    await publishNotes(stage.dynamodb.tables.notes, SAMPLE_NOTES, { redactKinds: ['email', 'phone'] });
    const { McpUrl: url } = stage.outputs;

    const refused = await post(url, search);
    expect(refused.status).toBe(401);
    const asked = /scope="(.+)"/.exec(refused.headers.get('www-authenticate'))[1].split(' ');
    expect(asked).toEqual([stage.outputs.Scope]);
    expect((await post(url, search, await tokenFor(stage))).value).toMatchObject([{ id: 'n2' }]);
    expect((await fetch(new URL('/.well-known/jwks.json', url))).status).toBe(stage.resources.SigningKey ? 200 : 404);

    if (hasSimulator) expect(await deniedAmong(stage, stage.requests)).toEqual([]);
  },
);

test.each([
  ['sandbox', 'cognito', { secret: null }],
  ['exchange', 'oidc', undefined],
])("the %s variant's zips sign a person in, with calls that the sign-in role allows", async (name, kind, client) => {
  const provider = await startMockProvider(kind, client);
  provider.onOtherGrant = () => ({ status: 200, body: { access_token: 'exchanged', token_type: 'Bearer' } });
  const stage = await own(boot(packaged[name], provider));
  await publishNotes(stage.dynamodb.tables.notes, SAMPLE_NOTES, { redactKinds: ['email', 'phone'] });
  const url = stage.outputs.McpUrl;
  const assistant = await newAssistant({ url });
  const { access_token } = await assistant.refresh(await assistant.signIn());
  expect((await post(url, search, access_token)).value).toMatchObject([{ id: 'n2' }]);
  if (hasSimulator) expect(await deniedAmong(stage, stage.requests)).toEqual([]);
});

test("a job that is added by parameters reads its own owner, and the stack's service client still reads the first", async () => {
  const stage = await own(boot(packaged.job));
  await publishNotes(stage.dynamodb.tables.notes, SAMPLE_NOTES, { redactKinds: ['email', 'phone'] });
  async function listAs(client_id) {
    const token = await stage.issuer.sign({
      sub: client_id,
      client_id,
      token_use: 'access',
      scope: stage.outputs.Scope,
    });
    const { status, value } = await post(stage.outputs.McpUrl, toolCall('list_notes_tool', {}), token);
    return value?.map(({ id }) => id) ?? status;
  }
  expect(await listAs('added')).toEqual(['n3']);
  expect(await listAs('ServiceClient')).toEqual(['n1', 'n2']);
  expect(await listAs('unlisted')).toBe(401);
});

test.runIf(hasSimulator)('where the notes come from an API, the MCP Lambda may not read their table', async () => {
  const read = tableRequest('Mcp', 'GetItem', 'notes', ['head']);
  expect(await isAllowed(await own(boot(packaged.sandbox)), read)).toBe(true);
  expect(await isAllowed(await own(boot(packaged.assertion)), read)).toBe(false);
});

test('a stage other than the sandbox says that no notes are published, in a metric that its alarm watches', async () => {
  const stage = await own(boot(packaged.domain));
  expect((await post(stage.outputs.McpUrl, search, await tokenFor(stage))).value.error).toBe(
    'no notes are published yet',
  );
  const { Namespace, MetricName, Dimensions } = stage.resources.ToolErrorsAlarm.Properties;
  const metric = () => jsonLines(stage.functions.Gateway.log).find((line) => line._aws);
  await vi.waitFor(() => expect(metric()).toBeDefined(), 20_000);
  expect(metric()).toMatchObject({
    _aws: { CloudWatchMetrics: [{ Namespace, Dimensions: [[Dimensions[0].Name]] }] },
    [Dimensions[0].Name]: stage.resources[Dimensions[0].Value].Properties.FunctionName,
    [MetricName]: 1,
  });
});
