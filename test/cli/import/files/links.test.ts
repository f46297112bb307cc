import { expect, it } from 'vitest';
import { read, withFront } from './folders.ts';

const OTHERS = {
  'x/db/restore.md': 'Text',
  'x/db/index.md': 'Text',
  'x/db/Point in time.md': withFront('aliases: [PITR]'),
  'x/named.md': withFront('id: other'),
  'x/db/setup.md': 'Text',
  'x/dns/setup.md': 'Text',
  'x/vacuum.rst': '.. _by-hand:\n\nBy hand\n=======',
};

async function linked(text, name = 'a.md') {
  const { notes } = await read({ ...OTHERS, [`x/web/${name}`]: text }, { idPrefix: 'S/', include: ['*.html'] });
  return notes.find(({ id }) => id === 'x/web/a').body;
}

it.each([
  ['[`a`](../db/restore.md#step-2 "Title")', '[`a`](S/x/db/restore#step-2 "Title")'],
  [
    '[a](../../db/restore/) [b](/x/db/) [c](/x/db/restore.html)',
    '[a](S/x/db/restore) [b](S/x/db/index) [c](S/x/db/restore)',
  ],
  ['[a](../db/Point%20in%20time.md)', '[a](<S/x/db/Point in time>)'],
  ['[a]: ../named.md', '[a]: S/other'],
  ['[[Restore#Step 2|undo]] [[PITR]]', '[undo](<S/x/db/restore#Step 2>) [PITR](<S/x/db/Point in time>)'],
  ['[a]({{< relref "restore.md" >}}) [b]({{ site.baseurl }}{% link x/named.md %})', '[a](S/x/db/restore) [b](S/other)'],
  [':doc:`a <../db/restore>`, :ref:`by-hand`', '[a](S/x/db/restore), [by-hand](<S/x/vacuum#By hand>)', 'a.rst'],
  ['xref:ops:ROOT:db/restore.adoc#top[a]', '[a](S/x/db/restore#top)', 'a.adoc'],
  ['<a href="../db/restore.html">a</a>', '[a](S/x/db/restore)', 'a.html'],
])('points %j at the id of its note', async (text, expected, name?) => {
  expect(await linked(text, name)).toBe(expected);
});

it('leaves a link that is code, ambiguous, or to no note', async () => {
  const text =
    '`[[restore]]` [[setup]] [a](gone.md) [b](https://a.example/x/named.md) [c](#top)\n```\n[d](../named.md)\n```';
  expect(await linked(text)).toBe(text);
});

it("shows in a link no secret from the other note's heading, and nothing of another team's note", async () => {
  const files = {
    'x/a.rst': ':ref:`one` :ref:`two`',
    'x/b.rst': '.. _one:\n\nAsk ada@acme.io\n===',
    'y/c.rst': '.. _two:\n\nPlans\n=====',
  };
  expect((await read(files)).notes[0].body).toBe('[one](<x/b#Ask [redacted: email]>) [two](two)');
});

it('gives each note its address from the template, unless it has its own', async () => {
  const files = {
    'x/a b (1)#.md': 'Text',
    'x/db/index.rst': 'Text',
    'x/own.md': withFront('url: https://own.example'),
  };
  const { notes } = await read(files, { url: 'https://a.example/{page}/?from={path}' });
  expect(notes.map(({ url }) => url)).toEqual([
    'https://a.example/x/a%20b%20%281%29%23/?from=x/a%20b%20%281%29%23.md',
    'https://a.example/x/db/?from=x/db/index.rst',
    'https://own.example',
  ]);
});

it.each(['https://a.example/', 'https://a.example/{path}/{file}', 'javascript:{path}'])(
  'refuses the template %s',
  (url) => expect(read({ 'x/a.md': 'Text' }, { url })).rejects.toThrow(/url template/),
);

it('does not copy a very long heading into each link to it', async () => {
  const text = `.. _long:\n\n${'word '.repeat(200)}\n====\n\n:ref:\`long\``;
  expect((await linked(text, 'a.rst')).split('\n').at(-1)).toBe('[long](S/x/web/a)');
});

it('follows the links of a GitHub wiki, whose files have hyphens and whose text comes first', async () => {
  const files = {
    'x/a.md': '[[Restore Backup]] [[how|Restore Backup]] [[how\\|restore backup]]',
    'x/Restore-Backup.md': 'T',
  };
  expect((await read(files)).notes[1].body).toBe(
    '[Restore Backup](x/Restore-Backup) [how](x/Restore-Backup) [how](x/Restore-Backup)',
  );
});

it("makes a link to another team's note look like a link to nothing", async () => {
  const ours = { 'x/a.md': '[[Plan]] [[merger]] [b](../y/merger.md) [[c|Plan]] [[setup]]', 'x/db/setup.md': 'Text' };
  const theirs = { 'y/merger.md': withFront('id: buy-acme\naliases: [Plan]'), 'y/setup.md': 'Text' };
  const [alone, beside] = [await read(ours), await read({ ...ours, ...theirs })];
  expect(beside.notes[0].body).toBe(alone.notes[0].body);
  expect(alone.notes[0].body).toBe('[[Plan]] [[merger]] [b](../y/merger.md) [[c|Plan]] [setup](x/db/setup)');
});

it.each([
  ['Pagertable-Weekendcover', '<x/1002#Weekend cover>'],
  ['Pagertable-Weekendcover.1', '<x/1002#Weekend cover-1>'],
  ['old-name', 'x/1002#Days'],
  ['row', 'x/1002#Days'],
])('points the anchor %s of an HTML page at its heading', async (anchor, destination) => {
  const files = {
    'x/1001.html': `<a href="1002.html#${anchor}">a</a>`,
    'x/1002.html': `<h2 id="Pagertable-Weekendcover">Weekend cover</h2>Text<a name="old-name"></a><h2>Days</h2>
      <p id="row">Text</p><h2 id="Pagertable-Weekendcover.1">Weekend cover</h2>`,
  };
  expect((await read(files, { include: ['*.html'] })).notes[0].body).toBe(`[a](${destination})`);
});

it('imports a Notion export of any depth, with its links, and shortens only the ids that are too long', async () => {
  const names = [1, 2, 3, 4, 5, 6].map((depth) => `Runbooks level ${depth} ${String(depth).repeat(32)}`);
  const paths = names.map((_, depth) => names.slice(0, depth + 1).join('/'));
  const files = Object.fromEntries(paths.map((path) => [`${path}.md`, `[last](${encodeURI(paths[5])}.md)`]));
  const { notes, errors } = await read({ ...files, [`${'a/'.repeat(130)}deep.md`]: 'Text' }, { owner: 'x' });
  expect(errors).toEqual([]);
  expect(notes.map(({ id }) => id)).toEqual([...paths.slice(0, 5), names[5], expect.stringMatching(/^deep \S{16}$/)]);
  expect(notes[0].body).toBe(`[last](<${names[5]}>)`);
});
