import { join } from 'node:path';
import { expect, it } from 'vitest';
import { importNotes } from '../../../../cli/import/import.ts';
import { defineConfig, notes } from '../../../../lib/index.ts';
import { printed } from '../../../support/printed.ts';
import { ownStack } from '../../../support/use.ts';
import { folderOf } from '../files/folders.ts';

const FILES = {
  'book/pager.md': 'Call help@vendor.example, not dana@acme.example.',
  'book/security/keys.md': 'Keys',
  'book/old/rota.md': 'Rota',
  'wiki/platform/dns.md': 'Zones',
  'draft/security/next.md': 'Next',
  'draft/skip.md': 'Skip',
};
const book = {
  path: 'book',
  owner: 'oncall',
  owners: { 'security/**': 'platform' },
  exclude: ['old/**'],
  url: 'https://git.example/{path}',
};

async function start(sources) {
  const root = folderOf(FILES);
  const config = defineConfig({ services: { notes: notes({ sources }) }, redact: { keep: ['*@vendor.example'] } });
  const stack = await ownStack({ config });
  const publish = (dir, flags) =>
    printed(() => importNotes(dir && join(root, dir), { ...flags, project: { root, config } }, stack.target));
  return { publish, served: async () => (await stack.call('list_notes_tool', {})).value };
}

it("with no folder, an import publishes each of the config's sources, as the config describes it", async () => {
  const { publish, served } = await start({ book, wiki: { path: 'wiki' } });
  await publish();
  expect(await served()).toMatchObject([
    { id: 'book/pager', owner: 'oncall', body: 'Call help@vendor.example, not [redacted: email].' },
    { id: 'book/security/keys', owner: 'platform', url: 'https://git.example/security/keys.md' },
    { id: 'wiki/platform/dns', owner: 'platform' },
  ]);
});

it('a source that fails holds up no other, and fails the command', async () => {
  const { publish, served } = await start({ gone: { path: 'gone' }, wiki: { path: 'wiki' } });
  await expect(publish()).rejects.toThrow('1 of 2 sources failed: gone');
  expect(await served()).toMatchObject([{ id: 'wiki/platform/dns' }]);
});

it("a folder given for a configured source keeps that source's owners, and --source picks one source", async () => {
  const { publish, served } = await start({ book, gone: { path: 'gone' } });
  await publish(undefined, { source: 'book' });
  await publish('draft', { source: 'book', exclude: ['skip.md'] });
  expect(await served()).toMatchObject([{ id: 'book/security/next', owner: 'platform' }]);
  await expect(publish(undefined, { source: 'bok' })).rejects.toThrow('lists no source bok');
});
