import { GET_SIGN_IN, refuseApprovals } from '../../lib/config/approval.ts';
import { MCP_PATH } from '../../lib/config/settings/shared.ts';
import { personalClient } from '../../lib/core/api.ts';
import { Failure } from '../../lib/core/failure.ts';
import { PROVIDERS } from '../../lib/identity/providers.ts';
import { isLoopback } from '../../lib/platform/http/loopback.ts';
import { judgeTool } from '../../lib/safety/scrub/judge.ts';
import type { Parameters } from './parameters.ts';

/** Lambda allows 4 KB of environment, and the stack's own values take up to a quarter. */
const MAX_BYTES = 3000;

type Conflict = (parameters: Parameters) => string | undefined;

function among({ given }: Parameters, ...names: string[]): string | undefined {
  return names.find((name) => name in given);
}

const ofAddresses: Conflict = ({ given, settings }) => {
  // A page on a developer's machine may well call a deployed stage.
  const local = Object.keys(given).find((name) => {
    const urls = name === 'NOTES_ALLOWED_ORIGINS' ? [] : (given[name]?.match(/https?:\/\/[^\s,]+/g) ?? []);
    return urls.some((url) => URL.canParse(url) && isLoopback(url));
  });
  if (local) return `${local} names this machine, which a deployed stage cannot reach`;
  if (new URL(settings.NOTES_PUBLIC_URL).pathname === MCP_PATH) return undefined;
  return `NOTES_PUBLIC_URL must read https://HOST${MCP_PATH}: a prefix breaks the discovery of sign-in`;
};

const ofGrants: Conflict = ({ settings }) => {
  const [, stray] = settings.NOTES_GRANTS.find(([, owner]) => !settings.NOTES_OWNER_ALLOWLIST.includes(owner)) ?? [];
  if (stray) return `NOTES_GRANTS grants ${stray}, which is not in NOTES_OWNER_ALLOWLIST`;
  if (!PROVIDERS[settings.NOTES_PROVIDER].omitsAudience) return undefined;
  const jobs = settings.NOTES_GRANTS.flatMap(([holder]) => /^service:(.+)/.exec(holder)?.[1] ?? []);
  const unlisted = jobs.find((client) => !settings.NOTES_CLIENT_IDS.includes(client));
  return unlisted && `NOTES_GRANTS names the job ${unlisted}, whose tokens are refused until it is in NOTES_CLIENT_IDS`;
};

const ofTools: Conflict = ({ settings, plan: { services, listings } }) => {
  const limited = services.filter(({ maxDescription }) => maxDescription === undefined);
  const long = limited
    .flatMap(({ name }) => listings[name]?.tools ?? [])
    .find((tool) => judgeTool(tool, settings.NOTES_MAX_DESCRIPTION).some((reason) => reason.startsWith('too-long:')));
  return long && `NOTES_MAX_DESCRIPTION is too low for ${long.name}, which the gateway would drop`;
};

const ofOwnPool: Conflict = (parameters) => {
  const fixed = among(
    parameters,
    'NOTES_PROVIDER',
    'NOTES_AUDIENCE',
    'NOTES_SCOPE',
    'NOTES_GROUPS_CLAIM',
    'NOTES_SIGN_IN_CLIENT_ID',
    'NOTES_SIGN_IN_SECRET_PARAMETER',
    'NOTES_SIGN_IN_SCOPES',
  );
  if (fixed) return `${fixed} needs NOTES_ISSUER: the stack's own Cognito pool fixes it`;
  const spaced = parameters.settings.NOTES_OWNER_ALLOWLIST.find((owner) => owner.includes(' '));
  return spaced && `NOTES_OWNER_ALLOWLIST has "${spaced}", but a Cognito group's name has no space`;
};

const ofOutsideIssuer: Conflict = ({ settings, ownSignIn }) => {
  const provider = settings.NOTES_PROVIDER;
  if (provider === 'auth0' && !settings.NOTES_ISSUER.endsWith('/')) return 'for auth0, NOTES_ISSUER must end in /';
  // The rest is for the provider's access tokens, which people then do not need.
  if (ownSignIn) return undefined;
  if (provider === 'entra' && !settings.NOTES_AUDIENCE) return "entra needs NOTES_AUDIENCE, the API's client id";
  if (['entra', 'cognito'].includes(provider) && !settings.NOTES_SCOPE.includes('/')) {
    return `${provider} needs NOTES_SCOPE in full, as IDENTIFIER/NAME`;
  }
  return undefined;
};

const ofSignIn: Conflict = ({ given, ownSignIn }) => {
  const idle = Object.keys(given).find((name) => /^NOTES_SIGN_IN_(?!SCOPES)/.test(name));
  // With NOTES_SIGN_IN=issuer they may stay, so that one parameter switches back and forth.
  return ownSignIn || given.NOTES_SIGN_IN ? undefined : idle && `${idle} needs NOTES_SIGN_IN_CLIENT_ID`;
};

const ofAccounts: Conflict = ({ ownSignIn, plan }) => {
  const personal = ownSignIn ? undefined : plan.services.find(({ api }) => personalClient(api));
  return personal && `${personal.name} uses personal accounts, which need NOTES_SIGN_IN=gateway`;
};

const ofApi: Conflict = (parameters) => {
  const { settings, credential } = parameters;
  if (!credential && among(parameters, 'NOTES_API_CREDENTIAL')) {
    return 'NOTES_API_CREDENTIAL needs NOTES_API_URL, or a service whose credential is "caller"';
  }
  if (!settings.NOTES_API_URL && settings.NOTES_API_AUDIENCE) return 'NOTES_API_AUDIENCE needs NOTES_API_URL';
  if (credential !== 'exchange') {
    const idle = Object.keys(parameters.given).find((name) => /^NOTES_(?:EXCHANGE_|API_SCOPE)/.test(name));
    return idle && `${idle} needs an API and NOTES_API_CREDENTIAL=exchange`;
  }
  if (/^(?:\/[\w.-]+)+$/.test(settings.NOTES_EXCHANGE_SECRET_PARAMETER ?? '')) return undefined;
  return "NOTES_EXCHANGE_SECRET_PARAMETER must be an SSM parameter's name, such as /notes-mcp/secret, not the secret";
};

const ofSize: Conflict = ({ given }) => {
  if (Buffer.byteLength(JSON.stringify(given)) <= MAX_BYTES) return undefined;
  return `the parameters are over ${MAX_BYTES} bytes, too much for a Lambda's environment: grant to groups instead`;
};

/** Names the first reason why these parameters, each good by itself, cannot give a working stage. */
export function refuseConflicts(parameters: Parameters): void {
  const rules = [
    ofAddresses,
    parameters.ownPool ? ofOwnPool : ofOutsideIssuer,
    ofSignIn,
    ofAccounts,
    ofApi,
    ofGrants,
    ofTools,
    ofSize,
  ];
  const fault = rules.map((rule) => rule(parameters)).find(Boolean);
  if (fault) throw new Failure('invalid_input', `wrong parameter: ${fault}`);
  if (!parameters.ownSignIn) refuseApprovals(parameters.plan.services, GET_SIGN_IN);
}
