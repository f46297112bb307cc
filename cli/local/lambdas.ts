import { join, resolve } from 'node:path';
import { endpointPath } from '../../lib/core/service.ts';
import { allowedOrigins } from '../../lib/gateway/request/check-origin.ts';
import { METADATA_PATH } from '../../lib/identity/resource.ts';
import { send } from '../../lib/platform/http/send.ts';
import { corsFor } from '../deploy/cors.ts';
import { buildBundles } from '../project/bundles.ts';
import type { Serverless } from '../project/framework.ts';
import { setEnvironments } from '../project/stack.ts';
import type { LocalSettings } from './environment.ts';
import type { Invoke } from './function-url.ts';
import type { LocalStack } from './stack.ts';

/** Gives the files that went into the bundles. */
export async function buildLambdas({ data, version, model }: LocalStack): Promise<string[]> {
  const { project, plan, lock } = version;
  const { mcp } = await buildBundles(project, plan, lock, join(data, 'dist'), model && { ...model, isLent: true });
  return Object.keys(mcp?.inputs ?? {}).map((input) => resolve(project.root, input));
}

/** It holds for each instance that serverless-offline starts from now on. */
export function configureLambdas(serverless: Serverless, { environment, gateway, signIn }: LocalSettings): void {
  const { service } = serverless;
  // serverless-offline hands every AWS_ variable of this process to the handlers, real credentials included.
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
  setEnvironments(serverless, environment, signIn !== undefined);
  service.provider.httpApi.cors = corsFor(allowedOrigins(gateway.NOTES_PUBLIC_URL, gateway.NOTES_ALLOWED_ORIGINS));
}

/** Routes are fixed at the start, so a service that a reload adds needs these. */
export function routeAnyService({ service }: Serverless): void {
  const path = endpointPath('{service}');
  service.functions.gateway.events.push({ httpApi: `ANY ${path}` }, { httpApi: `GET ${METADATA_PATH}${path}` });
}

export function invokeThroughOffline(invokeUrl: string, functionName: string): Invoke {
  const url = new URL(`/2015-03-31/functions/${functionName}/invocations`, invokeUrl);
  return async (event) => {
    const limits = { timeoutMs: 30_000, maxBytes: 6 * 1024 * 1024 };
    return JSON.parse((await send(url, { method: 'POST', body: JSON.stringify(event), ...limits })).body.toString());
  };
}
