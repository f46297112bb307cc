import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { tokenAudience } from '../../lib/config/settings/shared.ts';
import type { Environment } from '../../lib/config/settings/values.ts';
import { printJson } from '../terminal/output.ts';
import { startDynamoDb } from './dynamodb.ts';
import { type Part, secretNames } from './environment.ts';
import { type Invoke, startFunctionUrl } from './function-url.ts';
import { startIssuer } from './issuer/issuer.ts';
import { startKms } from './kms.ts';
import { lendModel } from './lent-model.ts';
import { startSampleApi } from './sample-api.ts';
import type { LocalStack } from './stack.ts';

interface Options {
  ports: Record<Part, number>;
  sampleApi: boolean;
  invoke: Invoke;
}

/** Those that a token may be exchanged for. */
function knownApis({ settings: { mcp }, version }: LocalStack): string[] {
  return [
    mcp.NOTES_API_AUDIENCE ?? mcp.NOTES_API_URL ?? [],
    version.plan.services.flatMap(({ api }) => (api?.credential === 'caller' ? api.url : [])),
  ].flat();
}

/** Everything that AWS, or the team, would provide around the Lambdas. It follows the stack through reloads. */
export async function startStandIns(stack: LocalStack, { ports, sampleApi, invoke }: Options): Promise<void> {
  const { data, settings } = stack;
  const { mcp } = settings;
  const apis = { includes: (url: string): boolean => knownApis(stack).includes(url) };
  const secrets = (): Environment =>
    Object.fromEntries(
      secretNames(stack.settings, stack.version.plan.services).map((name) => [name, process.env[name]]),
    );
  const resource = mcp.NOTES_PUBLIC_URL;
  const audience = tokenAudience(mcp);

  function log(entry: object): void {
    const line = { service: 'sample-api', time: new Date().toISOString(), ...entry };
    appendFileSync(join(data, 'sample-api.log'), `${JSON.stringify(line)}\n`);
    printJson(line);
  }

  lendModel(() => stack.model);
  const sample = { issuer: mcp.NOTES_ISSUER, gateway: new URL(resource).origin, log };
  await startDynamoDb(ports.dynamodb, join(data, 'dynamodb'));
  await startFunctionUrl(ports.functionUrl, invoke);
  await startIssuer(ports.issuer, { data, resource, audience, scope: mcp.NOTES_SCOPE, apis });
  await startKms(ports.kms, data, secrets);
  if (sampleApi) await startSampleApi(ports.sampleApi, sample);
}
