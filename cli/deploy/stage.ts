import { toolsWithApproval } from '../../lib/config/approval.ts';
import type { Config } from '../../lib/config/config.ts';
import type { Plan } from '../../lib/config/plan.ts';
import { MCP_PATH, otherScopes } from '../../lib/config/settings/shared.ts';
import { notesCluster } from '../../lib/core/service.ts';
import { isLoopback } from '../../lib/platform/http/loopback.ts';
import type { Serverless, StackResources } from '../project/framework.ts';
import { LAMBDAS } from '../project/lambdas.ts';
import { setEnvironments } from '../project/stack.ts';
import { STACK_FORMAT } from '../project/target.ts';
import { warn } from '../terminal/output.ts';
import { clusterNeeds } from './cluster.ts';
import { cognito } from './cognito.ts';
import { refuseConflicts } from './conflicts.ts';
import { corsFor } from './cors.ts';
import { apiCredential, apiKeys } from './credential.ts';
import { givenParameters, type Parameters, readParameters } from './parameters.ts';
import {
  addPolicy,
  allowApprovals,
  callPrivateUrl,
  importRole,
  mayReadNotes,
  sessions,
  traceWithXRay,
} from './roles.ts';
import { signInLambdaNeeds } from './sign-in.ts';
import { type Addition, attribute, concatenated, ref, type Value } from './template.ts';
import { allowVpc } from './vpc.ts';

const HOLDS_DATA = ['AWS::DynamoDB::Table', 'AWS::Cognito::UserPool', 'AWS::Cognito::UserPoolGroup'];

function always({ given, settings, plan }: Parameters, publicUrl: Value, isSandbox: boolean): Addition {
  const privateUrl = attribute('McpLambdaFunctionUrl', 'FunctionUrl');
  return {
    settings: {
      ...given,
      NOTES_PUBLIC_URL: publicUrl,
      NOTES_MCP_URL: privateUrl,
      NOTES_CALLERS_TABLE: ref('CallersTable'),
      NOTES_AUDIT_TABLE: ref('AuditTable'),
      ...(!settings.NOTES_API_URL && { NOTES_TABLE: ref('NotesTable'), NOTES_SAMPLES: String(isSandbox) }),
    },
    outputs: {
      McpUrl: publicUrl,
      Services: plan.services.map(({ name }) => name).join(','),
      PrivateUrl: privateUrl,
      NotesTableName: ref('NotesTable'),
      CallersTableName: ref('CallersTable'),
      AuditTableName: ref('AuditTable'),
      NotesSource: settings.NOTES_API_URL ? 'api' : 'built-in',
      StackFormat: String(STACK_FORMAT),
      OwnerAllowlist: settings.NOTES_OWNER_ALLOWLIST.join(','),
      Redact: settings.NOTES_REDACT.join(',') || 'none',
      AuditDays: String(settings.NOTES_AUDIT_DAYS),
      Scope: settings.NOTES_SCOPE,
      OtherScopes: otherScopes(settings).join(' ') || 'none',
      AlarmTopicArn: ref('AlarmTopic'),
    },
  };
}

function keepData(resources: StackResources): void {
  for (const resource of Object.values(resources)) {
    if (!HOLDS_DATA.includes(resource.Type)) continue;
    // Plain Retain would also keep what a failed deploy had just created, and a kept group blocks the next try.
    Object.assign(resource, { DeletionPolicy: 'RetainExceptOnCreate', UpdateReplacePolicy: 'Retain' });
  }
}

/** Completes `serverless.yml` for a deployed stage, from that stage's parameters alone. */
export function prepareStage(serverless: Serverless, config: Config, plan: Plan, flags: string[] | undefined): void {
  const parameters = readParameters(givenParameters(serverless, flags), plan);
  refuseConflicts(parameters);
  const { given, settings, ownPool, ownSignIn } = parameters;
  const { provider, functions, resources } = serverless.service;
  const stage = serverless.getProvider('aws').getStage();
  const isSandbox = stage === 'sandbox';
  const secretsPath = settings.NOTES_SECRETS_PATH ?? `/${serverless.service.service}/${stage}`;
  // From the API alone: its routes depend on the gateway, whose settings hold this URL.
  const publicUrl = given.NOTES_PUBLIC_URL ?? concatenated(attribute('HttpApi', 'ApiEndpoint'), MCP_PATH);

  const cluster = notesCluster(plan.services);
  const { notes } = config.services;
  const meaning = notes?.kind === 'notes' && notes.meaning;
  const additions = [
    always(parameters, publicUrl, isSandbox),
    { outputs: { McpMemory: String(functions.mcp.memorySize), RedactKeep: JSON.stringify(plan.keep) } },
    ...(meaning ? [{ outputs: { NotesMeaning: JSON.stringify(meaning) } }] : []),
    ...(ownPool ? [cognito(parameters, publicUrl)] : []),
    ...(ownSignIn ? [signInLambdaNeeds(parameters)] : []),
    ...apiCredential(parameters),
    ...(settings.NOTES_IMPORT_SUBJECTS.length > 0 ? [importRole(settings.NOTES_IMPORT_SUBJECTS)] : []),
    ...(cluster ? [clusterNeeds(cluster, settings.NOTES_IMPORT_SUBJECTS.length > 0)] : []),
    ...apiKeys(plan.services, secretsPath),
    ...(plan.services.some(({ kind }) => kind === 'remote') ? [sessions()] : []),
  ];
  const all = (part: keyof Addition): [string, unknown][] =>
    additions.flatMap((addition) => Object.entries(addition[part] ?? {}));

  setEnvironments(serverless, Object.fromEntries(all('settings')), ownSignIn);
  Object.assign(resources.Resources, Object.fromEntries(all('resources')));
  resources.Outputs = {
    ...resources.Outputs,
    ...Object.fromEntries(all('outputs').map(([name, Value]) => [name, { Value }])),
  };

  for (const { name, api } of plan.services) {
    if (api && isLoopback(api.url))
      warn(`warning: services.${name}.api.url names this machine, which ${stage} cannot reach`);
  }
  addPolicy(resources.Resources, LAMBDAS.gateway.role, callPrivateUrl(functions.mcp.name));
  if (!settings.NOTES_API_URL) addPolicy(resources.Resources, LAMBDAS.mcp.role, mayReadNotes());
  if (toolsWithApproval(plan.services).length > 0) allowApprovals(resources.Resources);
  if (settings.NOTES_XRAY) traceWithXRay(serverless);
  allowVpc(serverless);
  if (!isSandbox) keepData(resources.Resources);
  if (given.NOTES_PUBLIC_URL) provider.httpApi.disableDefaultEndpoint = true;
  if (settings.NOTES_ALLOWED_ORIGINS.length > 0) provider.httpApi.cors = corsFor(settings.NOTES_ALLOWED_ORIGINS);
}
