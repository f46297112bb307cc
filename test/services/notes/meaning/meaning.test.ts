import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { projectModel } from '../../../../cli/import/model/project-model.ts';
import { notes } from '../../../../lib/index.ts';
import { guardQuery } from '../../../../lib/safety/query-guard.ts';
import { buildVectors, pickVectors } from '../../../../lib/services/notes/meaning/vectors.ts';
import { publishNotes } from '../../../../lib/services/notes/sources/publish.ts';
import { partKey } from '../../../../lib/stores/notes/format.ts';
import { goBack, instance, liveImport, table, useEmptyTable } from '../../../stores/notes/table.ts';
import { tempFolder } from '../../../support/processes.ts';
import { SUBJECTS, writeTinyModel } from '../../../support/tiny-model.ts';
import { note } from '../search/runbooks.ts';

useEmptyTable();
const folder = tempFolder();
afterAll(folder.stop);

const open = (name, subjects) =>
  projectModel({
    root: folder.path,
    config: { services: { notes: notes({ meaning: { model: writeTinyModel(join(folder.path, name), subjects) } }) } },
  });
const model = await open('one', SUBJECTS);
const other = await open('other', SUBJECTS.toReversed());

const NOTES = [note('clock', 'Skew', 'Wind the chronometer.'), note('car', 'Fleet', 'Park the automobile.')];
const ONCALL = { owners: ['oncall'], offset: 0, limit: 20 };

async function search(query, options = {}) {
  const warnings = [];
  const source = instance({ model, warn: (message) => warnings.push(message), ...options });
  const found = await source.search(guardQuery(query, 'words'), ONCALL);
  return { ...found, ids: found.notes.map(({ id }) => id), warnings };
}

/** The model, with a list of the texts that it is given. */
function watched() {
  const texts = [];
  return { ...model, texts, embed: (text, role) => texts.push(text) && model.embed(text, role) };
}

it('finds a note that says the thing in other words, and nothing that is far from it', async () => {
  await publishNotes(table, NOTES, { model });
  expect(await search('timepiece')).toMatchObject({ ids: ['clock'], match: { weak: false }, warnings: [] });
  expect(await search('medic')).toMatchObject({ ids: [], match: { weak: true } });
  expect((await search('timepiece', { model: undefined })).ids).toEqual([]);
});

it('finds the notes that are served before any import by their meaning too', async () => {
  expect((await search('motorcar', { fallback: NOTES })).ids).toEqual(['car']);
});

it('embeds only the passages that changed, and nothing for an import that changes nothing', async () => {
  const long = (last) => note('long', 'Long', `## One\n${'First part. '.repeat(50)}\n## Two\n${last.repeat(50)}`);
  await publishNotes(table, [...NOTES, long('Old part. ')], { model });
  const counted = watched();
  const changed = [long('A medic. '), ...NOTES.map((it) => ({ ...it, id: `moved/${it.id}` }))];
  await publishNotes(table, changed, { model: counted });
  expect(counted.texts).toEqual([expect.stringMatching(/^Long\. Two\. A medic/)]);
  expect((await publishNotes(table, changed, { model: counted })).due).toBe(false);
  expect(counted.texts).toHaveLength(1);
  expect((await search('physician')).ids).toEqual(['long']);
  expect((await search('timepiece')).ids).toEqual(['moved/clock']);
});

it('embeds nothing in a dry run', async () => {
  const counted = watched();
  await publishNotes(table, NOTES, { model: counted, dryRun: true });
  expect(counted.texts).toEqual([]);
});

it('serves the vectors of the import that it is rolled back to', async () => {
  await publishNotes(table, NOTES, { model });
  await publishNotes(table, [note('clock', 'Skew', 'Call a physician.')], { model });
  expect((await search('timepiece')).ids).toEqual([]);
  await goBack();
  expect((await search('timepiece')).ids).toEqual(['clock']);
});

it('keeps each note with its own vectors when a rollback withholds one', async () => {
  const [clock, car] = NOTES;
  await publishNotes(table, NOTES, { model });
  await publishNotes(table, [{ ...car, owner: 'platform' }], { model });
  await goBack();
  expect([(await search('timepiece')).ids, (await search('motorcar')).ids]).toEqual([[clock.id], []]);
  const found = await instance({ model }).search(guardQuery('motorcar', 'words'), { ...ONCALL, owners: ['platform'] });
  expect(found.notes).toMatchObject([{ id: car.id }]);
});

const loseVectors = async () => table('DeleteItem', { Key: partKey((await liveImport()).set, 'vectors', 0) });

it.each([
  ['with another model', () => publishNotes(table, NOTES, { model: other })],
  ['without a model', () => publishNotes(table, NOTES)],
  ['vectors is missing', () => publishNotes(table, NOTES, { model }).then(loseVectors)],
])('serves by words and warns "%s", until the same notes are imported again', async (cause, publish) => {
  await publish();
  // The other model gives "chronometer" the vector that this one gives "medic".
  expect(await search('medic')).toMatchObject({ ids: [], warnings: [expect.stringContaining(cause)] });
  expect((await search('chronometer')).ids).toEqual(['clock']);
  await publishNotes(table, NOTES, { model });
  expect(await search('timepiece')).toMatchObject({ ids: ['clock'], warnings: [] });
});

it('keeps the vectors when an import without a model changes nothing, and warns when it drops them', async () => {
  await publishNotes(table, NOTES, { model });
  expect((await publishNotes(table, NOTES)).due).toBe(false);
  const lines = [];
  await publishNotes(table, NOTES.slice(1), { progress: (line) => lines.push(line) });
  expect(lines).toContainEqual(expect.stringContaining('words alone'));
});

it('lets a source with no vectors come first beside one that has them', async () => {
  await publishNotes(table, [note('clock', 'Skew', 'A chronometer, an automobile, a medic and a pump.')], { model });
  await publishNotes(table, [note('b/pump', 'Pump timepiece', 'Set the timepiece of the pump.')], { source: 'b' });
  expect((await search('pump timepiece')).ids).toEqual(['b/pump', 'clock']);
});

it('does not let a chance match of one word beat a note that is a little closer in meaning', async () => {
  const chance = note('chance', 'Errands', `A host. ${'The chronometer. '.repeat(4)}${'The automobile. '.repeat(3)}`);
  await publishNotes(table, [...NOTES, chance], { model });
  expect((await search('timepiece wanders on host')).ids).toEqual(['clock', 'chance']);
});

it('searches by words in a script that the model does not know', async () => {
  await publishNotes(table, NOTES, { model });
  const query = 'где наши старые часы timepiece';
  expect((await search(query)).ids).toEqual(['clock']);
  expect((await search(query, { model: { ...model, latinOnly: true } })).ids).toEqual([]);
});

it('serves by words if the model fails', async () => {
  await publishNotes(table, NOTES, { model });
  const broken = { ...model, embed: () => Promise.reject(new Error('no memory')) };
  const found = await search('chronometer', { model: broken });
  expect(found).toMatchObject({ ids: ['clock'], warnings: [expect.stringContaining('no memory')] });
});

it("gives the same reply whatever another owner's notes mean", async () => {
  const own = [...NOTES, note('both', 'Errands', 'An automobile, a medic and a chronometer.')];
  await publishNotes(table, own, { model });
  const alone = await search('timepiece errands');
  await publishNotes(table, [...own, note('a', 'Timepiece', 'Timepiece errands.', 'finance')], { model });
  expect(await search('timepiece errands')).toEqual(alone);
});

it.each(['us-east-1', 'ERR_4012', 'QueueNearlyFull'])(
  'puts the note that holds %s before one that is closer in meaning',
  async (name) => {
    const named = note(
      'named',
      'Errands',
      `${'Park it. '.repeat(30)} The automobile and the medic have a timepiece that is at ${name}.`,
    );
    const close = note('close', 'Chronometer', 'The timepiece is at us-east-2, with ERR_4013 and QueueFull nearly.');
    await publishNotes(table, [...NOTES, named, close], { model });
    expect((await search(`timepiece ${name}`)).ids[0]).toBe('named');
  },
);

it('puts the note that is named for an alert before a closer one that mentions it', async () => {
  const named = { ...note('named', 'Automobile medic', 'Wind it.'), aliases: ['TimepieceDown'] };
  const mention = note('mention', 'Chronometer', 'Unlike TimepieceDown, this can wait.');
  await publishNotes(table, [...NOTES, named, mention], { model });
  expect((await search('TimepieceDown')).ids[0]).toBe('named');
});

it('puts a deprecated note after a current one that is as close', async () => {
  const old = { ...note('a', 'Chronometer', 'The chronometer.'), status: 'deprecated' };
  await publishNotes(table, [old, ...NOTES], { model });
  expect((await search('timepiece')).ids).toEqual(['clock', 'a']);
});

it('joins the vectors of chosen notes from several lines, as if they had been embedded together', async () => {
  const third = note('doctor', 'Health', 'Call the medic.');
  const [one, two, joined] = await buildVectors([NOTES, [third], [third, NOTES[1]]], model);
  expect(
    pickVectors([
      { line: two, position: 0 },
      { line: one, position: 1 },
    ]),
  ).toBe(joined);
});
