import { basename } from 'node:path/posix';
import { GET_SIGN_IN, refuseApprovals } from '../../lib/config/approval.ts';
import { callsApiAsCaller, checkCredential } from '../../lib/config/settings/credential.ts';
import { type GatewaySettings, gatewaySettings } from '../../lib/config/settings/gateway.ts';
import { type McpSettings, mcpSettings } from '../../lib/config/settings/mcp.ts';
import { MCP_PATH, signsInAtGateway } from '../../lib/config/settings/shared.ts';
import { type SignInSettings, signInSettings } from '../../lib/config/settings/sign-in.ts';
import { type Environment, parseSettings } from '../../lib/config/settings/values.ts';
import { connectSecrets, personalClient } from '../../lib/core/api.ts';
import { hookSecrets } from '../../lib/core/approval.ts';
import { Failure } from '../../lib/core/failure.ts';
import { neededSecrets, type Service } from '../../lib/core/service.ts';
import { LOCAL_AWS } from './credentials.ts';
import { EXCHANGE_CLIENT, SIGN_IN_CLIENT } from './issuer/accounts.ts';
import { LOCAL_SECRET_PARAMETER, LOCAL_SECRETS_PATH, LOCAL_SIGN_IN_KEY, LOCAL_SIGNING_KEY } from './kms.ts';

/** In the order of their ports. */
export const PARTS = ['gateway', 'functionUrl', 'issuer', 'dynamodb', 'invoke', 'sampleApi', 'kms'] as const;
export type Part = (typeof PARTS)[number];

export interface LocalChoices {
  urls: Record<Part, string>;
  open: boolean;
  sampleApi: boolean;
  services: readonly Service[];
  /** The shell's environment. Only its `NOTES_` settings are taken. */
  shell: Environment;
}

export interface LocalSettings {
  /** For every Lambda. */
  environment: Environment;
  gateway: GatewaySettings;
  mcp: McpSettings;
  /** Unless assistants go to the issuer itself, or sign-in is off. */
  signIn: SignInSettings | undefined;
}

/** The environment variables that stand in for SSM. That of an outside provider's secret is its parameter's last part. */
export function secretNames({ signIn }: LocalSettings, services: readonly Service[]): string[] {
  const parameter = signIn?.NOTES_SIGN_IN_SECRET_PARAMETER;
  const ofConfig = new Set([
    ...neededSecrets(services),
    ...hookSecrets(services.flatMap(({ tools }) => tools)),
    ...services.flatMap(({ api }) => connectSecrets(api)),
  ]);
  return [...ofConfig, ...(parameter && parameter !== LOCAL_SECRET_PARAMETER ? [basename(parameter)] : [])];
}

function signInClient(given: Environment, localIssuer: string): Environment {
  if ((given.NOTES_ISSUER || localIssuer) === localIssuer) {
    return { NOTES_SIGN_IN_CLIENT_ID: SIGN_IN_CLIENT, NOTES_SIGN_IN_SECRET_PARAMETER: LOCAL_SECRET_PARAMETER };
  }
  const parameter = given.NOTES_SIGN_IN_SECRET_PARAMETER;
  return parameter ? { NOTES_SIGN_IN_SECRET_PARAMETER: `${LOCAL_SECRETS_PATH}/${basename(parameter)}` } : {};
}

/** Whether the local issuer is the issuer. An outside one does not know the sample accounts. */
export function hasSampleAccounts(environment: Environment): boolean {
  return environment.NOTES_SIGN_IN_SECRET_PARAMETER === LOCAL_SECRET_PARAMETER;
}

export function localSettings({ urls, open, sampleApi, services, shell }: LocalChoices): LocalSettings {
  const given = Object.fromEntries(Object.entries(shell).filter(([name]) => name.startsWith('NOTES_')));
  if (sampleApi && given.NOTES_API_URL) {
    throw new Failure('invalid_input', '--notes-api sample and NOTES_API_URL both name an API', { hint: 'Use one.' });
  }
  const callsApi = sampleApi || callsApiAsCaller(services, given);
  const signs =
    (callsApi && given.NOTES_API_CREDENTIAL !== 'exchange') || services.some(({ api }) => personalClient(api));
  const environment = {
    NOTES_PUBLIC_URL: new URL(MCP_PATH, urls.gateway).href,
    NOTES_MCP_URL: `${urls.functionUrl}/`,
    NOTES_ISSUER: urls.issuer,
    NOTES_SAMPLES: 'true',
    NOTES_EXCHANGE_CLIENT_ID: EXCHANGE_CLIENT,
    // An assistant then registers instead, which needs no network.
    NOTES_SIGN_IN_CLIENT_HOSTS: 'none',
    ...given,
    ...signInClient(given, urls.issuer),
    ...(sampleApi && { NOTES_API_URL: urls.sampleApi }),
    // From here on the shell has no say.
    NOTES_OPEN: String(open),
    NOTES_SIGNING_KEY: signs ? LOCAL_SIGNING_KEY : '',
    NOTES_EXCHANGE_SECRET_PARAMETER: LOCAL_SECRET_PARAMETER,
    NOTES_SECRETS_PATH: LOCAL_SECRETS_PATH,
    ...(open && { NOTES_SIGN_IN: 'issuer' }),
    NOTES_SIGN_IN_KEY: LOCAL_SIGN_IN_KEY,
    NOTES_SIGN_IN_TABLE: 'sign-in',
    NOTES_TABLE: 'notes',
    NOTES_CALLERS_TABLE: 'callers',
    NOTES_AUDIT_TABLE: 'audit',
    AWS_REGION: LOCAL_AWS.region,
    AWS_ACCESS_KEY_ID: LOCAL_AWS.credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: LOCAL_AWS.credentials.secretAccessKey,
    AWS_SESSION_TOKEN: LOCAL_AWS.credentials.sessionToken,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: urls.kms,
    AWS_ENDPOINT_URL_DYNAMODB: urls.dynamodb,
  };
  const gateway = parseSettings(gatewaySettings, environment);
  if (!signsInAtGateway(gateway)) refuseApprovals(services, open ? 'Start without --open' : GET_SIGN_IN);
  return {
    environment,
    gateway,
    signIn: signsInAtGateway(gateway) ? parseSettings(signInSettings, environment) : undefined,
    mcp: parseSettings(callsApi ? mcpSettings.superRefine(checkCredential) : mcpSettings, environment),
  };
}
