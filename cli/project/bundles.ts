import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, isAbsolute, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildOptions, type BuildResult, build, type Metafile, type Plugin, stop } from 'esbuild';
import type { GatewayBuild, OptionalParts } from '../../functions/gateway.ts';
import type { Plan } from '../../lib/config/plan.ts';
import type { Lock } from '../../lib/core/lock.ts';
import type { Service } from '../../lib/core/service.ts';
import type { ModelFiles } from '../../lib/services/notes/meaning/model.ts';
import { buildFault, ownPackages, requireBanner } from './config-module.ts';
import { writeWhole } from './files.ts';
import { LAMBDA_NAMES, LAMBDAS, type LambdaName } from './lambdas.ts';
import { modulePath } from './package-root.ts';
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
  approvalsFor: ['functions/wiring/approval', ({ tools }) => tools.some(({ policy }) => policy.approval)],
  schemaFaults: ['lib/safety/schema-faults', ({ kind }) => kind !== 'notes'],
};

function modelSource({ folder, ...about }: ModelFiles): string {
  return `import { resolve } from 'node:path';
    import { onnxModel } from ${literal(modulePath('lib/services/notes/meaning/onnx-model'))};
    const model = onnxModel({ ...${data(about)}, folder: resolve(import.meta.dirname, ${literal(folder)}) })`;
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

/** To `import` one of Node's modules loads every part of it, at each cold start. To `require` it loads what is used. */
const requiredBuiltins: Plugin = {
  name: 'required-builtins',
  setup(builder) {
    builder.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'builtin' } : undefined,
    );
    builder.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require(${literal(path)})`,
    }));
  },
};

/** Few calls meet YAML, and to load its parser would take 8 ms of every cold start. */
const yamlOnFirstUse: Plugin = {
  name: 'yaml-on-first-use',
  setup(builder) {
    builder.onResolve({ filter: /^yaml$/ }, ({ importer, resolveDir }) =>
      importer === modulePath('lib/safety/redact/yaml') ? { path: resolveDir, namespace: 'yaml' } : undefined,
    );
    builder.onLoad({ filter: /./, namespace: 'yaml' }, ({ path }) => ({
      contents: "module.exports = new Proxy({}, { get: (_, name) => require('yaml')[name] })",
      resolveDir: path,
    }));
  },
};

/** The local stack lends its own model to the MCP Lambda. */
type BundledModel = ModelFiles & { isLent?: boolean };

function lentModelSource(model: BundledModel): string {
  return `import { borrowModel } from ${literal(modulePath('cli/local/lent-model'))};
    const model = borrowModel(${data(model)})`;
}

/** What a bundle calls to get its project's data. It is declared at the end, so a reload can change it with no build. */
const DATA = '__notesMcpData';

/** What a Lambda's factory gets: the project's `given` data, and the `parts` that `code` declares. */
interface Inputs {
  given: object;
  code?: string;
  parts?: string[];
}

function inputs(
  { configPath, config }: Project,
  plan: Plan,
  lock: Lock,
  model?: BundledModel,
): Record<LambdaName, Inputs> {
  const { services, keep } = plan;
  const needed = Object.entries(OPTIONAL).filter(([, [, isNeededBy]]) => services.some(isNeededBy));
  return {
    gateway: {
      given: { services, keep, lock } satisfies GatewayBuild,
      code: needed.map(([part, [module]]) => `import { ${part} } from ${literal(modulePath(module))};`).join(''),
      parts: needed.map(([part]) => part),
    },
    mcp: {
      given: plan,
      code: `${configPath ? `import config from ${literal(configPath)}` : `const config = ${data(config)}`};
        ${model ? (model.isLent ? lentModelSource : modelSource)(model) : 'let model'}`,
      parts: ['config', 'model'],
    },
    signIn: { given: { services } },
  };
}

function entrySource(name: LambdaName, { code = '', parts = [] }: Inputs): string {
  const { entry, factory } = LAMBDAS[name];
  return `import { ${factory} } from ${literal(modulePath(`functions/${entry}`))};
    ${code};
    export const handler = ${factory}({ ...${DATA}(), ${parts} });`;
}

type Built = BuildResult<{ write: false; metafile: true }>;

function bundle(name: string, contents: string, root: string, model?: ModelFiles): Promise<Built> {
  return build({
    ...BUNDLING,
    absWorkingDir: root,
    stdin: { contents, resolveDir: root },
    // It is written elsewhere. Named here, its source map gives each file's path within the project.
    outfile: join(root, `${name}.mjs`),
    write: false,
    sourcemap: name === 'mcp' && 'external',
    sourcesContent: false,
    plugins: [ownPackages(), runtimeBeside(model), requiredBuiltins, yamlOnFirstUse],
    // oidc-provider tells its models apart by the names of their classes.
    keepNames: name === 'sign-in',
    metafile: true,
  });
}

/** By entry point. Only the MCP Lambda holds a project's code, so a reload builds no other bundle again. */
const builtBefore = new Map<string, Built>();

/** Writes one `NAME.mjs` a function into `outdir`, or none if one fails, and says what went into each. */
export async function buildBundles(
  project: Project,
  plan: Plan,
  lock: Lock,
  outdir: string,
  model?: BundledModel,
): Promise<Record<string, Metafile>> {
  // esbuild's process ends with this build, and would spend a quarter of it on collecting garbage.
  process.env.GOGC ??= '800';
  const all = inputs(project, plan, lock, model);
  const building = LAMBDA_NAMES.map(async (name) => {
    const [source, { entry }] = [entrySource(name, all[name]), LAMBDAS[name]];
    const result = builtBefore.get(source) ?? (await bundle(entry, source, project.root, model));
    if (name !== 'mcp') builtBefore.set(source, result);
    return { entry, given: all[name].given, ...result };
  });
  const built = await Promise.all(building).catch(buildFault).finally(stop);
  mkdirSync(outdir, { recursive: true });
  for (const { given, outputFiles } of built) {
    for (const { path, text } of outputFiles) {
      const ending = path.endsWith('.mjs') ? `function ${DATA}(){return ${data(given)}}\n` : '';
      writeWhole(join(outdir, basename(path)), text + ending, 0o644);
    }
  }
  return Object.fromEntries(built.map(({ entry, metafile }) => [entry, metafile]));
}
