import type { Plan } from '../../lib/config/plan.ts';
import { callsApiAsCaller, checkCredential } from '../../lib/config/settings/credential.ts';
import { type GatewaySettings, gatewaySettings } from '../../lib/config/settings/gateway.ts';
import { type McpSettings, mcpSettings } from '../../lib/config/settings/mcp.ts';
import { SETTING_NAMES, type TemplateSettings, templateSettings } from '../../lib/config/settings/names.ts';
import { MCP_PATH, signsInAtGateway } from '../../lib/config/settings/shared.ts';
import { signInSettings } from '../../lib/config/settings/sign-in.ts';
import { MAY_BE_EMPTY, parseSettings } from '../../lib/config/settings/values.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { Serverless } from '../project/framework.ts';

/** What only the stack, or Lambda, may set; with values of the right form, so that the rest can be checked. */
const NOT_PARAMETERS = {
  NOTES_OPEN: 'false',
  NOTES_SAMPLES: 'false',
  NOTES_MCP_URL: 'https://stack.invalid/',
  NOTES_TABLE: 'stack',
  NOTES_CALLERS_TABLE: 'stack',
  NOTES_AUDIT_TABLE: 'stack',
  NOTES_SIGNING_KEY: 'stack',
  NOTES_SIGN_IN_TABLE: 'stack',
  NOTES_SIGN_IN_KEY: 'stack',
  AWS_REGION: 'stack',
  AWS_ACCESS_KEY_ID: 'stack',
  AWS_SECRET_ACCESS_KEY: 'stack',
};

const DEFAULTS = { NOTES_PUBLIC_URL: `https://stack.invalid${MCP_PATH}`, NOTES_ISSUER: 'https://stack.invalid' };

const OWN_POOL = { NOTES_PROVIDER: 'cognito', NOTES_SIGN_IN_CLIENT_ID: 'stack' };

const PARAMETERS = SETTING_NAMES.filter((name) => !(name in NOT_PARAMETERS));

export interface Parameters {
  /** As they were written. */
  given: Record<string, string>;
  /** Parsed, with their defaults. What the stack sets is only a stand-in here. */
  settings: GatewaySettings & McpSettings & TemplateSettings;
  plan: Plan;
  ownPool: boolean;
  /** Whether the sign-in Lambda is deployed. */
  ownSignIn: boolean;
  /** How the MCP Lambda names a caller to an API, if it calls one. */
  credential: McpSettings['NOTES_API_CREDENTIAL'] | undefined;
}

/** `params.default`, then the stage's own, then `--param`. The shell's environment has no say. */
export function givenParameters(serverless: Serverless, flags: string[] = []): Record<string, string> {
  const { params = {} } = serverless.configurationInput;
  const flagged = flags.map((flag) => /^([^=]*)=?(.*)$/s.exec(flag)?.slice(1) ?? []);
  const all = {
    ...params.default,
    ...params[serverless.getProvider('aws').getStage()],
    ...Object.fromEntries(flagged),
  };
  const texts = Object.entries(all).map(([name, value]) => [name, String(value ?? '').trim()] as const);
  return Object.fromEntries(texts.filter(([name, text]) => text || MAY_BE_EMPTY.includes(name)));
}

/** Checks a stage's parameters with the Lambdas' own schemas. */
export function readParameters(given: Record<string, string>, plan: Plan): Parameters {
  const unknown = Object.keys(given).find((name) => !PARAMETERS.includes(name));
  if (unknown !== undefined) {
    const hint = `The parameters are ${PARAMETERS.join(', ')}.`;
    throw new Failure('invalid_input', `${unknown} is not a parameter of a deployed stage`, { hint });
  }
  const ownPool = given.NOTES_ISSUER === undefined;
  const environment = { ...DEFAULTS, ...(ownPool && OWN_POOL), ...given, ...NOT_PARAMETERS };
  const settings = {
    ...parseSettings(gatewaySettings, environment),
    ...parseSettings(mcpSettings, environment),
    ...parseSettings(templateSettings, environment),
  };
  const callsApi = callsApiAsCaller(plan.services, settings);
  if (callsApi) parseSettings(mcpSettings.superRefine(checkCredential), environment);
  const ownSignIn = signsInAtGateway(settings);
  if (ownSignIn) parseSettings(signInSettings, environment);
  return {
    given,
    settings,
    plan,
    ownPool,
    ownSignIn,
    credential: callsApi ? settings.NOTES_API_CREDENTIAL : undefined,
  };
}
