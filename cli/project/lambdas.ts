import { gatewaySettings } from '../../lib/config/settings/gateway.ts';
import { mcpSettings } from '../../lib/config/settings/mcp.ts';
import { signInSettings } from '../../lib/config/settings/sign-in.ts';

/**
 * The Lambdas, by their names in `serverless.yml`. Each is made by `factory` in `functions/ENTRY.ts`, and is bundled as
 * `ENTRY.mjs`. Their sizes, time-outs and routes are in `deploy/stack.yml`.
 */
export const LAMBDAS = {
  gateway: { entry: 'gateway', factory: 'gatewayLambda', role: 'GatewayRole', settings: gatewaySettings },
  mcp: { entry: 'mcp', factory: 'mcpLambda', role: 'McpRole', settings: mcpSettings },
  signIn: { entry: 'sign-in', factory: 'signInLambda', role: 'SignInRole', settings: signInSettings },
} as const;

export type LambdaName = keyof typeof LAMBDAS;
export const LAMBDA_NAMES = Object.keys(LAMBDAS) as LambdaName[];
