import { expect, test } from 'vitest';
import { packagePath } from '../../cli/project/package-root.ts';
import { run } from '../support/processes.ts';

test.each([
  ['v3 and osls', "require('notes-mcp/plugin')"],
  ['v4', "(await import('notes-mcp/plugin')).default"],
])('Serverless %s can construct the plugin as it loads it', async (_, loaded) => {
  const script = `(async () => console.log(Object.keys(new (${loaded})({}, {}).hooks).join(' ')))()`;
  const ended = await run([process.execPath, '-e', script], { cwd: packagePath() });
  expect(ended).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('before:package:cleanup') });
});
