import { userInfo } from 'node:os';
import { LOCAL_STAGE } from '../../lib/config/plan.ts';
import { gatewaySettings } from '../../lib/config/settings/gateway.ts';
import { otherScopes, signsInAtGateway, tokenAudience } from '../../lib/config/settings/shared.ts';
import { type Environment, parseSettings } from '../../lib/config/settings/values.ts';
import { Failure } from '../../lib/core/failure.ts';
import { DEFAULT_SERVICE, endpointUrl, notesCluster } from '../../lib/core/service.ts';
import type { Inventory } from '../project/inventory.ts';
import { operatorCluster } from '../project/operator-access.ts';
import { requireThisRelease, type Target } from '../project/target.ts';
import { LOCAL_AWS } from './credentials.ts';
import { hasSampleAccounts } from './environment.ts';
import { ACCOUNTS, findAccount } from './issuer/accounts.ts';
import { issuerKey, signAccessToken, TOKEN_SECONDS } from './issuer/tokens.ts';
import { type RunningStack, runningStack } from './state.ts';
import { localTables } from './tables.ts';

export async function requireStack(data: string): Promise<RunningStack> {
  const stack = await runningStack(data);
  if (stack) {
    requireThisRelease('the local stack', stack.format);
    return stack;
  }
  throw new Failure('unavailable', `no local stack is running on ${data}`, {
    hint: 'Run "notes-mcp start" first, or name another with --data or --stage.',
  });
}

/** An access token for a sample account, signed with the local issuer's key. */
export async function localToken(
  data: string,
  environment: Environment,
  accountId: string,
  service = DEFAULT_SERVICE,
): Promise<string> {
  const account = findAccount(accountId);
  if (!account) {
    const hint = `The sample accounts are ${ACCOUNTS.map(({ id }) => id).join(', ')}.`;
    throw new Failure('invalid_input', `there is no account ${accountId}`, { hint });
  }
  const settings = parseSettings(gatewaySettings, environment);
  const claims = {
    iss: settings.NOTES_ISSUER,
    aud: service === DEFAULT_SERVICE ? tokenAudience(settings) : endpointUrl(service, settings.NOTES_PUBLIC_URL),
    scope: settings.NOTES_SCOPE,
    sub: account.id,
    client_id: account.kind === 'service' ? account.id : 'notes-mcp-cli',
    groups: account.groups,
  };
  return signAccessToken(await issuerKey(data), claims, TOKEN_SECONDS);
}

export function localTarget(data: string, environment: Environment, inventory: Inventory): Target {
  const settings = parseSettings(gatewaySettings, environment);
  const cluster = notesCluster(inventory.services);
  return {
    stage: LOCAL_STAGE,
    url: settings.NOTES_PUBLIC_URL,
    services: inventory.services.map(({ name }) => name),
    inventory: async () => ({ ...inventory, maxDescription: settings.NOTES_MAX_DESCRIPTION }),
    privateUrl: settings.NOTES_MCP_URL,
    open: settings.NOTES_OPEN,
    clientId: undefined,
    issuerScopes: signsInAtGateway(settings) ? undefined : [settings.NOTES_SCOPE, ...otherScopes(settings)],
    tables: localTables(String(settings.AWS_ENDPOINT_URL_DYNAMODB)),
    readsApi: Boolean(environment.NOTES_API_URL),
    cluster: cluster && operatorCluster(cluster, async () => LOCAL_AWS),
    meaning: inventory.search.meaning,
    keep: inventory.keep,
    hasSamples: environment.NOTES_SAMPLES === 'true',
    allowlist: settings.NOTES_OWNER_ALLOWLIST,
    redactKinds: settings.NOTES_REDACT,
    auditDays: settings.NOTES_AUDIT_DAYS,
    operator: async () => userInfo().username,
    serviceToken: async () =>
      hasSampleAccounts(environment) ? localToken(data, environment, 'nightly-job') : undefined,
  };
}
