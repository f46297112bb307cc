import { join } from 'node:path';
import { buildPlan } from '../../lib/config/plan.ts';
import { Failure } from '../../lib/core/failure.ts';
import { remember } from '../../lib/core/remember.ts';
import type { OfflineOptions } from '../local/stack.ts';
import { buildBundles } from '../project/bundles.ts';
import type { Serverless } from '../project/framework.ts';
import { currentLock } from '../project/lock-file.ts';
import { loadProject } from '../project/project.ts';
import { addFunctions, addResources } from '../project/stack.ts';
import { fail } from '../terminal/output.ts';

const OFFLINE_OPTIONS = {
  data: { type: 'string', usage: 'The folder that keeps the local state.' },
  notes: { type: 'string', usage: "A folder of notes to import, in place of the config's sources." },
  owner: { type: 'string', usage: 'The owner of notes whose front matter names none.' },
  open: { type: 'boolean', usage: 'Turn sign-in off.' },
  'notes-api': { type: 'string', usage: '"sample" puts the sample HTTP API behind the tools.' },
  from: { type: 'string', usage: 'The folder that --data and --notes are relative to.' },
  watch: { type: 'boolean', usage: 'Reload the config, the tools and the notes when they change.' },
  json: { type: 'boolean', usage: "Print JSON: one line when the stack is ready, and the Lambdas' logs as they are." },
};

/** A foreseen fault, or the system's, ends in one line, not in the framework's report with a stack trace. */
function oneLine(work: () => Promise<unknown>): () => Promise<unknown> {
  return () =>
    work().catch((error: Error) =>
      error instanceof Failure || 'syscall' in error ? fail(error) : Promise.reject(error),
    );
}

/** `deploy function` bypasses the template, so it would leave a changed grant or role as it was, and not say so. */
async function refuseOneFunction(): Promise<never> {
  throw new Failure('invalid_input', 'the Lambdas share a lock and settings, so none is deployed alone', {
    hint: 'Run "npx sls deploy".',
  });
}

/** Makes `serverless offline` the whole local stack, and `serverless deploy` need no step before it. */
export class NotesPlugin {
  readonly commands = { offline: { options: OFFLINE_OPTIONS, commands: { start: { options: OFFLINE_OPTIONS } } } };
  readonly hooks: Record<string, () => Promise<unknown>>;
  /** The framework calls it before it checks its configuration. */
  readonly asyncInit: () => Promise<unknown>;

  constructor(serverless: Serverless, options: OfflineOptions & { param?: string[] }) {
    const project = remember(() => loadProject(options.from ?? serverless.serviceDir));
    const offline = oneLine(async () =>
      (await import('../local/offline.ts')).prepareOffline(serverless, await project(), options),
    );
    const stage = oneLine(async () => {
      const loaded = await project();
      const plan = buildPlan(loaded.config, { name: serverless.getProvider('aws').getStage(), isLocal: false });
      addResources(serverless);
      (await import('../deploy/stage.ts')).prepareStage(serverless, loaded.config, plan, options.param);
      const lock = currentLock(loaded);
      (await import('../deploy/inventory.ts')).addInventory(serverless, loaded.config, plan, lock);
      const dist = join(serverless.serviceDir, 'dist');
      const model = await (await import('../import/model/ship.ts')).shipModel(
        loaded,
        serverless.service.functions.mcp,
        dist,
      );
      await buildBundles(loaded, plan, lock, dist, model);
    });
    this.asyncInit = oneLine(async () => addFunctions(serverless, Object.keys((await project()).config.services)));
    this.hooks = {
      'before:offline:start': offline,
      'before:offline:start:init': offline,
      'before:package:cleanup': stage,
      'before:deploy:function:initialize': oneLine(refuseOneFunction),
    };
  }
}
