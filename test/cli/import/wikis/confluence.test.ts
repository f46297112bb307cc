import { expect, it } from 'vitest';
import { readHtml } from '../../../../cli/import/formats/html.ts';
import { confluenceAddresses } from '../../../../cli/import/wikis/confluence/api.ts';
import { confluenceWiki } from '../../../../cli/import/wikis/confluence/confluence.ts';
import { storageToHtml } from '../../../../cli/import/wikis/confluence/storage.ts';
import { startConfluence } from '../../../support/wikis/confluence.ts';
import { useWikis } from './importing.ts';

const asSource = useWikis();
const macro = (name, inside) => `<ac:structured-macro ac:name="${name}">${inside}</ac:structured-macro>`;
const setting = (name, value) => `<ac:parameter ac:name="${name}">${value}</ac:parameter>`;
const rich = (inside) => `<ac:rich-text-body>${inside}</ac:rich-text-body>`;
const task = (status, text) =>
  `<ac:task><ac:task-id>7</ac:task-id><ac:task-status>${status}</ac:task-status><ac:task-body>${text}</ac:task-body></ac:task>`;

it.each([
  [
    macro(
      'code',
      `${setting('language', 'bash')}<ac:plain-text-body><![CDATA[a <b> &amp; c\n# d]]]]><![CDATA[>]]></ac:plain-text-body>`,
    ),
    '```bash\na <b> &amp; c\n# d]]>\n```',
  ],
  [
    macro('warning', setting('title', 'Stop') + rich('<p>It&nbsp;deletes &rarr; all.</p>')),
    '> **Warning:** **Stop**\n>\n> It deletes → all.',
  ],
  [macro('expand', setting('title', 'More') + rich('<h2>Fix</h2>')), '**More:**\n\n## Fix\n\n(End of "More".)'],
  [
    `${macro('expand', setting('title', 'If it lags') + rich('<p>Stop.</p>'))}<p>Go.</p>`,
    '> **If it lags:** Stop.\n\nGo.',
  ],
  [`<p>Mon:${macro('profile', setting('user', '<ri:user ri:account-id="a1" />'))}</p>`, 'Mon: @Ada'],
  [
    macro('widget', setting('url', '<ri:url ri:value="https://v.example/1" />')),
    '(The widget macro shows only in Confluence: https://v.example/1.)',
  ],
  ['<ol start="3"><li>a<ol><li>b<ol><li>c</li></ol></li></ol></li></ol>', '3.  a\n    a.  b\n        i.  c'],
  ['<p>Run: <ac:image><ri:attachment ri:filename="a.png" /></ac:image></p>', 'Run: (A picture is left out.)'],
  [`<ac:task-list>${task('complete', 'a')}${task('incomplete', 'b')}</ac:task-list>`, '-   [x] a\n-   [ ] b'],
  [
    `<p>${macro('status', setting('colour', 'Red') + setting('title', 'DOWN'))} since <time datetime="2026-01-02" /> <ac:emoticon ac:name="cross" /> ${macro('jira', setting('key', 'OPS-1'))}</p>`,
    'DOWN since 2026-01-02 (cross) OPS-1',
  ],
  [
    `<ac:structured-macro ac:name="toc" /><p>a<br/>b<ac:placeholder>Type here</ac:placeholder></p>${macro('drawio', '')}`,
    'a\nb\n\n(The drawio macro shows only in Confluence.)',
  ],
  [
    `<ac:adf-extension><ac:adf-node type="panel"><ac:adf-attribute key="panel-type">note</ac:adf-attribute><ac:adf-content><p>a</p></ac:adf-content></ac:adf-node><ac:adf-fallback>a</ac:adf-fallback></ac:adf-extension>`,
    '> **Note:** a',
  ],
  [
    '<p><ac:link><ri:attachment ri:filename="a.pdf" /></ac:link> <ac:link><ri:user ri:account-id="1" /></ac:link></p>',
    'a.pdf @someone',
  ],
  [
    '<table><tbody><tr><th>A</th><th>B</th></tr><tr><td colspan="1" /><td><span style="text-decoration: line-through;">b</span></td></tr></tbody></table>',
    '| A | B |\n| --- | --- |\n|  | ~~b~~ |',
  ],
])('converts the storage format (%#)', (storage, markdown) => {
  const origin = { base: 'https://a.example/wiki', space: 'OPS', title: 'Here', names: new Map([['a1', 'Ada']]) };
  expect(readHtml(storageToHtml(storage, origin)).markdown).toBe(markdown);
});

it('links by title to a section, links to an included page, and follows labels with no new version', async () => {
  const to = (title, more = '') => `<ac:link${more}><ri:page ri:content-title="${title}" /></ac:link>`;
  const pages = {
    1: {
      title: 'Home',
      body: `${to('Q&amp;A / pager', ' ac:anchor="Weekend cover"')} ${macro('include', setting('', to('Later')))}`,
    },
    2: {
      title: 'Q&A / pager',
      parent: 1,
      labels: ['rota'],
      body: '<h2>Days</h2><p>a</p><h2>Weekend cover</h2><p>b</p>',
    },
  };
  const { name, publish, published, get } = await asSource(startConfluence(pages));
  await publish();
  Object.assign(pages, { 3: { title: 'Later', parent: 1, unindexed: true, labels: ['new'] } });
  pages[2].labels.push('pager');
  expect((await publish()).bodies).toBe(1);
  const notes = await published();
  expect(notes[0].body).toContain(`[Q&A / pager](${name}/2#Weekend%20cover) (Includes [Later](${name}/3).)`);
  expect(notes.map(({ tags }) => tags)).toEqual([undefined, ['pager', 'rota'], ['new']]);
  expect((await get(`${name}/2#Weekend%20cover`)).section).toBe('Weekend cover');
});

it('names the people whom a page mentions, if it may', async () => {
  const mention = (id) => `<ac:link><ri:user ri:account-id="${id}" /></ac:link>`;
  const body = `<p>Call ${mention('a1')}, then ${mention('b2')}.</p>`;
  const { publish, published } = await asSource(startConfluence({ 1: { title: 'Rota', body } }));
  await publish();
  expect((await published())[0].body).toContain('Call @Ada, then @someone.');
});

it('leaves out and counts what is restricted or lies under it, and never fetches it', async () => {
  const pages = {
    1: { title: 'Home' },
    2: { title: 'By group', parent: 1, readers: 'group' },
    3: { title: 'Child', parent: 2 },
    4: { title: 'Grandchild', parent: 3 },
    5: { title: 'By user', parent: 1, readers: 'user', unindexed: true },
    6: { title: 'Closed folder', type: 'folder', parent: 1, readers: 'group' },
    7: { title: 'In a closed folder', parent: 6 },
    8: { title: 'Open folder under a closed page', type: 'folder', parent: 2 },
    9: { title: 'In that folder', parent: 8 },
    10: { title: 'Under something unseen', parent: 99 },
    11: { title: 'Folder', type: 'folder', parent: 1 },
    12: { title: 'Open', parent: 11 },
    13: { title: 'Draft', parent: 1, status: 'draft' },
    14: { title: 'Archived', parent: 1, status: 'archived' },
  };
  const { publish, published } = await asSource(startConfluence(pages));
  const { bodies, out, err } = await publish({ json: true });
  expect((await published()).map(({ path }) => path)).toEqual(['OPS/Home', 'OPS/Home/Folder/Open']);
  expect([bodies, JSON.parse(out).leftOut]).toEqual([2, { restricted: 7 }]);
  expect(err).toContain('Left out 7 restricted pages');

  pages[1].readers = 'group';
  await publish();
  expect(await published()).toEqual([]);
});

it.each([
  ['are refused', () => ({ status: 403 })],
  [
    'lack their groups',
    (answer) => ({ status: 200, body: JSON.stringify(answer().body).replaceAll('"group":', '"other":') }),
  ],
])('publishes nothing if restrictions %s', async (_, fault) => {
  const { wiki, publish } = await asSource(startConfluence({ 1: { title: 'Home', readers: 'group' } }));
  wiki.fault = ({ url }, answer) => url.pathname.includes('/rest/') && fault(answer);
  await expect(publish()).rejects.toThrow(/restrictions.*nothing was published/);
});

it('names a space that it cannot see, and skips a page that is too large to convert', async () => {
  const pages = { 1: { title: 'Home' }, 2: { title: 'Deep', body: '<div>'.repeat(200) } };
  const { wiki, publish } = await asSource(startConfluence(pages));
  expect((await publish()).err).toContain('OPS/Deep: skipped, its tags are nested over 100 deep');
  wiki.source.spaces = ['OPS', 'GONE'];
  await expect(publish()).rejects.toThrow('no space GONE');
});

it("reads with a service account's token through the gateway, and keeps the site's addresses", async () => {
  const pages = { 1: { title: 'Home', body: '<a href="/wiki/people/a1">Ada</a>' }, 2: { title: 'Next', parent: 1 } };
  const { wiki, publish, published } = await asSource(startConfluence(pages, { cloudId: 'c-1', pageSize: 1 }));
  await publish();
  expect(await published()).toMatchObject([
    { url: `${wiki.url}/wiki/spaces/OPS/pages/1/Home`, body: expect.stringContaining(`(${wiki.url}/wiki/people/a1)`) },
    { title: 'Next' },
  ]);
  expect(confluenceAddresses({ site: 'https://acme.atlassian.net/wiki/', cloudId: 'c-1' })).toEqual({
    base: 'https://acme.atlassian.net/wiki',
    api: 'https://api.atlassian.com/ex/confluence/c-1/wiki',
  });

  wiki.fault = () => ({ status: 401 });
  await expect(publish()).rejects.toMatchObject({ hint: expect.stringContaining('read:page:confluence') });
  delete wiki.source.cloudId;
  wiki.fault = undefined;
  await expect(publish()).rejects.toMatchObject({ hint: expect.stringMatching(/service account.*`cloudId`/) });
  wiki.source.site = `${wiki.url}/ex/confluence/c-1`;
  await expect(publish()).rejects.toThrow('`cloudId`');
});

it.each(['SRE', 'OPS'])('finds a space whose key was changed, as %s', async (key) => {
  const body = '<ac:link><ri:page ri:space-key="OPS" ri:content-title="Home" /></ac:link>';
  const { wiki, name, publish, published } = await asSource(
    startConfluence({ 1: { title: 'Home', body } }, { alias: 'SRE' }),
  );
  wiki.source.spaces = [key];
  await publish();
  expect(await published()).toMatchObject([{ path: `${key}/Home`, body: expect.stringContaining(`(${name}/1)`) }]);
});

it.each([403, 404])('leaves out what lies under an ancestor that answers %i, and names it', async (answers) => {
  const pages = {
    1: { title: 'Home' },
    2: { title: 'Draft', parent: 1, status: 'draft', answers },
    3: { title: 'Under it', parent: 2 },
  };
  const { wiki, publish, titles } = await asSource(startConfluence(pages));
  for (const fault of [undefined, ({ url }) => url.pathname.endsWith('/ancestors') && { status: answers }]) {
    wiki.fault = fault;
    expect((await publish()).err).toMatch(/does not show the ancestor 2 .*a draft or in the trash/);
    expect(await titles()).toEqual(['Home']);
  }
});

it('tells a page that was closed from one that was only taken away, and keeps what it learnt before a fault', async () => {
  const pages = {
    1: { title: 'Closed', readers: 'group' },
    2: { title: 'Under it', parent: 1, unindexed: true },
    3: { title: 'Binned', status: 'trashed' },
    4: { title: 'Archived', status: 'archived' },
    5: { title: 'Archived and closed', status: 'archived', parent: 1 },
    6: { title: 'New', unindexed: true },
  };
  const { wiki } = await asSource(startConfluence(pages));
  const restricted = new Set();
  await confluenceWiki(wiki.source).list(['3', '4', '5', '99'], restricted);
  expect([...restricted].sort()).toEqual(['1', '2', '5', '99']);

  restricted.clear();
  wiki.fault = ({ url }) => url.pathname.includes('/restriction/') && { status: 401 };
  await expect(confluenceWiki(wiki.source).list(['99'], restricted)).rejects.toThrow('401');
  expect([...restricted]).toEqual(['1', '2']);
});
