// npm runs this before it packs the package, when it installs it from git, and when a project links to a copy of it.
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { build, isBuilt } from './build.js';

const TSC = 'node_modules/typescript/bin/tsc';
const TYPES = 'tsconfig.types.json';

// An installed copy comes built, and lacks this file, so it could not make its declarations again.
if (!existsSync(TYPES)) process.exit();

// In a checkout, `npx notes-mcp` runs this too, and would pull the build from under a running stack.
if (process.env.npm_command === 'exec' && isBuilt()) process.exit();

// For `npm install -g GIT_URL`, npm runs this in a clone whose dependencies it has not installed.
if (process.env.npm_config_global === 'true' && !existsSync('node_modules/esbuild')) {
  process.stderr.write(
    'notes-mcp: npm cannot build it for a global install. Run "npm pack SOURCE", and install the tarball.\n',
  );
  process.exit(1);
}

rmSync('build', { recursive: true, force: true });
await build();
// An install with no dev dependencies has no TypeScript, and needs no declarations.
if (existsSync(TSC)) execFileSync(process.execPath, [TSC, '-p', TYPES], { stdio: 'inherit' });
