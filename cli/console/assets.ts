import { basename } from 'node:path';
import { build, stop } from 'esbuild';
import { packagePath } from '../project/package-root.ts';

/** What every page knows without asking. */
export interface Stack {
  /** None for the local stack. */
  stage: string | undefined;
  /** Such as ` --stage prod`. */
  flags: string;
}

export const PAGE_HTML = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>notes-mcp</title>
<link rel="icon" href="logo.svg">
<link rel="stylesheet" href="main.css">
<script type="module" src="main.js"></script>
<noscript>The console needs JavaScript.</noscript>`;

/** The page's script, styles and logo, by file name. They are built from source in memory, which is quick. */
export async function buildAssets(stack: Stack): Promise<Map<string, string>> {
  const { outputFiles } = await build({
    absWorkingDir: packagePath('cli/console/page'),
    entryPoints: ['main.tsx', 'logo.svg'],
    outdir: '.',
    write: false,
    bundle: true,
    minify: true,
    format: 'esm',
    loader: { '.svg': 'copy' },
    // Said here too, because esbuild reads no tsconfig.json inside node_modules.
    jsx: 'automatic',
    jsxImportSource: 'preact',
    define: { STACK: JSON.stringify(stack) },
  }).finally(stop);
  return new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
}
