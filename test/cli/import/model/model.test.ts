import { createHash } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { cacheFolder, DEFAULT_MODEL } from '../../../../cli/import/model/hub.ts';
import { sha256 } from '../../../../cli/import/model/model-folder.ts';
import { projectModel, projectModelIfAny } from '../../../../cli/import/model/project-model.ts';
import { listen } from '../../../../cli/terminal/loopback-server.ts';
import { parseConfig } from '../../../../lib/config/schema/parse.ts';
import { notes } from '../../../../lib/index.ts';
import { printed } from '../../../support/printed.ts';
import { tempFolder } from '../../../support/processes.ts';
import { tinyModel, writeTinyModel } from '../../../support/tiny-model.ts';
import { own } from '../../../support/use.ts';

const gitId = (bytes) => createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

/** A hub that has the tiny model under any name, and an empty cache. */
async function startHub() {
  const files = tinyModel();
  const listing = Object.entries(files).map(([path, bytes]) =>
    path.endsWith('.onnx') ? { path, oid: 'pointer', lfs: { oid: sha256(bytes) } } : { path, oid: gitId(bytes) },
  );
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    const path = url.split('/resolve/main/')[1]?.replace('_quantized', '');
    const body = path ? files[path] : JSON.stringify(listing);
    response.writeHead(body ? 200 : 404).end(body);
  });
  const hub = await own(listen(server, 0));
  const { path: root } = await own(tempFolder());
  for (const [name, value] of Object.entries({ HF_ENDPOINT: hub.url, HF_HUB_OFFLINE: '', XDG_CACHE_HOME: root }))
    vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const project = (meaning) => ({ root, config: parseConfig({ services: { notes: notes({ meaning }) } }) });
  async function open(meaning) {
    let model;
    const { err } = await printed(async () => {
      model = await projectModel(project(meaning)).catch((error) => error.sentence);
    });
    return { model, err };
  }
  return { files, asked, root, project, open };
}

it('downloads a model once, and again only if the cache is damaged', async () => {
  const { asked, open } = await startHub();
  const first = await open({ model: 'team/tiny' });
  expect(first.err).toMatch(/^Downloading team\/tiny/);
  expect([...(await first.model.embed('a timepiece', 8))]).toEqual([1, 0, 0]);
  asked.length = 0;
  expect(await open({ model: 'team/tiny' })).toEqual({ model: first.model, err: '' });
  expect(asked).toEqual([]);

  writeFileSync(join(cacheFolder('team/tiny'), 'onnx/model.onnx'), 'cut short');
  expect((await open({ model: 'team/tiny' })).model.id).toBe(first.model.id);
  expect(asked).not.toEqual([]);
});

it('embeds no more tokens than it is asked to', async () => {
  const model = await projectModel({ root: '.', config: { services: { notes: notes({ meaning: true }) } } });
  expect([...(await model.embed('medic timepiece', 3))]).toEqual([0, 0, 1]);
});

it.each(['onnx/model.onnx', 'tokenizer.json'])(
  'refuses a download whose %s is not what the hub listed',
  async (path) => {
    const { files, open } = await startHub();
    files[path] = Buffer.from('other');
    expect((await open({ model: 'team/tiny' })).model).toContain(`its ${path} arrived with the wrong checksum`);
    expect(existsSync(join(cacheFolder('team/tiny'), path))).toBe(false);
  },
);

it('holds the default model to its own checksums, whatever the hub says', async () => {
  expect((await (await startHub()).open(true)).model).toMatch(new RegExp(`${DEFAULT_MODEL}.*wrong checksum`));
});

it('asks the hub nothing without meaning, for a folder, or when it is told to stay offline', async () => {
  const { asked, open, root } = await startHub();
  for (const meaning of [undefined, false]) expect((await open(meaning)).model).toBeUndefined();
  const folder = writeTinyModel(join(root, 'models/tiny'));
  expect((await open({ model: 'models/tiny' })).model).toMatchObject({ folder });
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  expect((await open(true)).model).toContain('HF_HUB_OFFLINE is set');
  expect(asked).toEqual([]);
});

it.each([
  ['there is no folder', (folder) => rmSync(folder, { recursive: true })],
  ['exported to ONNX', (folder) => rmSync(join(folder, 'onnx/model.onnx'))],
  ['has no tokenizer.json', (folder) => rmSync(join(folder, 'tokenizer.json'))],
  ['Protobuf parsing failed', (folder) => writeFileSync(join(folder, 'onnx/model.onnx'), 'version https://git-lfs')],
])('says "%s" of a faulty folder, with the remedy', async (cause, spoil) => {
  const { open, root } = await startHub();
  spoil(writeTinyModel(join(root, 'tiny')));
  expect((await open({ model: './tiny' })).model).toMatch(new RegExp(`${cause}.*meaning\\.model`));
});

it('says in one line that search is by words, where the model can be done without', async () => {
  const { files, project } = await startHub();
  delete files['onnx/model.onnx'];
  const { err } = await printed(async () => expect(await projectModelIfAny(project(true))).toBeUndefined());
  expect(err).toMatch(/^warning: search is by words alone, because .*HTTP 404.*\n$/);
});
