import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claimDataFolder, folderFault } from '../../../cli/local/data-folder.ts';
import { tempFolder } from '../../support/processes.ts';
import { own } from '../../support/use.ts';

test('a folder that a starting stack holds is refused, and one that a killed stack held is not', async () => {
  const { path } = await own(tempFolder());
  writeFileSync(join(path, 'starting.pid'), String(process.ppid));
  await expect(claimDataFolder(path)).rejects.toThrow(`another stack is starting on ${path}`);
  writeFileSync(join(path, 'starting.pid'), '99999999');
  (await claimDataFolder(path))();
});

test('a folder below a file is named with the cause', async () => {
  const { path } = await own(tempFolder());
  writeFileSync(join(path, 'file'), '');
  const data = join(path, 'file/data');
  await expect(claimDataFolder(data)).rejects.toThrow(`${data} cannot be used: a part of its path is a file`);
});

test.runIf(process.platform === 'linux')('a full disk is named with the folder', async () => {
  const { path } = await own(tempFolder());
  symlinkSync('/dev/full', join(path, 'key'));
  const writing = async () => writeFileSync(join(path, 'key'), 'key');
  await expect(writing().catch(folderFault(path))).rejects.toThrow(`${path} cannot be used: its disk is full`);
});
