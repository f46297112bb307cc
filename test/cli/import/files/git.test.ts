import { execFileSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readFolder } from '../../../../cli/import/files/folder.ts';
import { folderOf, withFront } from './folders.ts';

it("dates a note by its front matter, else its file's last commit, unless the clone is shallow", async () => {
  const root = folderOf({
    'docs/x/café.md': 'A',
    'docs/x/edited.md': 'B',
    'docs/x/own.md': withFront('date: 2019-01-01'),
  });
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...words) => execFileSync('git', [...identity, ...words], { cwd: root, encoding: 'utf8' });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'Add', '--date', '2020-02-03T04:05:06Z');
  appendFileSync(join(root, 'docs/x/edited.md'), 'C');
  git('commit', '-qam', 'Edit', '--date', '2024-02-03T04:05:06+01:00');
  writeFileSync(join(root, 'docs/x/new.md'), 'D');
  git('clone', '-q', '--depth', '1', `file://${root}`, 'shallow');

  const whole = await readFolder(join(root, 'docs'), { redactKinds: [] });
  const dates = ['2020-02-03T04:05:06Z', '2024-02-03T04:05:06+01:00', undefined, '2019-01-01'];
  expect(whole.notes.map(({ updated }) => updated)).toEqual(dates);
  expect(whole).toMatchObject({ commit: git('rev-parse', 'HEAD').trim(), warnings: [] });

  const shallow = await readFolder(join(root, 'shallow/docs'), { redactKinds: [] });
  expect(shallow.notes.map(({ updated }) => updated)).toEqual([undefined, undefined, '2019-01-01']);
  expect(shallow).toMatchObject({ commit: whole.commit, warnings: [expect.stringContaining('shallow')] });
});
