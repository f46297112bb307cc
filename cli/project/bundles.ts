import { createRequire } from 'node:module';
import { isAbsolute, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildOptions, build, type Metafile, type Plugin, stop } from 'esbuild';
import type { GatewayBuild, OptionalParts } from '../../functions/gateway.ts';
import type { Plan } from '../../lib/config/plan.ts';
import type { Lock } from '../../lib/core/lock.ts';
import type { Service } from '../../lib/core/service.ts';
import type { ModelFiles } from '../../lib/services/notes/meaning/model.ts';
import { modulePath } from '../package-root.ts';
import { buildFault, ownPackages, requireBanner } from './config-module.ts';
import type { Project } from './project.ts';

export const BUNDLING = {
  bundle: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  // Lambda runs Node 24; the local stack runs the same bundles on whatever Node started it.
  target: 'node20.19',
  outExtension: { '.js': '.mjs' },
  banner: requireBanner('import.meta.url'),
  logLevel: 'silent',
} satisfies BuildOptions;

const RUNTIME = 'onnxruntime-node';

const literal = JSON.stringify;
/** `JSON.parse` reads data faster than the JavaScript parser does, and takes `__proto__` for a plain key. */
const data = (value: unknown): string => `JSON.parse(${literal(literal(value))})`;

/** A project pays at a cold start only for what its config uses: each part's module, and which service needs it. */
const OPTIONAL: Record<keyof OptionalParts, [module: string, isNeededBy: (service: Service) => boolean]> = {
  remoteFor: ['functions/wiring/remote', ({ kind }) => kind === 'remote'],
  findBrokenRule: ['lib/safety/rules/judge', ({ tools }) => tools.some(({ policy }) => policy.rules?.length)],
  approvalSteps: ['lib/gateway/approval', ({ tools }) => tools.some(({ policy }) => policy.approval)],
  schemaFaults: ['lib/safety/schema-faults', ({ kind }) => kind !== 'notes'],
};

function modelSource({ id, folder, weights }: ModelFiles): string {
  return `import { resolve } from 'node:path';
    import { onnxModel } from ${literal(modulePath('lib/services/notes/meaning/onnx-model'))};
    const model = onnxModel({ ...${data({ id, weights })}, folder: resolve(import.meta.dirname, ${literal(folder)}) })`;
}

/** The model's runtime is native code, so no bundle holds it. It is shipped beside one, or is used where it is installed. */
function runtimeBeside(model: ModelFiles | undefined): Plugin {
  const path =
    model && isAbsolute(model.folder) ? pathToFileURL(createRequire(import.meta.url).resolve(RUNTIME)).href : RUNTIME;
  return {
    name: 'runtime-beside',
    setup: (builder) => builder.onResolve({ filter: new RegExp(`^${RUNTIME}$`) }, () => ({ path, external: true })),
  };
}

/** The source of each function's entry point: its factory, called with what the project gives it. */
function entries({ configPath, config }: Project, plan: Plan, lock: Lock, model?: ModelFiles): Record<string, string> {
  const forGateway: GatewayBuild = { services: plan.services, keep: plan.keep, lock };
  const needed = Object.entries(OPTIONAL).filter(([, [, isNeededBy]]) => plan.services.some(isNeededBy));
  return {
    gateway: `import { gatewayLambda } from ${literal(modulePath('functions/gateway'))};
      ${needed.map(([part, [module]]) => `import { ${part} } from ${literal(modulePath(module))};`).join('')}
      export const handler = gatewayLambda({ ...${data(forGateway)}, ${needed.map(([part]) => part)} });`,
    mcp: `import { mcpLambda } from ${literal(modulePath('functions/mcp'))};
      ${configPath ? `import config from ${literal(configPath)}` : `const config = ${data(config)}`};
      ${model ? modelSource(model) : 'let model'};
      export const handler = mcpLambda({ ...${data(plan)}, config, model });`,
    'sign-in': `import { signInLambda } from ${literal(modulePath('functions/sign-in'))};
      export const handler = signInLambda(${data({ services: plan.services })});`,
  };
}

/** Writes one `NAME.mjs` a function into `outdir`, and says what went into each. It is quick, so nothing is cached. */
export async function buildBundles(
  project: Project,
  plan: Plan,
  lock: Lock,
  outdir: string,
  model?: ModelFiles,
): Promise<Record<string, Metafile>> {
  const built = Object.entries(entries(project, plan, lock, model)).map(async ([name, contents]) => {
    const { metafile } = await build({
      ...BUNDLING,
      absWorkingDir: project.root,
      stdin: { contents, resolveDir: project.root },
      outfile: join(outdir, `${name}.mjs`),
      plugins: [ownPackages(), runtimeBeside(model)],
      // oidc-provider tells its models apart by the names of their classes.
      keepNames: name === 'sign-in',
      metafile: true,
    });
    return [name, metafile] as const;
  });
  return Object.fromEntries(await Promise.all(built).catch(buildFault).finally(stop));
}
