import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig, type Plugin } from 'vitest/config';
import { ensureBuilt } from './bin/build.js';

await ensureBuilt();

const ROOT = fileURLToPath(new URL('.', import.meta.url));
const SOURCE = /^((?:lib|cli|functions)[\\/].+)\.ts(\?.*)?$/;

/** These need Chromium, so `npm test` leaves them to `npm run test:pages`. */
const PAGES = 'test/**/pages.test.ts';

/** These need a real Kubernetes, Prometheus or OpenSearch, so they are left to `npm run test:systems`. */
const REAL = 'test/**/*.real.test.ts';

/** These start the Serverless Framework or a benchmark again and again, so they are left to `npm run test:slow`. */
const SLOW = ['test/e2e/**/*.test.ts', 'test/releases.test.ts', 'test/**/evaluation.test.ts'];

/** The tests name the source, and get its build. Node then runs the product by itself, as it does for users, and sooner. */
const built: Plugin = {
  name: 'built',
  enforce: 'pre',
  resolveId(path, importer = '') {
    const [, module, query = ''] = SOURCE.exec(relative(ROOT, resolve(dirname(importer), path))) ?? [];
    return module && path.startsWith('.') ? join(ROOT, 'build', `${module}.js${query}`) : undefined;
  },
};

export default defineConfig({
  plugins: [built],
  test: {
    server: { deps: { external: [/\/build\/(?:lib|cli|functions)\//] } },
    // Generous, because they only catch hangs: speed is measured in bench/.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    maxWorkers: 2,
    // With more room for short-lived objects, they are collected less often.
    execArgv: ['--max-semi-space-size=64'],
    // No test mocks a module, so the files of one worker can share what they import.
    isolate: false,
    globalSetup: ['test/support/tiny-model.ts', 'test/support/keys.ts'],
    setupFiles: ['test/support/timeouts.ts'],
    // oidc-provider says this on Node 20, once for every test file.
    onConsoleLog: (log) => !log.includes('Unsupported runtime'),
    env: {
      AWS_ACCESS_KEY_ID: 'dummy',
      AWS_SECRET_ACCESS_KEY: 'dummy',
      AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
      AWS_EC2_METADATA_DISABLED: 'true',
      SLS_TELEMETRY_DISABLED: '1',
    },
    projects: [
      {
        extends: true,
        test: {
          name: 'local',
          include: ['test/**/*.test.ts'],
          exclude: ['test/cli/deploy/**', 'test/incident/**', PAGES, REAL, ...SLOW],
        },
      },
      { extends: true, test: { name: 'slow', include: SLOW } },
      {
        extends: true,
        test: {
          name: 'incident',
          include: ['test/incident/*.test.ts'],
          globalSetup: 'test/incident/start-once.ts',
          // Its files judge by the state of the same servers.
          fileParallelism: false,
        },
      },
      { extends: true, test: { name: 'systems', include: [REAL], hookTimeout: 240_000 } },
      { extends: true, test: { name: 'pages', include: [PAGES] } },
      {
        extends: true,
        test: {
          name: 'deploy',
          include: ['test/cli/deploy/*.test.ts'],
          globalSetup: 'test/cli/deploy/package-once.ts',
        },
      },
    ],
  },
});
