import { dirname, join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildFailure, type BuildOptions, build, type Plugin } from 'esbuild';
import { CONFIG_FILE } from '../../lib/config/config.ts';
import { causeChain, Failure } from '../../lib/core/failure.ts';
import { inSourceLines } from '../../lib/core/source-lines.ts';
import { modulePath, packagePath } from './package-root.ts';

/**
 * A config's `notes-mcp` and `zod` are this package's own, whatever is installed beside it. So it loads before
 * `npm install` has run, and a bundle holds one copy of each. With `keepZodOut`, it shares the one already loaded.
 */
export function ownPackages(keepZodOut = false): Plugin {
  return {
    name: 'own-packages',
    setup(builder) {
      builder.onResolve({ filter: /^notes-mcp$/ }, () => ({ path: modulePath('lib/index') }));
      // A system makes its schemas as it loads, which would otherwise keep it in a bundle that never names it.
      builder.onResolve({ filter: /^\.\/systems\// }, ({ importer, path, resolveDir }) =>
        importer === modulePath('lib/index') ? { path: join(resolveDir, path), sideEffects: false } : undefined,
      );
      builder.onResolve({ filter: /^zod(?:\/v4)?$/ }, async ({ importer, kind, pluginData }) => {
        const isOthers = importer.includes(`${sep}node_modules${sep}`) && !importer.startsWith(packagePath());
        if (isOthers || pluginData) return undefined;
        const ours = await builder.resolve('zod', { kind, resolveDir: packagePath(), pluginData: true });
        return keepZodOut ? { path: pathToFileURL(ours.path).href, external: true } : ours;
      });
    },
  };
}

/** Lets a CommonJS dependency inside an ES bundle require Node's own modules. */
export function requireBanner(from: string): BuildOptions['banner'] {
  return { js: `import{createRequire as __createRequire}from'node:module';const require=__createRequire(${from});` };
}

/** esbuild's first error, on one line. */
export function buildFault(cause: BuildFailure): never {
  const { text = cause.message, location } = cause.errors?.[0] ?? {};
  const where = location ? `${location.file}:${location.line}:${location.column + 1}: ` : '';
  throw new Failure('invalid_input', `${where}${text}`, { cause });
}

/** What a stack trace calls the config's bundle. */
const SCRIPT_NAME = 'bundled-config';

/** Where in the bundle's source an error was thrown, as words to follow its message. */
function placeThrown(error: unknown, map: string): string {
  const [place] = new RegExp(`${SCRIPT_NAME}:\\d+:\\d+`).exec(error instanceof Error ? String(error.stack) : '') ?? [];
  return place ? ` (at ${inSourceLines(place, SCRIPT_NAME, map)})` : '';
}

/** Runs a config, which is TypeScript, and gives its default export. */
export async function importConfig(path: string): Promise<unknown> {
  const { outputFiles } = await build({
    absWorkingDir: dirname(path),
    entryPoints: [path],
    bundle: true,
    write: false,
    outfile: 'config.mjs',
    sourcemap: 'external',
    sourcesContent: false,
    footer: { js: `//# sourceURL=${SCRIPT_NAME}` },
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    banner: requireBanner(JSON.stringify(path)),
    // It is loaded from a data: URL, against which no path resolves.
    define: {
      'import.meta.url': JSON.stringify(pathToFileURL(path)),
      'import.meta.dirname': JSON.stringify(dirname(path)),
    },
    plugins: [ownPackages(true)],
    logLevel: 'silent',
  }).catch(buildFault);
  const [map = '', script = ''] = ['.map', '.mjs'].map(
    (end) => outputFiles.find((file) => file.path.endsWith(end))?.text,
  );
  const code = Buffer.from(script).toString('base64');
  const loaded = await import(`data:text/javascript;base64,${code}`).catch((cause: unknown) => {
    const what = `${causeChain(cause) ?? String(cause)}${placeThrown(cause, map)}`;
    throw new Failure('invalid_input', `${CONFIG_FILE} failed as it loaded: ${what}`);
  });
  return loaded.default;
}
