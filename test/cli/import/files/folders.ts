import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { readFolder } from '../../../../cli/import/files/folder.ts';
import { tempFolder } from '../../../support/processes.ts';

/** A folder of these files, which lasts as long as the test. */
export function folderOf(files: Record<string, string | Buffer>): string {
  const { path: root, stop } = tempFolder();
  onTestFinished(stop);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

/** To start git takes longer than to read a few files. */
const noHistory = async () => ({ dates: new Map() });

export const read = (files, options = {}) =>
  readFolder(folderOf(files), { redactKinds: ['email'], ...options }, noHistory);
export const noteIn = async (text, path = 'oncall/a.md') => (await read({ [path]: text }, { include: ['*'] })).notes[0];
export const withFront = (lines: string) => `---\n${lines}\n---\nText`;
