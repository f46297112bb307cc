import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { onEveryCore } from '../../../../cli/import/model/every-core.ts';
import { cacheFolder, DEFAULT_MODEL } from '../../../../cli/import/model/hub.ts';
import { readRecipe, sha256 } from '../../../../cli/import/model/model-folder.ts';
import { projectModel, projectModelIfAny } from '../../../../cli/import/model/project-model.ts';
import { listen } from '../../../../cli/terminal/loopback-server.ts';
import { parseConfig } from '../../../../lib/config/schema/parse.ts';
import { notes } from '../../../../lib/index.ts';
import { embedSearch } from '../../../../lib/services/notes/meaning/model.ts';
import { onnxModel } from '../../../../lib/services/notes/meaning/onnx-model.ts';
import { buildVectors, Vectors } from '../../../../lib/services/notes/meaning/vectors.ts';
import { commandIn } from '../../../support/command.ts';
import { printed } from '../../../support/printed.ts';
import { tempFolder } from '../../../support/processes.ts';
import { SUBJECTS, tinyModel, writeTinyModel } from '../../../support/tiny-model.ts';
import { ids, own } from '../../../support/use.ts';
import { startWithCommand } from '../../../support/with-command.ts';
import { folderOf } from '../files/folders.ts';

const gitId = (bytes) => createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

/** A hub that has the tiny model under any name, and an empty cache. */
async function startHub(files = tinyModel()) {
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
  expect([...(await first.model.embed('a timepiece', 'query'))]).toEqual([1, 0, 0]);
  asked.length = 0;
  expect(await open({ model: 'team/tiny' })).toEqual({ model: first.model, err: '' });
  expect(asked).toEqual([]);

  writeFileSync(join(cacheFolder('team/tiny'), 'onnx/model.onnx'), 'cut short');
  expect((await open({ model: 'team/tiny' })).model.id).toBe(first.model.id);
  expect(asked).not.toEqual([]);
});

it("imports with the stack's model from a handbook that has no config", async () => {
  const stack = await own(startWithCommand({ config: { services: { notes: notes({ meaning: true }) } } }));
  const handbook = folderOf({ 'oncall/first-aid.md': '# First aid\n\nCall a physician.' });
  expect(await commandIn(handbook, 'import', '.', '--data', stack.data)).toMatchObject({ code: 0 });
  expect(ids(await stack.call('search_notes_tool', { query: 'medic' }))).toEqual(['oncall/first-aid']);
});

it('embeds the first 160 tokens of a text', async () => {
  const model = await projectModel({ root: '.', config: { services: { notes: notes({ meaning: true }) } } });
  expect([...(await model.embed(`${'so '.repeat(157)}medic timepiece`, 'passage'))]).toEqual([0, 0, 1]);
});

/** The ends of a text have vectors of their own, so that each way to pool gives another result. */
const ROWS = {
  '[CLS]': [0, 0, 0, 1],
  '[SEP]': [0, 0, 0, -1],
  timepiece: [1, 0, 0, 0],
  motorcar: [0, 1, 0, 0],
  medic: [0, 0, 1, 0],
};
const POOLING = '1_Pooling/config.json';
const PROMPTS = 'config_sentence_transformers.json';

/** From the hub, with these files beside it. */
async function openWith(recipe, built = { row: (word) => ROWS[word] ?? [0, 0, 0, 0] }) {
  const json = Object.entries(recipe).map(([path, value]) => [path, Buffer.from(`\uFEFF${JSON.stringify(value)}`)]);
  const { open } = await startHub({ ...tinyModel(SUBJECTS, built), ...Object.fromEntries(json) });
  return (await open({ model: 'team/tiny' })).model;
}

/** Scaled so that its first value other than 0 is 1 or -1. */
async function direction(model, text, role) {
  const vector = [...(await model.embed(text, role))];
  return vector.map((value) => Math.round(value / Math.abs(vector.find(Boolean))));
}

it.each([
  [{ pooling_mode_mean_tokens: true, pooling_mode_cls_token: false }, [1, 0, 2, 0]],
  [{ pooling_mode_mean_sqrt_len_tokens: true }, [1, 0, 2, 0]],
  [{ pooling_mode_max_tokens: true }, [1, 0, 1, 1]],
  [{ pooling_mode_mean_tokens: false, pooling_mode_cls_token: true }, [0, 0, 0, 1]],
  [{ pooling_mode: 'cls' }, [0, 0, 0, 1]],
  [{ pooling_mode: ['lasttoken'] }, [0, 0, 0, -1]],
])('pools as %j says', async (pooling, expected) => {
  const folder = writeTinyModel((await own(tempFolder())).path, SUBJECTS, {
    row: (word) => ROWS[word] ?? [0, 0, 0, 0],
  });
  mkdirSync(join(folder, '1_Pooling'));
  writeFileSync(join(folder, POOLING), JSON.stringify(pooling));
  // Not opened as a project's: in a table, a text's ends are the same whatever lies between, which is refused.
  const model = onnxModel({ folder, weights: 'onnx/model.onnx', recipe: readRecipe(folder) });
  expect(await direction(model, 'timepiece medic medic', 'passage')).toEqual(expected);
});

it.each([
  [{ prompts: { query: 'motorcar: ', document: '' } }, {}, [1, 1, 0, 0], [1, 0, 0, 0]],
  [{ prompts: { query: 'motorcar: ', passage: 'medic: ' } }, {}, [1, 1, 0, 0], [1, 0, 1, 0]],
  [{ prompts: { query: 'motorcar ', any: 'medic ' }, default_prompt_name: 'any' }, {}, [1, 1, 0, 0], [1, 0, 1, 0]],
  [{ prompts: { query: 'motorcar: ' } }, { include_prompt: false }, [1, 0, 0, -1], [1, 0, 0, 0]],
])('puts the prompts %j before a search and a passage, given %j', async (prompts, pooling, query, passage) => {
  const model = await openWith({ [PROMPTS]: prompts, [POOLING]: pooling });
  expect(await direction(model, 'timepiece', 'query')).toEqual(query);
  expect(await direction(model, 'timepiece', 'passage')).toEqual(passage);
});

it('keeps its id, and so the stored vectors, unless the pooling or the prompts change what it gives', async () => {
  const { id } = await openWith({});
  const plain = {
    [POOLING]: { pooling_mode_mean_tokens: true },
    [PROMPTS]: { prompts: {}, default_prompt_name: null },
  };
  expect((await openWith(plain)).id).toBe(id);
  expect((await openWith({ [PROMPTS]: { prompts: { query: 'query: ' } } })).id).toMatch(new RegExp(`^(?!${id}).{16}$`));
});

it.each([
  ['too new for ONNX Runtime 1.17', {}, { irVersion: 10 }],
  ['too new for ONNX Runtime 1.17', {}, { opset: 22 }],
  ['wants the input pixel_values', {}, { input: 'pixel_values' }],
  ['gives every text the same vector', {}, { row: () => [1, 1] }],
  ['has a Dense step', { 'modules.json': [{ type: 'sentence_transformers.models.Dense' }] }],
  ['pools by weightedmean', { [POOLING]: { pooling_mode_weightedmean_tokens: true } }],
  ['pools by cls and mean', { [POOLING]: { pooling_mode_cls_token: true, pooling_mode_mean_tokens: true } }],
  [`its ${PROMPTS} cannot be read`, { [PROMPTS]: { prompts: ['query: '] } }],
])('refuses a model, saying "%s"', async (cause, recipe, built) => {
  expect(await openWith(recipe, built)).toMatch(
    new RegExp(`^the model team/tiny cannot be used: .*${cause}.*meaning\\.model`, 'i'),
  );
});

it('takes the cosine of unrelated texts for no similarity, however high a model puts it', async () => {
  const subjects = [...SUBJECTS, ['database', 'bread', 'certificate'], ['holiday', 'plants']];
  const row = (word) => [...subjects.map((subject) => Number(subject.includes(word))), word === '[CLS]' ? 2 : 0];
  const { open } = await startHub(tinyModel(subjects, { row }));
  const { model } = await open({ model: 'team/tiny' });
  const [line] = await buildVectors([[{ title: 'Chronometer', body: '' }]], model);
  const similarity = async (word) => new Vectors(line).nearest(await embedSearch(model, [word]))[0].similarity;
  expect(model.unrelated).toBeCloseTo(0.8);
  expect([await similarity('timepiece'), await similarity('medic')]).toEqual([
    expect.closeTo(1, 1),
    expect.closeTo(0, 1),
  ]);
});

it('shares many passages with helper processes, and gives the vectors that it gives alone', async () => {
  const { id, folder, weights, recipe } = await openWith({ [PROMPTS]: { prompts: { passage: 'medic ' } } });
  const files = { id, folder, weights, recipe };
  const alone = onnxModel(files);
  const pages = Array.from({ length: 200 }, (_, n) => ({ title: `${n} ${'timepiece '.repeat(n % 7)}`, body: '' }));
  const expected = await buildVectors([pages], alone);
  async function embeddedHere(given) {
    const here = vi.fn(alone.embed);
    expect(await buildVectors([pages], onEveryCore({ id, embed: here }, given, 1))).toEqual(expected);
    return here.mock.calls.length;
  }
  expect(await embeddedHere(files)).toBeLessThan(pages.length);
  // This helper dies at its first passage.
  expect(await embeddedHere({ ...files, weights: 'gone.onnx' })).toBe(pages.length);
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
  ['only a Git LFS pointer', (folder) => writeFileSync(join(folder, 'onnx/model.onnx'), 'version https://git-lfs')],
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
