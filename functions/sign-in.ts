import { notifier } from '../lib/approval/notify.ts';
import { approvalRecorder } from '../lib/approval/records.ts';
import type { Plan } from '../lib/config/plan.ts';
import { callsApiAsCaller } from '../lib/config/settings/credential.ts';
import { tokenAudience } from '../lib/config/settings/shared.ts';
import { type SignInSettings, signInSettings } from '../lib/config/settings/sign-in.ts';
import { parseSettings } from '../lib/config/settings/values.ts';
import { remember } from '../lib/core/remember.ts';
import { ALL_SERVICES, endpointUrl, mainService, type Service } from '../lib/core/service.ts';
import { lambdaTelemetry, type Telemetry } from '../lib/core/telemetry.ts';
import { TIMEOUTS } from '../lib/core/timeouts.ts';
import { remoteIssuer } from '../lib/identity/issuer.ts';
import { OAUTH_PATHS } from '../lib/identity/own-issuer.ts';
import { grantedOwners, holdersIn } from '../lib/identity/policy.ts';
import { kmsKey } from '../lib/platform/aws/kms-key.ts';
import { ssmSecret } from '../lib/platform/aws/secrets.ts';
import { table } from '../lib/platform/aws/table.ts';
import type { LambdaHandler } from '../lib/platform/lambda.ts';
import type { AccountOptions } from '../lib/sign-in/accounts/services.ts';
import { thirdParty } from '../lib/sign-in/accounts/third-party.ts';
import { createSignIn } from '../lib/sign-in/app.ts';
import { teamProvider } from '../lib/sign-in/oauth/team-provider.ts';
import type { Audience } from '../lib/sign-in/options.ts';
import { actionRecorder } from '../lib/sign-in/pages/site.ts';
import { awsClient, configSecrets } from './wiring/aws.ts';
import { configuredProvider, identityFor } from './wiring/identity.ts';

/** What the sign-in Lambda needs to hold people's accounts at third parties. */
function accountsFor(services: readonly Service[], settings: SignInSettings): AccountOptions {
  return {
    services: services.flatMap(({ name, kind, api, allow = [] }) => {
      const party = api && thirdParty(name, api, kind === 'remote', configSecrets(settings));
      return party ? { ...party, allow } : [];
    }),
    assertionKey: remember(kmsKey(awsClient('kms', settings), String(settings.NOTES_SIGNING_KEY)).publicKey),
    verifier: (ownKey) => identityFor(settings, ownKey).verify,
  };
}

function offeredEndpoints(services: Plan['services'], publicUrl: string): Audience[] {
  const together = services.length > 1 ? "your team's services" : mainService(services);
  return [
    ...services.map((service) => ({
      url: endpointUrl(service.name, publicUrl),
      name: service.name,
      services: [service],
    })),
    { url: endpointUrl(ALL_SERVICES, publicUrl), name: together, services },
  ];
}

export function signInLambda(
  { services }: Pick<Plan, 'services'>,
  settings: SignInSettings = parseSettings(signInSettings, process.env),
  telemetry: Telemetry = lambdaTelemetry('notes-sign-in', process.env.AWS_LAMBDA_FUNCTION_NAME),
): LambdaHandler {
  const { NOTES_PUBLIC_URL: publicUrl, NOTES_SCOPE: scope, NOTES_SIGN_IN_SECRET_PARAMETER: parameter } = settings;
  const { origin } = new URL(publicUrl);
  const issuer = remoteIssuer(settings.NOTES_ISSUER, { timeoutMs: TIMEOUTS.tokenEndpoint });
  const dynamodb = awsClient('dynamodb', settings);
  const audit = table(dynamodb, settings.NOTES_AUDIT_TABLE);
  const exchanges = callsApiAsCaller(services, settings) && settings.NOTES_API_CREDENTIAL === 'exchange';
  const exchangeIssuer = settings.NOTES_EXCHANGE_ISSUER ? remoteIssuer(settings.NOTES_EXCHANGE_ISSUER) : issuer;

  return createSignIn({
    origin,
    scope,
    signInSeconds: settings.NOTES_SIGN_IN_DAYS * 86_400,
    endpoints: offeredEndpoints(services, publicUrl),
    defaultResource: endpointUrl(mainService(services), publicUrl),
    teamProvider: teamProvider({
      issuer,
      provider: configuredProvider(settings),
      clientId: settings.NOTES_SIGN_IN_CLIENT_ID,
      secret: parameter ? ssmSecret(awsClient('ssm', settings), parameter) : undefined,
      redirectUri: origin + OAUTH_PATHS.callback,
      scopes: settings.NOTES_SIGN_IN_SCOPES,
      api: exchanges ? { scope, audience: tokenAudience(settings) } : undefined,
    }),
    exchange: exchanges ? { clientId: String(settings.NOTES_EXCHANGE_CLIENT_ID), issuer: exchangeIssuer } : undefined,
    grants: table(dynamodb, settings.NOTES_SIGN_IN_TABLE),
    callers: table(dynamodb, settings.NOTES_CALLERS_TABLE),
    recordAction: actionRecorder(audit, settings.NOTES_AUDIT_DAYS),
    verdicts: {
      services,
      notify: notifier(origin, configSecrets(settings), telemetry),
      record: approvalRecorder(audit, settings.NOTES_AUDIT_DAYS, telemetry),
      // Only a reason for breaking the glass needs the redactor, so no cold start pays for it.
      redact: async (text) =>
        (await import('../lib/safety/redact/redactor.ts')).createRedactor(settings.NOTES_REDACT)(text),
    },
    accounts: accountsFor(services, settings),
    key: kmsKey(awsClient('kms', settings), settings.NOTES_SIGN_IN_KEY),
    clientIds: [...new Set(settings.NOTES_CLIENT_IDS)],
    clientHosts: settings.NOTES_SIGN_IN_CLIENT_HOSTS,
    grantingGroups: [
      ...settings.NOTES_OWNER_ALLOWLIST,
      ...settings.NOTES_GRANTS.map(([holder]) => holder),
      ...holdersIn(services),
    ],
    readsNotes: (principal) =>
      grantedOwners(principal, settings.NOTES_OWNER_ALLOWLIST, settings.NOTES_GRANTS).length > 0,
    contact: settings.NOTES_CONTACT,
    telemetry,
  });
}
