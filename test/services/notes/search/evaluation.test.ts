import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folderOf } from '../../../cli/import/files/folders.ts';

it.each([
  [0, ['ops/disk.md'], /right note first +1 of 1 .* ok/],
  [1, ['ops/pager'], /right note first +0 of 1 .* MISSED/],
])('eval:search exits %i when the label is %j', (status, relevant, figure) => {
  const root = folderOf({
    'ops/disk.md': '# Disk full\nDelete old logs.',
    'ops/pager.md': '# Pager\nPass it on.',
    'queries.json': JSON.stringify([
      { query: 'disk full', relevant },
      { query: 'kafka', relevant: [] },
    ]),
  });
  const script = ['--import', 'tsx', 'bench/search-quality.ts', root, join(root, 'queries.json')];
  const run = spawnSync(process.execPath, script, { encoding: 'utf8' });
  expect(run.stdout).toMatch(figure);
  expect(run.stdout).toMatch(/weak when no note answers +1 of 1/);
  expect(run.stdout).toMatch(/meaning alone +\d/);
  for (const baseline of ['both', 'words alone', 'BM25'])
    expect(run.stdout).toMatch(new RegExp(`${baseline} +${1 - status} `));
  expect(run.status).toBe(status);
});
