import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { freePorts, NOTES_MCP, tempFolder } from '../support/processes.ts';
import { own } from '../support/use.ts';

const mayMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/mnt']).status === 0;

test.runIf(mayMount)('start names a read-only disk with the folder', async () => {
  const { path } = await own(tempFolder());
  const script = 'mount -t tmpfs -o ro none "$0" && "$1" "$2" start --data "$0/a/b" --port "$3"';
  const args = ['-rm', 'sh', '-c', script, path, ...NOTES_MCP, String(await freePorts())];
  expect(String(spawnSync('unshare', args).stderr)).toContain(`${path}/a/b cannot be used: its disk is read-only`);
});
