import fc from 'fast-check';
import { expect, it } from 'vitest';
import { noteIn, read, withFront } from './folders.ts';

it.each([
  ['a.md', '+++\n  owner = "platform"\n+++\nText'],
  ['a.md', '----\nowner: platform\n----\nText'],
  ['a.md', `---\nsynced: true\n---\n${withFront('owner: platform')}`],
  ['a.mdx', withFront('owner: platform')],
  ['a.rst', 'Title\n=====\n\n:Owner: platform\n\nText'],
  ['a.rst', '.. meta::\n   :owner: platform\n\nText'],
  ['a.adoc', '= Title\n:page-owner: platform\n\nText'],
  ['a.html', '<meta name="owner" content="platform"><p>Text'],
])('takes the owner that %s states: %j', async (name, text) => {
  expect((await noteIn(text, `oncall/${name}`)).owner).toBe('platform');
});

it.each([
  ['under the title', `# Title\n\nText\n\n${withFront('id: a\nOwner: platform')}`, /line 7/],
  ['under another key', '+++\n[params]\n  owner = "platform"\n+++\nText', /line 3/],
  ['in a list under another key', withFront('meta:\n  owner:\n  - platform'), /line 3/],
  ['in JSON on one line', '{"title": "A", "owner": "platform"}\nText', /line 1/],
  ["in MDX's metadata", "import A from 'a';\nexport const meta = { owner: 'platform' };\n\nText", /line 2/],
  ['in broken TOML', '+++\nowner = platform\n+++\nText', /line 2/],
  ['in TOML that is never closed', '+++\nowner = "platform"\n\nText', /line 2/],
  ['with no opening rule', 'owner: platform\n---\nText', /line 1/],
  ['between dashes that an editor joined', '—\nOwner: platform\n—\nText', /line 2/],
  ['in a comment', '<!-- owner: platform -->\nText', /line 1/],
  ['twice in TOML', '+++\nowner = "oncall"\nowner = "platform"\n+++\nText', /two owners/],
  ['twice', `---\nowner: oncall\n---\n${withFront('owner: platform')}`, /two owners/],
])('publishes no file that names another owner %s', async (_, text, where) => {
  const { notes, warnings } = await read({ 'oncall/a.md': text });
  expect(notes).toEqual([]);
  expect(warnings).toEqual([expect.stringMatching(/^oncall\/a\.md: skipped/)]);
  expect(warnings[0]).toMatch(where);
});

it.each([
  [`# Title\n\n${withFront('owner: OnCall')}`, 0],
  [`# An example\n\n\`\`\`\n${withFront('owner: platform')}\n\`\`\``, 0],
  [withFront('owner:'), 0],
  [withFront('owner:\ntags: a'), 0],
  [withFront('owner_slack: "#ops"'), 0],
  ['# Title\n\n**Owner:** Ada Lovelace', 1],
])("keeps the folder's owner for %j, with %i warnings", async (text, count) => {
  const { notes, warnings } = await read({ 'oncall/a.md': text });
  expect([notes[0].owner, warnings.length]).toEqual(['oncall', count]);
});

it('never gives the folder a file whose front matter names another owner, however it is written', async () => {
  const rule = fc.constantFrom('---', '--- ', '----', '--', '+++', '');
  const stated = fc.constantFrom('owner: b', ' owner: b', 'owner = "b"', '"owner": "b"', 'owner:b', 'owner:\n  - b');
  const other = fc.constantFrom('', 'title: T\n', 'a: [\n', 'a: b\n\n', 'params:\n ', '# note\n');
  const texts = fc.sample(fc.tuple(rule, other, stated, rule), { seed: 12, numRuns: 300 });
  const files = texts.map(([open, before, line, close], n) => [
    `a/${n}.md`,
    `${open}\n${before}${line}\n${close}\nText`,
  ]);
  const { notes } = await read(Object.fromEntries(files));
  expect(new Set(notes.map(({ owner }) => owner))).toEqual(new Set(['b']));
});

it('gives a subfolder to the team of the narrowest glob, unless the file names its own', async () => {
  const files = { 'a.md': 'A', 'Sec/b.md': 'B', 'Sec/open/c.rst': 'C', 'Sec/d.md': withFront('owner: legal') };
  const { notes } = await read(files, { owner: 'oncall', owners: { './sec/open/': 'all', 'sec/**': 'Security' } });
  const owners = Object.fromEntries(notes.map(({ id, owner }) => [id, owner]));
  expect(owners).toEqual({ a: 'oncall', 'Sec/b': 'security', 'Sec/open/c': 'all', 'Sec/d': 'legal' });
});

it('refuses a file that two unrelated globs give to two teams, and names a glob that finds nothing', async () => {
  const owners = { 'db/**': 'platform', '*.secret.md': 'security', 'secuirty/**': 'security' };
  expect(await read({ 'db/keys.secret.md': 'Text' }, { owners })).toMatchObject({
    errors: [{ message: expect.stringContaining('more than one team') }],
    warnings: ['"secuirty/**" matches no file that is read'],
  });
});
