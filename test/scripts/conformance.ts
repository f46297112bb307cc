// Runs the official MCP conformance scenarios that apply to a stateless server with tools alone. Needs Node 22 or later.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../cli/project/package-root.ts';
import { print } from '../../cli/terminal/output.ts';
import { run, startStack, tempFolder } from '../support/processes.ts';

const SCENARIOS = {
  '2025-11-25': ['server-initialize', 'ping', 'tools-list', 'dns-rebinding-protection'],
  '2026-07-28': ['server-stateless', 'tools-list', 'caching', 'http-header-validation', 'dns-rebinding-protection'],
};

/** The checks that need diagnostic tools, which this server does not have. */
const NOT_OFFERED = [
  'sep-2575-server-rejects-undeclared-capability',
  'sep-2575-missing-capability-http-400',
  'sep-2575-http-server-no-independent-requests-on-stream',
  'sep-2575-server-no-log-without-loglevel',
];

const SUITE = [process.execPath, packagePath('node_modules/@modelcontextprotocol/conformance/dist/index.js')];

async function checksOf(url, revision, scenario) {
  const out = tempFolder();
  try {
    const flags = ['--url', url, '--scenario', scenario, '--spec-version', revision, '--output-dir', out.path];
    const { stderr } = await run([...SUITE, 'server', ...flags]);
    const [results] = readdirSync(out.path);
    if (!results) throw new Error(`${scenario} did not run: ${stderr}`);
    return JSON.parse(readFileSync(join(out.path, results, 'checks.json'), 'utf8'));
  } finally {
    out.stop();
  }
}

// The suite sends no token.
const stack = await startStack({ flags: ['--open'], env: { NOTES_RATE_LIMIT: '10000' } });
try {
  const runs = Object.entries(SCENARIOS).flatMap(([revision, names]) => names.map((name) => [revision, name]));
  for (const path of ['/notes/mcp', '/mcp']) {
    for (const [revision, scenario] of runs) {
      const checks = await checksOf(new URL(path, stack.url).href, revision, scenario);
      const passed = checks.filter(({ status }) => status === 'SUCCESS');
      const missed = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
      const faults = missed.filter(({ id }) => !NOT_OFFERED.includes(id));
      const counts = `${passed.length} passed, ${missed.length - faults.length} not offered, ${faults.length} failed`;
      print(`${path} ${revision} ${scenario}: ${counts}`);
      for (const { id, status, errorMessage } of faults) print(`  ${status} ${id}: ${errorMessage}`);
      if (faults.length > 0 || passed.length === 0) process.exitCode = 1;
    }
  }
} finally {
  await stack.stop();
}
