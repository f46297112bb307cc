import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readFolder } from '../../../../cli/import/files/folder.ts';
import { MAX_NOTES } from '../../../../lib/stores/notes/limits.ts';
import { folderOf, noteIn, read, withFront } from './folders.ts';

describe('a note', async () => {
  it('takes its id, owner and title from its front matter before anything else', async () => {
    const text = '---\nid: x\nowner: platform\ntitle: Given\n---\n# Heading';
    expect((await read({ 'oncall/a.md': text }, { owner: 'sre' })).notes).toEqual([
      { id: 'x', owner: 'platform', title: 'Given', body: '# Heading' },
    ]);
  });

  it('else from its path, --owner and its first heading', async () => {
    expect((await read({ 'oncall/db/a.md': '# The *first* `one`\n# Second' }, { owner: 'SRE' })).notes).toMatchObject([
      { id: 'oncall/db/a', owner: 'sre', title: 'The first one' },
    ]);
  });

  it('else from its top folder and its file name', async () => {
    expect(await noteIn('Text', 'OnCall/db/v1.2 upgrade.md')).toMatchObject({ owner: 'oncall', title: 'v1.2 upgrade' });
  });

  it.each([
    'url: https://wiki.example.com/a\nupdated: 2025-01-31',
    'source: https://wiki.example.com/a\nlastmod: 2025-01-31\nlink: [1, 2]',
    'source: a colleague\nlink: https://wiki.example.com/a\nlast_updated: "2025-01-31"',
  ])('keeps its link and date: %j', async (lines) => {
    expect(await noteIn(withFront(lines))).toMatchObject({ url: 'https://wiki.example.com/a', updated: '2025-01-31' });
  });

  it('loses a link or date that is not one, with a warning', async () => {
    const { notes, warnings } = await read({ 'oncall/a.md': withFront('url: javascript:run()\nupdated: 01/02/2025') });
    expect(notes).toEqual([{ id: 'oncall/a', owner: 'oncall', title: 'a', body: 'Text' }]);
    expect(warnings).toEqual([
      expect.stringMatching(/a\.md: `url` at line 2/),
      expect.stringMatching(/a\.md: `updated` at line 3/),
    ]);
  });
});

describe('a folder as people keep it', async () => {
  const clean = '---\nowner: platform\n---\n# Café\n\nLine one\nline two\n';

  it.each([
    ['CRLF', { 'x/Café plan.md': clean.replaceAll('\n', '\r\n') }],
    ['a BOM', { 'x/Café plan.md': `\ufeff${clean}` }],
    ['UTF-16 and a BOM', { 'x/Café plan.md': Buffer.from(`\ufeff${clean}`, 'utf16le') }],
    ['big-endian UTF-16', { 'x/Café plan.md': Buffer.from(`\ufeff${clean}`, 'utf16le').swap16() }],
    ['.MD', { 'x/Café plan.MD': clean }],
    ['.markdown', { 'x/Café plan.markdown': clean }],
    ['a decomposed accent in the name', { ['x/Café plan.md'.normalize('NFD')]: clean }],
    ['a space before the extension', { 'x/Café plan .md': clean }],
    ['capitals in the front matter', { 'x/Café plan.md': clean.replace('owner: platform', 'Owner: PlatForm') }],
    ['spaces after the dashes', { 'x/Café plan.md': `\n${clean.replaceAll('---', '--- ')}` }],
    ['keys that are not ours', { 'x/Café plan.md': clean.replace('owner', 'tags: [a, b]\nid:\nowner') }],
    ['clutter', { 'x/Café plan.md': clean, 'x/a.png': Buffer.of(0x89, 0), '.git/a.md': 'a', 'x/._a.md': Buffer.of(0) }],
  ])('gives the same note with %s', async (_, files) => {
    const note = { id: 'x/Café plan', owner: 'platform', title: 'Café', body: '# Café\n\nLine one\nline two' };
    expect(await read(files)).toMatchObject({ notes: [note], warnings: [], errors: [] });
  });

  it.each(['<!-- markdownlint-disable -->', '<!--\nLicence <of> the team\n-->\n\n<!-- vale off -->'])(
    'reads the front matter after %j',
    async (comments) => {
      const note = { owner: 'platform', title: 'Café', body: `${comments}\n# Café\n\nLine one\nline two` };
      expect(await noteIn(`${comments}\n${clean}`)).toMatchObject(note);
    },
  );

  it.each([
    '# Failover {#top}',
    '# [Failover](https://wiki.example.com) <a name="top"></a>',
    '<div align="center">\n<h1 class="big"><b>Failover</b></h1>\n</div>\n\n## Steps',
    '<!-- <h1>Old</h1> -->\n\n# Failover',
  ])('takes the title as it is shown: %j', async (text) => expect((await noteIn(text)).title).toBe('Failover'));

  it('keeps a numeric id and title as they were typed', async () => {
    expect(await noteIn(withFront('id: 007\ntitle: 1.10'))).toMatchObject({ id: '007', title: '1.10' });
  });

  it.each(['---\n\nText', '---\nSome prose.\n\n---\nMore', '---\nWarning: do this: now\n\n---\nMore'])(
    'keeps a leading rule as text: %j',
    async (text) => expect((await noteIn(text)).body).toBe(text),
  );

  it.each(['```sh\n# comment\n```\n# Real', '    # comment\n\n# Real'])(
    'takes no title from code: %j',
    async (text) => {
      expect(await noteIn(text)).toMatchObject({ title: 'Real', body: text });
    },
  );

  it('skips, by name, a file that is blank or has no owner', async () => {
    expect(await read({ 'README.md': 'Hello', 'oncall/blank.md': '\n' })).toMatchObject({
      notes: [],
      warnings: [expect.stringMatching(/^README\.md: .*--owner/), 'oncall/blank.md: skipped, it is empty'],
    });
  });

  it('follows no link, to a file or a folder', async () => {
    const outside = folderOf({ 'private.md': 'Private' });
    const root = folderOf({ 'oncall/a.md': 'Text' });
    symlinkSync(join(outside, 'private.md'), join(root, 'oncall/file.md'));
    symlinkSync(outside, join(root, 'oncall/folder'));
    const { notes, warnings } = await readFolder(root, { redactKinds: [] });
    expect(notes.map(({ id }) => id)).toEqual(['oncall/a']);
    expect(warnings).toEqual(['oncall/file.md: skipped, it is a link', 'oncall/folder: skipped, it is a link']);
  });
});

it.each([
  ['broken YAML', withFront('id: a\ntitle: Disk: full'), /broken at line 3/],
  ['front matter that is never closed', '---\nowner: platform\n\nText', /never closed/],
  ['front matter that only a later rule closes', withFront('a: b\n\n# Title\n\nProse.\n'), /never closed/],
  ['two owners', withFront('owner: [a, b]'), /`owner` .* one value/],
  ['a key given twice', withFront('owner: a\nOwner: b'), /`owner` twice/],
  ['Latin-1', Buffer.from('Café', 'latin1'), /not UTF-8/],
  ['UTF-16 with no byte-order mark', Buffer.from('Text', 'utf16le'), /not UTF-8/],
  ['an owner inside a broken key', withFront('note: a\n  owner: b'), /broken at line 2/],
  ['no space after `owner:`', withFront('title: a\nowner:b'), /broken at line 3/],
  ['an id that no tool would take', withFront(`id: ${'x'.repeat(257)}`), /too long/],
  ['more than 1 MB', 'x'.repeat(2 ** 20 + 1), /over 1 MB/],
])('names the file that has %s', async (_, content, cause) => {
  const { errors } = await read({ 'oncall/a.md': 'Text', 'oncall/bad.md': content });
  expect(errors).toEqual([{ file: 'oncall/bad.md', id: 'oncall/bad', message: expect.any(String) }]);
  expect(errors[0].message).toMatch(cause);
});

it('points a folder with too many notes to OpenSearch', async () => {
  const files = Array.from({ length: MAX_NOTES + 1 }, (_, number) => [`oncall/${number}.md`, 'Text']);
  await expect(read(Object.fromEntries(files))).rejects.toMatchObject({
    hint: expect.stringContaining('opensearch.md'),
  });
});

it('names a file whose name is in Latin-1', async () => {
  const root = folderOf({ 'oncall/a.md': 'Text' });
  writeFileSync(Buffer.concat([Buffer.from(root), Buffer.from('/oncall/café.md', 'latin1')]), 'Text');
  const { errors } = await readFolder(root, { redactKinds: [] });
  expect(errors).toMatchObject([{ file: 'oncall/caf\ufffd.md', message: 'its name is not UTF-8. Rename it.' }]);
});

describe('the files that are read', () => {
  const names = 'a.md b.mdx c.html.md.erb d.rst e.adoc f.html g.txt h.PNG i.png old/j.md'.split(' ');
  const files = Object.fromEntries(names.map((name) => [`x/${name}`, 'Text']));
  const idsIn = ({ notes }) => notes.map(({ id }) => id.slice(2)).join(' ');

  it('are those of five formats, and the rest are counted', async () => {
    const folder = await read(files);
    expect(idsIn(folder)).toBe('a b c d e old/j');
    expect(folder.leftOut).toEqual({ '.html': 1, '.txt': 1, '.png': 2 });
  });

  it('follow `include` and `exclude`, and a glob that finds nothing is named', async () => {
    const folder = await read(files, { include: ['*.html', 'x/*.txt', '*.htm'], exclude: ['old', '**/*.{rst,adoc}'] });
    expect(idsIn(folder)).toBe('a b c f g');
    expect(folder.warnings).toEqual(['"*.htm" matches no file that is read']);
  });

  it('stop the import only if they are Markdown', async () => {
    const folder = await read({ 'x/a.rst': Buffer.of(0xe9), 'x/b.mdx': withFront('owner: [a, b]') });
    expect(folder).toMatchObject({ notes: [], errors: [] });
    expect(folder.warnings.join()).toMatch(/a\.rst: skipped, it is not UTF-8.*b\.mdx: skipped, `owner`/);
  });

  it('are counted aloud', async () => {
    const steps = [];
    await read({ 'x/a.md': 'A', 'x/b.md': 'B' }, { progress: (done, total) => steps.push(`${done}/${total}`) });
    expect(steps).toEqual(['0/2', '1/2']);
  });
});

describe('ids', () => {
  it('are paths where two files give the same one', async () => {
    const { notes, errors, warnings } = await read({
      'kafka/overview.md': withFront('id: overview'),
      'redis/overview.md': withFront('id: overview'),
    });
    expect([notes.map(({ id }) => id), errors]).toEqual([['kafka/overview', 'redis/overview'], []]);
    expect(warnings[0]).toMatch(/^kafka\/overview\.md: its id is "kafka\/overview"/);
  });

  it('stay as format 1 gave them', async () => {
    const { files } = await read({
      'x/a.adoc': 'Text',
      'x/a.md': 'Text',
      'x/b.mdx': withFront('id: c'),
      'x/c.md': withFront('id: c'),
      'x/d.html.md': '---\nsync: 1\n---\n---\nid: other\n---\nText',
    });
    const ids = { 'x/a.adoc': 'x/a.adoc', 'x/a': 'x/a.md', 'x/b': 'x/b.mdx', c: 'x/c.md', 'x/d.html': 'x/d.html.md' };
    expect(Object.fromEntries(files)).toEqual(ids);
  });
});

describe('an inline image', () => {
  const data = (bytes) => `data:image/png;base64,${Buffer.alloc(bytes, 'pixels').toString('base64')}`;

  it.each([
    ['in Markdown', `Before. ![The graph](${data(90_000)}) After.`],
    ['larger than a note may be', `Before. ![The graph](${data(3_000_000)} "Load") After.`],
    ['in a tag', `Before. <img src="${data(900)}" alt="The graph"> After.`],
    ['by reference', `Before. ![The graph][image1] After.\n\n[image1]: <${data(900)}>`],
    ['wrapped', `Before. ![The graph](${data(9000).replace(/.{100}/g, '$&\n')}) After.`],
  ])('gives way to its alt text: %s', async (_, text) => {
    expect((await noteIn(text)).body).toBe('Before. The graph After.');
  });

  it('is not a command that holds other data', async () => {
    const text = `\`\`\`\nsource: ${data(900).replace('image/png', 'text/plain')}\n\`\`\``;
    expect((await noteIn(text)).body).toBe(text);
  });
});

it('redacts every field but what is kept, and gives the lines of the file', async () => {
  const front = 'description: Ask ada@acme.io\ntags: [ada@acme.io]\naliases: [ada@acme.io]';
  const text = `${withFront(front)}\nhelp@vendor.io\nbob@acme.io`;
  const { notes, warnings } = await read({ 'x/a.md': text }, { keep: ['*@vendor.io'] });
  expect(JSON.stringify(notes)).not.toContain('acme.io');
  expect(notes[0].body).toContain('help@vendor.io');
  expect(warnings).toEqual(['x/a.md: redacted email at lines 2, 3, 4, 8; the file itself still holds it']);
});

it('names an exclude that keeps nothing out, since a slip there publishes what should stay private', async () => {
  const { warnings } = await read({ 'x/a.md': 'A', 'x/old/b.md': 'B' }, { exclude: ['old', 'docs/x/a.md'] });
  expect(warnings).toEqual(['"docs/x/a.md" excludes nothing']);
});
