import { expect, it, onTestFinished, vi } from 'vitest';
import { plainMarkdown } from '../../../../cli/import/wikis/notion/markdown.ts';
import { notionWiki } from '../../../../cli/import/wikis/notion/notion.ts';
import { hex, link, startNotion } from '../../../support/wikis/notion.ts';
import { useWikis } from './importing.ts';

const asSource = useWikis();

it.each([
  ['a {color="red"}\n---\n<empty-block/>\nrm \\*.log \\| \\<b\\> `\\*`', 'a\n\n---\n\nrm *.log | <b> `\\*`'],
  [
    '# Fix {toggle="true"}\n\t## First\n\t```sh\n\t# a \\| <br>\n\t\tb\n\t```',
    '# Fix\n\n## First\n\n```sh\n# a \\| <br>\n\tb\n```\n\n(End of "Fix".)',
  ],
  ['- [x] a\n\t- [ ] ~~b~~\n1. c', '- [x] a\n    - [ ] ~~b~~\n1. c'],
  ['<callout icon="⚠️" color="red_bg">\n\tStop.<br>Now.\n</callout>\nGo.', '> **Callout ⚠️:** Stop.\n> Now.\n\nGo.'],
  ['<details>\n<summary>More</summary>\n\t<span color="red">a</span>\n</details>\nb', '> **More:** a\n\nb'],
  [
    '1. a\n\t<details>\n\t<summary>If so</summary>\n\t\t- b\n\t\t\t- c\n\t</details>\n\td\n2. e',
    '1. a\n\n    > **If so:**\n    > - b\n    >     - c\n\n    d\n\n2. e',
  ],
  [
    '<details>\n<summary>Wipe</summary>\n\t<callout>\n\t\tMind.\n\t</callout>\n\t```\n\t</details>\n\t```\n</details>\nb',
    '**Wipe:**\n\n> **Callout:** Mind.\n\n```\n</details>\n```\n\n(End of "Wipe".)\n\nb',
  ],
  ['::: callout\n\ta\n:::\nb', '> **Callout:** a\n\nb'],
  [
    '<mention-date start="2026-03-06" startTime="17:00" end="2026-03-07" endTime="09:00" timeZone="Europe/Lisbon"/>',
    '2026-03-06 17:00 to 2026-03-07 09:00 Europe/Lisbon',
  ],
  [
    '<table header-row="true">\n<colgroup>\n<col>\n</colgroup>\n<tr>\n<td>A</td>\n<td>B</td>\n</tr>\n<tr>\n<td></td>\n<td>a \\| **b**<br>c</td>\n</tr>\n</table>\nd',
    '| A | B |\n| --- | --- |\n|  | a \\| **b**<br>c |\n\nd',
  ],
  [
    '<mention-page url="https://n.example/a"/> <mention-user url="user://1">Ada</mention-user> <mention-date start="2026-01-02"/>',
    '[Known](https://n.example/a) @Ada 2026-01-02',
  ],
  [
    '![Graph](https://s3.example/a?X-Amz-Signature=1)\n<file src="https://s3.example/b">Dump</file>',
    '(Picture: Graph)\n\nDump',
  ],
])("converts Notion's Markdown (%#)", (text, markdown) => {
  expect(plainMarkdown(text, () => 'Known')).toBe(markdown);
});

it('reads what lies under its pages, in databases and toggles too, even if a search does not find it', async () => {
  const properties = {
    Tags: { type: 'multi_select', multi_select: [{ name: 'dns' }] },
    Status: { type: 'status', status: { name: 'Deprecated' } },
  };
  const pages = {
    1: { title: 'Home', body: `<page url="${link(2)}">New</page>\n<database url="${link(3)}">Runbooks</database>` },
    2: { title: 'New', parent: 1, unindexed: true },
    3: { title: 'Runbooks', type: 'database', parent: 1 },
    4: { title: 'Row', parent: 3, unindexed: true, properties },
    5: { type: 'block', parent: 1 },
    6: { title: 'In a toggle', parent: 5 },
    7: { title: 'Elsewhere' },
    8: { title: 'Binned', parent: 1, in_trash: true },
    9: { title: 'Under the binned', parent: 8 },
  };
  const { wiki, publish, published, titles } = await asSource(startNotion(pages));
  await publish();
  const notes = await published();
  expect(notes.map(({ path }) => path)).toEqual(['Home', 'Home/New', 'Home/Runbooks/Row', 'Home/In a toggle']);
  expect(notes[2]).toMatchObject({ tags: ['dns'], status: 'deprecated', body: expect.stringContaining('\nTags: dns') });
  expect(await publish()).toMatchObject({ bodies: 0, out: expect.stringContaining('Already published') });

  wiki.source.pages = [`https://www.notion.so/acme/${hex(3)}?v=${hex(77)}`];
  await publish();
  expect(await titles()).toEqual(['Row']);
  wiki.source.pages.push(hex(404));
  await expect(publish()).rejects.toThrow(`no page or database ${hex(404)}`);
});

it('puts the blocks that a long page left out in their places, but not the text of a child page', async () => {
  const unknown = (number) => `<unknown url="${link(1)}#${hex(number)}" alt="block"/>`;
  const pages = {
    1: { title: 'Home', body: `First\n${unknown(2)}\n${unknown(3)}\n${unknown(4)}\nLast`, cut: [2, 3, 4] },
    2: { type: 'block', parent: 1, body: 'Middle' },
    4: { title: 'Child', parent: 1, body: 'Its own' },
  };
  const { name, publish, published } = await asSource(startNotion(pages));
  await publish();
  expect((await published())[0].body.split('\n\n').slice(1)).toEqual([
    'First',
    'Middle',
    '(A block shows only in Notion: block.)',
    `[Child](${name}/${hex(4)})`,
    'Last',
  ]);
});

it('does not miss a second edit in the same minute, or an edit to the original of a synced block', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const edited = new Date(Date.now() - (Date.now() % 60_000)).toISOString();
  const synced = (text) => `<synced_block_reference url="${link(9)}">\n\t${text}\n</synced_block_reference>`;
  const pages = { 1: { title: 'Home', body: 'One', edited }, 2: { title: 'Synced', parent: 1, body: synced('One') } };
  const { publish } = await asSource(startNotion(pages));
  await publish();
  [pages[1].body, pages[2].body] = ['Two', synced('Two')];
  vi.advanceTimersByTime(180_000);
  expect((await publish()).out).toContain('2 changed');
  expect((await publish()).bodies).toBe(1);
});

it.each([
  { has_more: true, next_cursor: null },
  { has_more: true, next_cursor: '0' },
])('publishes nothing if a listing ends with %j', async (ending) => {
  const { wiki, publish } = await asSource(startNotion({ 1: { title: 'Home' } }));
  wiki.fault = ({ method }, answer) => method === 'POST' && { status: 200, body: { ...answer().body, ...ending } };
  await expect(publish()).rejects.toThrow(/listing (?:broke off|runs in a circle)/);
});

it("keeps a bookmark's address", async () => {
  const tag = (number) => `<unknown url="${link(1)}#${hex(number)}" alt="bookmark"/>`;
  const pages = {
    1: { title: 'Home', body: [2, 3, 4].map(tag).join('\n') },
    2: { type: 'block', parent: 1, bookmark: { url: 'https://a.example/x', caption: [{ plain_text: 'Graphs' }] } },
    3: { type: 'block', parent: 1, bookmark: { url: 'https://b.example/', caption: [] } },
  };
  const { publish, published } = await asSource(startNotion(pages));
  await publish();
  expect((await published())[0].body.split('\n\n').slice(1)).toEqual([
    '[Graphs](https://a.example/x)',
    'https://b.example/',
    '(A block shows only in Notion: bookmark.)',
  ]);
});

it('reads past the cap on a search and on a database, and does not list a database that is excluded', async () => {
  const rows = (parent) => Array.from({ length: 7 }, (_, at) => [parent * 10 + at, { title: `Row ${at}`, parent }]);
  const body = `<database url="${link(2)}"/>\n<database url="${link(3)}"/>\n<page url="${link(99)}"/>`;
  const pages = {
    1: { title: 'Home', body },
    2: { title: 'Runbooks', type: 'database', parent: 1 },
    3: { title: 'Tickets', type: 'database', parent: 1 },
    99: { title: 'Last', parent: 1 },
    ...Object.fromEntries([...rows(2), ...rows(3)]),
  };
  const { wiki, publish, titles } = await asSource(startNotion(pages, { cap: 3, pageSize: 2 }));
  wiki.source.exclude = ['Home/Tickets'];
  for (const bodies of [9, 1]) {
    expect((await publish()).bodies).toBe(bodies);
    expect(await titles()).toHaveLength(9);
    const asked = wiki.exchanges.filter(({ request }) => request.url.pathname.endsWith('1000003/query'));
    expect(asked).toHaveLength(1);
  }

  const stuck = { request_status: { type: 'incomplete' } };
  wiki.fault = ({ method }, answer) => method === 'POST' && { status: 200, body: { ...answer().body, ...stuck } };
  await expect(publish()).rejects.toThrow('broke off');
});

it('counts a known page as restricted if it, or what it lies under, is no longer shown', async () => {
  const pages = { 1: { title: 'Home' }, 2: { title: 'Binned', parent: 1, in_trash: true }, 3: { parent: 98 } };
  const { wiki } = await asSource(startNotion(pages));
  const restricted = new Set();
  await notionWiki(wiki.source).list([1, 2, 3, 99].map(hex), restricted);
  expect([...restricted].sort()).toEqual([3, 99].map(hex));
});
