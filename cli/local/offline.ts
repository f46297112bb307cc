import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { planOf } from '../../lib/config/plan.ts';
import { Failure } from '../../lib/core/failure.ts';
import { ALL_SERVICES, mainService, urlOf } from '../../lib/core/service.ts';
import { allowedOrigins } from '../../lib/gateway/check-origin.ts';
import { send } from '../../lib/platform/http/send.ts';
import type { Model } from '../../lib/services/notes/meaning/model.ts';
import { corsFor } from '../deploy/cors.ts';
import { projectModelIfAny } from '../model/project-model.ts';
import { fail, printJson, warn } from '../output.ts';
import { buildBundles } from '../project/bundles.ts';
import type { Serverless } from '../project/framework.ts';
import { takeInventory } from '../project/inventory.ts';
import { readLock } from '../project/lock-file.ts';
import { lockToServe } from '../project/lock-to-serve.ts';
import type { Project } from '../project/project.ts';
import { setSignIn } from '../project/stack.ts';
import { configuredSources } from '../sources/choose.ts';
import { importTarget, type Target } from '../target.ts';
import { claimDataFolder, folderFault } from './data-folder.ts';
import { type LocalSettings, localSettings, PARTS, type Part } from './environment.ts';
import type { Invoke } from './function-url.ts';
import { LOOPBACK, listen } from './listen.ts';
import { printNextSteps, untilReady } from './ready.ts';
import { announceStack, DEFAULT_DATA, withdrawStack } from './state.ts';
import { localTarget } from './target.ts';

/** The command line of `serverless offline`. serverless-offline reads this same object after us. */
export interface OfflineOptions {
  httpPort?: string | number;
  data?: string;
  notes?: string;
  owner?: string;
  open?: boolean;
  'notes-api'?: string;
  from?: string;
  json?: boolean;
}

function byPart<Value>(value: (offset: number) => Value): Record<Part, Value> {
  return Object.fromEntries(PARTS.map((part, offset) => [part, value(offset)])) as Record<Part, Value>;
}

function firstPort({ httpPort = 8090 }: OfflineOptions): number {
  const port = Number(httpPort);
  const highest = 65_536 - PARTS.length;
  if (Number.isInteger(port) && port >= 1 && port <= highest) return port;
  throw new Failure('invalid_input', `the port must be a whole number from 1 to ${highest}`);
}

function wantsSampleApi({ 'notes-api': api, notes }: OfflineOptions): boolean {
  if (api === undefined) return false;
  if (api !== 'sample') {
    throw new Failure('invalid_input', '--notes-api takes "sample"', { hint: 'For your own API, set NOTES_API_URL.' });
  }
  if (notes) throw new Failure('invalid_input', '--notes and --notes-api are two sources', { hint: 'Use one.' });
  return true;
}

function invokeThroughOffline(invokeUrl: string, functionName: string): Invoke {
  const url = new URL(`/2015-03-31/functions/${functionName}/invocations`, invokeUrl);
  return async (event) => {
    const limits = { timeoutMs: 30_000, maxBytes: 6 * 1024 * 1024 };
    return JSON.parse((await send(url, { method: 'POST', body: JSON.stringify(event), ...limits })).body.toString());
  };
}

function configure(serverless: Serverless, { environment, gateway, signIn }: LocalSettings): void {
  const { service } = serverless;
  // serverless-offline hands every AWS_ variable of this process to the handlers, real credentials included.
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
  service.functions.gateway.environment = environment;
  service.functions.mcp.environment = { ...service.functions.mcp.environment, ...environment };
  setSignIn(serverless, signIn && environment);
  service.provider.httpApi.cors = corsFor(allowedOrigins(gateway.NOTES_PUBLIC_URL, gateway.NOTES_ALLOWED_ORIGINS));
}

/** npm runs a command through a shell, which does not pass a SIGTERM on. When that shell is gone, so are we. */
function endWithNpm(): void {
  const parent = process.ppid;
  if (!/notes-mcp|serverless|sls/.test(process.env.npm_lifecycle_script ?? '')) return;
  setInterval(() => process.ppid === parent || process.exit(0), 200).unref();
}

/** Publishes the folder of `--notes`, or else the config's sources. A fault in those need not stop the stack. */
async function publishAtStart(project: Project, options: OfflineOptions, target: Target, model?: Model): Promise<void> {
  const { from = '', notes, owner, json, data } = options;
  if (notes === undefined && (target.readsApi || configuredSources(project).length === 0)) return;
  const { importNotes } = await import('../commands/import.ts');
  const dir = notes === undefined ? undefined : resolve(from, notes);
  await importNotes(dir, { owner, json, data, project, model: model ?? null }, importTarget(target)).catch(
    (error: unknown) => {
      if (dir !== undefined || !(error instanceof Failure)) throw error;
      warn(`warning: ${error.sentence}`);
    },
  );
}

/** Builds, starts the stand-ins and sets the local settings. serverless-offline then starts the rest. */
export async function prepareOffline(serverless: Serverless, project: Project, options: OfflineOptions): Promise<void> {
  endWithNpm();
  const port = firstPort(options);
  const ports = byPart((offset) => port + offset);
  const urls = byPart((offset) => `http://${LOOPBACK}:${port + offset}`);
  const { from = '', owner, json } = options;
  const data = resolve(from, options.data ?? DEFAULT_DATA);
  const open = options.open === true;
  const sampleApi = wantsSampleApi(options);
  if (owner !== undefined && options.notes === undefined) throw new Failure('invalid_input', '--owner needs --notes');
  const plan = planOf(project.config, { name: serverless.getProvider('aws').getStage(), isLocal: true });
  const { services } = plan;
  const lock = lockToServe(project.config, readLock(project.root));
  const settings = localSettings({ urls, open, sampleApi, services, shell: process.env });

  for (const part of PARTS) await (await listen(createServer(), ports[part])).stop();
  const started = await claimDataFolder(data);

  // Loaded only now, so that a wrong flag or a taken port is named at once.
  const { startStandIns } = await import('./stand-ins.ts');
  const invoke = invokeThroughOffline(urls.invoke, serverless.service.functions.mcp.name);
  const model = await projectModelIfAny(project);
  await Promise.all([
    startStandIns({ ports, data, settings, services, sampleApi, invoke }),
    buildBundles(project, plan, lock, join(data, 'dist'), model),
  ]).catch(folderFault(data));
  await publishAtStart(project, options, localTarget(data, settings.environment), model);
  announceStack(data, settings.environment, takeInventory(project.config, plan, lock));
  process.once('exit', () => withdrawStack(data));
  started();
  (await import('./start-warnings.ts')).warnOfLikelyMistakes(settings, project, services);

  configure(serverless, settings);
  const fixed = { host: LOOPBACK, httpPort: port, lambdaPort: ports.invoke, location: data };
  Object.assign(options, { ...fixed, noSponsor: true, disableCookieValidation: true });
  const publicUrl = settings.gateway.NOTES_PUBLIC_URL;
  const served = Object.fromEntries(services.map(({ name }) => [name, urlOf(name, publicUrl)]));
  const announce = (): void =>
    json
      ? printJson({
          ready: true,
          url: urlOf(mainService(services), publicUrl),
          all: urlOf(ALL_SERVICES, publicUrl),
          open,
          services: served,
        })
      : printNextSteps(Object.keys(served), settings, options.data);
  untilReady(urls, publicUrl).then(announce, fail);
}
