import { userInfo } from 'node:os';
import { CloudFormationClient, DescribeStacksCommand, GetTemplateCommand } from '@aws-sdk/client-cloudformation';
import {
  CognitoIdentityProviderClient,
  DescribeUserPoolClientCommand,
} from '@aws-sdk/client-cognito-identity-provider';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { contentSettings } from '../../lib/config/settings/shared.ts';
import { parseSettings } from '../../lib/config/settings/values.ts';
import { Failure } from '../../lib/core/failure.ts';
import { machineTokens } from '../../lib/identity/oauth-client/tokens.ts';
import { type AwsService, awsService } from '../../lib/platform/aws/service.ts';
import { table } from '../../lib/platform/aws/table.ts';
import { inventoryIn } from '../deploy/inventory.ts';
import { type Outputs, outputsSchema } from '../deploy/outputs.ts';
import { type AwsConfig, awsConfig, awsFault, DEFAULT_REGION } from '../project/aws-config.ts';
import type { Inventory } from '../project/inventory.ts';
import { operatorCluster } from '../project/operator-access.ts';
import { stackName } from '../project/project.ts';
import { requireThisRelease, type Target, type TargetOptions } from '../project/target.ts';

async function readOutputs(stage: string, config: AwsConfig): Promise<Outputs> {
  const StackName = stackName(stage);
  const described = await new CloudFormationClient(config)
    .send(new DescribeStacksCommand({ StackName }))
    .catch((error: Error) => {
      if (!error.message.includes('does not exist')) return awsFault(error);
      const hint = `Deploy it, or name its region with --region: "sls deploy" uses ${DEFAULT_REGION} unless told.`;
      throw new Failure('not_found', `there is no stack ${StackName} in ${config.region}`, { hint });
    });
  const { Outputs = [], StackStatus } = described.Stacks?.[0] ?? {};
  const given = Object.fromEntries(Outputs.map((one) => [one.OutputKey, one.OutputValue]));
  if (given.McpUrl) requireThisRelease(`the stage ${stage}`, Number(given.StackFormat ?? 0));
  const outputs = outputsSchema.safeParse(given);
  if (outputs.success) return outputs.data;
  const hint = `Run "npx sls deploy --stage ${stage}", and let it finish.`;
  throw new Failure('unavailable', `stack ${StackName} lacks its outputs (${StackStatus})`, { hint });
}

async function readInventory(stage: string, config: AwsConfig): Promise<Inventory> {
  const { TemplateBody = '{}' } = await new CloudFormationClient(config)
    .send(new GetTemplateCommand({ StackName: stackName(stage) }))
    .catch(awsFault);
  return inventoryIn(TemplateBody);
}

async function serviceToken(outputs: Outputs, config: AwsConfig): Promise<string | undefined> {
  const { UserPoolId, ServiceClientId: ClientId, TokenUrl, Scope } = outputs;
  if (!ClientId || !TokenUrl) return undefined;
  const { UserPoolClient } = await new CognitoIdentityProviderClient(config)
    .send(new DescribeUserPoolClientCommand({ UserPoolId, ClientId }))
    .catch(awsFault);
  const client = { id: ClientId, secret: String(UserPoolClient?.ClientSecret) };
  const hint = 'A new Cognito domain can take a minute to answer: retry, or pass --token.';
  const tokens = await machineTokens({ who: TokenUrl, url: TokenUrl }, client, Scope ? [Scope] : []).catch(
    ({ message }: Error) => Promise.reject(new Failure('unavailable', message, { hint })),
  );
  return tokens.access;
}

function issuerScopeList({ Scope, OtherScopes }: Outputs): string[] {
  return [Scope, ...OtherScopes.split(' ').filter((scope) => scope !== 'none')];
}

/** A deployed stage, found from its stack's outputs. */
export async function deployedTarget(stage: string, options: TargetOptions): Promise<Target> {
  const config = await awsConfig(options);
  const outputs = await readOutputs(stage, config);
  const endpoint = process.env.AWS_ENDPOINT_URL_DYNAMODB || process.env.AWS_ENDPOINT_URL || undefined;
  const access = async () => ({ region: config.region, credentials: await config.credentials() });
  const dynamodb: AwsService = async (operation, input) =>
    awsService('dynamodb', { ...(await access()), endpoint, timeoutMs: 30_000 })(operation, input);
  const content = { NOTES_OWNER_ALLOWLIST: outputs.OwnerAllowlist, NOTES_REDACT: outputs.Redact };
  const { NOTES_OWNER_ALLOWLIST: allowlist, NOTES_REDACT: redactKinds } = parseSettings(contentSettings, content);
  const atIssuer = outputs.SignIn === 'issuer';
  return {
    stage: { name: stage, isLocal: false },
    url: outputs.McpUrl,
    services: outputs.Services.split(','),
    inventory: () => readInventory(stage, config),
    privateUrl: outputs.PrivateUrl,
    open: false,
    clientId: atIssuer ? outputs.AssistantClientId : undefined,
    issuerScopes: atIssuer ? issuerScopeList(outputs) : undefined,
    tables: {
      notes: table(dynamodb, outputs.NotesTableName),
      callers: table(dynamodb, outputs.CallersTableName),
      audit: table(dynamodb, outputs.AuditTableName),
    },
    readsApi: outputs.NotesSource === 'api',
    cluster: outputs.NotesCluster ? operatorCluster(JSON.parse(outputs.NotesCluster), access) : undefined,
    meaning: outputs.NotesMeaning ? JSON.parse(outputs.NotesMeaning) : undefined,
    keep: JSON.parse(outputs.RedactKeep),
    hasSamples: stage === 'sandbox',
    memoryMb: Number(outputs.McpMemory),
    allowlist,
    redactKinds,
    auditDays: Number(outputs.AuditDays),
    // A record under the login's name is better than a revocation with none.
    operator: () =>
      new STSClient(config).send(new GetCallerIdentityCommand()).then(
        ({ Arn }) => String(Arn),
        () => userInfo().username,
      ),
    serviceToken: () => serviceToken(outputs, config),
  };
}
