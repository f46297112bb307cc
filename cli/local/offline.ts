import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { Failure } from '../../lib/core/failure.ts';
import type { Service } from '../../lib/core/service.ts';
import { projectModelIfAny } from '../import/model/project-model.ts';
import type { Serverless } from '../project/framework.ts';
import type { Project } from '../project/project.ts';
import { DEFAULT_DATA } from '../project/target.ts';
import { LOOPBACK, listen } from '../terminal/loopback-server.ts';
import { fail, warn } from '../terminal/output.ts';
import { claimDataFolder, folderFault } from './data-folder.ts';
import { localSettings, PARTS, type Part } from './environment.ts';
import { buildLambdas, configureLambdas, invokeThroughOffline, routeAnyService } from './lambdas.ts';
import { importLocalSource, localSources } from './notes.ts';
import { showLogsReadably } from './readable-log.ts';
import { announceReady, untilReady } from './ready.ts';
import type { LocalStack, OfflineOptions } from './stack.ts';
import { announceStack, withdrawStack } from './state.ts';
import { steerTraffic } from './traffic.ts';
import { readVersion } from './version.ts';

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

/** npm runs a command through a shell, which does not pass a SIGTERM on. When that shell is gone, so are we. */
function endWithNpm(): void {
  const parent = process.ppid;
  if (!/notes-mcp|serverless|sls/.test(process.env.npm_lifecycle_script ?? '')) return;
  setInterval(() => process.ppid === parent || process.exit(0), 200).unref();
}

/** A fault in one of the config's sources need not stop the stack. */
async function publishAtStart(stack: LocalStack): Promise<void> {
  for (const source of localSources(stack)) {
    await importLocalSource(stack, source).catch((error: unknown) => {
      if (stack.options.notes !== undefined || !(error instanceof Failure)) throw error;
      warn(`warning: source ${source.name}: ${error.sentence}`);
    });
  }
}

/** Builds, starts the stand-ins and sets the local settings. serverless-offline then starts the rest. */
export async function prepareOffline(serverless: Serverless, project: Project, options: OfflineOptions): Promise<void> {
  endWithNpm();
  if (!options.json) showLogsReadably();
  const port = firstPort(options);
  const ports = byPart((offset) => port + offset);
  const urls = byPart((offset) => `http://${LOOPBACK}:${port + offset}`);
  const data = resolve(options.from ?? '', options.data ?? DEFAULT_DATA);
  const sampleApi = wantsSampleApi(options);
  if (options.owner !== undefined && options.notes === undefined)
    throw new Failure('invalid_input', '--owner needs --notes');
  const settingsFor = (services: readonly Service[]) =>
    localSettings({ urls, open: options.open === true, sampleApi, services, shell: process.env });
  const version = readVersion(project, { name: serverless.getProvider('aws').getStage(), isLocal: true });
  const settings = settingsFor(version.plan.services);

  for (const part of PARTS) await (await listen(createServer(), ports[part])).stop();
  const started = await claimDataFolder(data);

  // Loaded only now, so that a wrong flag or a taken port is named at once.
  const { startStandIns } = await import('./stand-ins.ts');
  const model = await projectModelIfAny(project);
  const stack: LocalStack = { options, data, urls, settingsFor, version, settings, model };
  const invoke = invokeThroughOffline(urls.invoke, serverless.service.functions.mcp.name);
  const starting = [buildLambdas(stack), startStandIns(stack, { ports, sampleApi, invoke })] as const;
  const [inputs] = await Promise.all(starting).catch(folderFault(data));
  const follow = options.watch
    ? await (await import('./reload/reload.ts')).watchProject(serverless, stack, inputs)
    : undefined;
  await publishAtStart(stack);
  announceStack(data, settings.environment, version.inventory);
  process.once('exit', () => withdrawStack(data));
  started();
  (await import('./start-warnings.ts')).warnOfLikelyMistakes(stack);

  configureLambdas(serverless, settings);
  if (follow) routeAnyService(serverless);
  const fixed = { host: LOOPBACK, httpPort: port, lambdaPort: ports.invoke, location: data };
  Object.assign(options, { ...fixed, noSponsor: true, disableCookieValidation: true });
  untilReady(stack)
    .then(() => {
      const traffic = steerTraffic(serverless);
      announceReady(stack);
      return follow?.(traffic);
    })
    .catch(fail);
}
