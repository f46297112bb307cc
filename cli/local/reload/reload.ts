import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../../../lib/core/failure.ts';
import { ALL_SERVICES, endpointUrl } from '../../../lib/core/service.ts';
import { projectModelIfAny } from '../../import/model/project-model.ts';
import type { Serverless } from '../../project/framework.ts';
import { errorSentence, print, printJson, warn } from '../../terminal/output.ts';
import { buildLambdas, configureLambdas } from '../lambdas.ts';
import { importLocalSource, type LocalSource, localSources } from '../notes.ts';
import { serviceUrls, warmUp } from '../ready.ts';
import type { LocalStack } from '../stack.ts';
import { warnOfLikelyMistakes } from '../start-warnings.ts';
import { announceStack } from '../state.ts';
import type { Traffic } from '../traffic.ts';
import { ConfigReader } from './reader.ts';
import { fileWatcher, Saves, watchedBy } from './watch.ts';

function bundlesDigest({ data }: LocalStack): string {
  const bundles = readdirSync(join(data, 'dist')).filter((file) => file.endsWith('.mjs'));
  return bundles
    .reduce((hash, file) => hash.update(readFileSync(join(data, 'dist', file))), createHash('sha256'))
    .digest('hex');
}

function tellOfReload(stack: LocalStack, before: LocalStack): void {
  const services = serviceUrls(stack);
  const added = Object.keys(services).filter((name) => !Object.hasOwn(serviceUrls(before), name));
  // An assistant that was set up for the notes alone would never see the new tools.
  const all = endpointUrl(ALL_SERVICES, stack.settings.gateway.NOTES_PUBLIC_URL);
  warnOfLikelyMistakes(stack, before);
  if (stack.options.json) printJson({ reloaded: true, services });
  else print(['Reloaded.', ...added.map((name) => `${name} is at ${all}, and alone at ${services[name]}`)].join(' '));
}

/**
 * Notes each save from now on. What it gives, called once the stack is ready, keeps the stack in step with them.
 *
 * @param inputs the files in the MCP Lambda's bundle
 */
export async function watchProject(
  serverless: Serverless,
  stack: LocalStack,
  inputs: string[],
): Promise<(traffic: Traffic) => Promise<never>> {
  const reader = new ConfigReader(resolve(stack.options.from ?? ''), serverless.getProvider('aws').getStage());
  const saves = new Saves();
  let watched = watchedBy(stack, inputs);
  let isBroken = false;

  const watch = fileWatcher(stack.data, (path) => {
    if (path === join(serverless.serviceDir, 'serverless.yml')) warn('note: serverless.yml is read only at the start.');
    // The save may mend a config that hangs.
    if (watched.isCode(path)) reader.giveUp();
    if (watched.isCode(path) || watched.sourcesWith(path).length > 0) saves.add(path);
  });
  await watch(watched.paths);

  /** Changes nothing unless all of it works. Gives whether there is a new version to run. */
  async function rebuild(): Promise<boolean> {
    const { configPath } = stack.version.project;
    // Without it the notes alone would be served, as in any folder that has no config.
    if (configPath && !existsSync(configPath)) throw new Failure('not_found', `${configPath} is gone`);
    const version = await reader.read();
    if (!version) return false;
    const settings = stack.settingsFor(version.plan.services);
    // To open the model again would read and hash all of it.
    const keepsModel = isDeepStrictEqual(version.inventory.search.meaning, stack.version.inventory.search.meaning);
    const model = (keepsModel && stack.model) || (await projectModelIfAny(version.project));
    const next = { ...stack, version, settings, model };
    const before = bundlesDigest(stack);
    watched = watchedBy(next, await buildLambdas(next));
    Object.assign(stack, next);
    configureLambdas(serverless, settings);
    announceStack(stack.data, settings.environment, version.inventory);
    const isNew = isBroken || bundlesDigest(stack) !== before;
    isBroken = false;
    return isNew;
  }

  function tellOfFault(error: unknown): false {
    isBroken = true;
    warn(`error: ${errorSentence(error)}`);
    warn('The last good version keeps running.');
    return false;
  }

  async function republish(source: LocalSource): Promise<void> {
    // Nobody is asked before notes go, since the folder is what its owner wants served.
    await importLocalSource(stack, source, Number.POSITIVE_INFINITY).catch((error: unknown) => {
      warn(`error: source ${source.name}: ${errorSentence(error)}`);
      warn('Its last good notes are still served.');
    });
  }

  async function reload(paths: string[], traffic: Traffic): Promise<void> {
    const before = { ...stack };
    const known = localSources(before).map(({ settings }) => settings);
    const isRebuilt = paths.some(watched.isCode) && (await rebuild().catch(tellOfFault));
    await watch(watched.paths);
    const saved = new Set(paths.flatMap(watched.sourcesWith).map(({ name }) => name));
    const sources = localSources(stack).filter(({ name, settings }) => saved.has(name) || !known.includes(settings));
    for (const source of sources) await republish(source);
    // An instance would keep its notes for ten seconds more.
    if (isRebuilt || sources.length > 0) await traffic.replaceLambdas().then(() => warmUp(stack));
    if (isRebuilt) tellOfReload(stack, before);
  }

  return async (traffic) => {
    for (;;) {
      // Not at once, or it would slow the Lambdas' own start.
      const preparing = setTimeout(() => reader.prepare(), 1000);
      await saves.any();
      clearTimeout(preparing);
      await traffic.holding(async () => {
        while (saves.areWaiting) await reload(await saves.take(), traffic);
      });
    }
  };
}
