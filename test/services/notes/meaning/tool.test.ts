import { expect, it } from 'vitest';
import { gapsView } from '../../../../cli/console/views/gaps.ts';
import { importNotes } from '../../../../cli/import/import.ts';
import { takeInventory } from '../../../../cli/project/inventory.ts';
import { notes } from '../../../../lib/index.ts';
import { passagesIn } from '../../../../lib/services/notes/meaning/passages.ts';
import { publishNotes } from '../../../../lib/services/notes/sources/publish.ts';
import { partKey } from '../../../../lib/stores/notes/format.ts';
import { readHead } from '../../../../lib/stores/notes/read.ts';
import { folderOf } from '../../../cli/import/files/folders.ts';
import { printed } from '../../../support/printed.ts';
import { ownStack } from '../../../support/use.ts';
import { note } from '../search/runbooks.ts';

const config = { services: { notes: notes({ meaning: true }) } };
const section = (name, text) => `## ${name}\n\n${`${text} `.repeat(25)}\n\n`;
const MANUAL = note(
  'manual',
  'Manual',
  section('Cars', 'Park the automobile here.') +
    section('Filler', 'Nothing happens in here.') +
    '## Aside\n\nNo more.\n\n## Clocks\n\nWind the chronometer up.\n\n' +
    section('Last', 'That is all of it.'),
);

it('returns the passage that is closest in meaning, or the one that holds the words', async () => {
  const stack = await ownStack({ config, notes: [MANUAL] });
  const passage = async (query) => (await stack.call('search_notes_tool', { query })).value[0];
  expect(await passage('timepiece')).toMatchObject({ section: 'Clocks', body: expect.stringContaining('chronometer') });
  expect(await passage('motorcar')).toMatchObject({ section: 'Cars' });
  expect(await passage('nothing happens')).toMatchObject({ section: 'Filler' });
});

it('gives the model no secret of a note or of a search', async () => {
  const texts = [];
  const model = { id: 'a', embed: async (text) => texts.push(text) && Float32Array.of(1) };
  const stack = await ownStack({ model });
  const secret = 'password=hunter2';
  const folder = folderOf({
    'oncall/a.md': `---\ndescription: ${secret}\n---\n# Login ${secret}\n\nUse ${secret} here.`,
  });
  await printed(() => importNotes(folder, { model }, stack.target));
  await stack.call('search_notes_tool', { pasted: 'login fails with password=hunter2 for ana@corp.example.org' });
  expect(texts.at(-1)).toMatch(/^login fails/);
  expect(texts).toContainEqual(expect.stringMatching(/Use .*here/));
  expect(texts.join()).not.toMatch(/hunter|ana|redacted/);
});

it('says in a search, a list and a failed read that the results are partial while a source is damaged', async () => {
  const stack = await ownStack({ notes: [MANUAL] });
  const table = stack.tables.notes;
  expect((await stack.call('search_notes_tool', { query: 'cars' })).structuredContent.partial).toBeUndefined();
  await publishNotes(table, [note('b/lost', 'Cars', 'Lost.')], { source: 'b' });
  const { live } = (await readHead(table)).sources.find(({ name }) => name === 'b');
  await table('DeleteItem', { Key: partKey(live.set, 'notes', 0) });
  stack.handlers.mcp = stack.newMcp();

  const hint = expect.stringContaining('partial');
  for (const reply of [
    await stack.call('search_notes_tool', { query: 'cars' }),
    await stack.call('list_notes_tool', {}),
  ]) {
    expect(reply.structuredContent).toMatchObject({ notes: [{ id: 'manual' }], partial: true, hint });
    expect(reply.content[1].text).toEqual(hint);
  }
  expect((await stack.call('get_note_tool', { note_id: 'b/lost' })).value).toEqual({ error: 'not found', hint });
});

it('asks an assistant never to defer the search tool', async () => {
  const stack = await ownStack();
  const { tools } = (await stack.send({ jsonrpc: '2.0', id: 1, method: 'tools/list' })).json.result;
  expect(tools.filter(({ _meta }) => _meta?.['anthropic/alwaysLoad']).map(({ name }) => name)).toEqual([
    'search_notes_tool',
  ]);
});

it('makes a bounded number of bounded passages of any note', () => {
  for (const body of ['', '#'.repeat(9000), 'x'.repeat(200_000), '# a\n'.repeat(20_000), '](a'.repeat(50_000)]) {
    const passages = passagesIn(note('a', 'T'.repeat(5000), body));
    expect(passages.length).toBeGreaterThan(0);
    expect(passages.length).toBeLessThanOrEqual(101);
    expect(Math.max(...passages.map(({ text }) => text.length))).toBeLessThan(1100);
  }
});

it("tries the console's gaps again by meaning, as the stack would", async () => {
  const stack = await ownStack({ config, notes: [MANUAL] });
  const { plan, lock } = stack.build;
  async function retried(served) {
    const target = { ...stack.target, inventory: async () => takeInventory(served, plan, lock) };
    const { gaps } = await gapsView({ searches: 1, gaps: [{ query: 'timepiece' }] }, target, stack.data);
    return gaps[0].now.state;
  }
  expect([await retried(config), await retried({ services: { notes: notes() } })]).toEqual(['answered', 'open']);
});
