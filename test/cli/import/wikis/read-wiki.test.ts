import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { history, rollback } from '../../../../cli/commands/history.ts';
import { checkNotes } from '../../../../cli/import/import.ts';
import { printed } from '../../../support/printed.ts';
import { FAKE_KEY } from '../../../support/use.ts';
import { startConfluence } from '../../../support/wikis/confluence.ts';
import { hex, link, startNotion } from '../../../support/wikis/notion.ts';
import { useWikis } from './importing.ts';

const asSource = useWikis();
const KINDS = [
  {
    kind: 'Confluence',
    start: startConfluence,
    id: String,
    linkTo: (number) => `<a href="/wiki/pages/viewpage.action?pageId=${number}">it</a>`,
    isListing: ({ url }) => url.pathname.endsWith('/pages') && url.searchParams.has('cursor'),
  },
  {
    kind: 'Notion',
    start: startNotion,
    id: hex,
    linkTo: (number) => `<mention-page url="${link(number)}">it</mention-page>`,
    isListing: ({ body }) => body?.start_cursor,
  },
];

it("says that a stack's first import takes the sample notes away", async () => {
  const { publish } = await asSource(startConfluence({ 1: { title: 'Home' } }));
  expect((await publish({ dryRun: true })).err).toMatch(/The \d+ sample notes would be removed/);
  expect((await publish()).err).toMatch(/The \d+ sample notes are removed/);
  expect((await publish()).err).not.toContain('sample');
});

describe.each(KINDS)('$kind', ({ start, id, linkTo, isListing }) => {
  async function imported() {
    const pages = {
      1: { title: 'Home', body: `See ${linkTo(3)}.` },
      2: { title: 'Security', parent: 1, body: `Use ${FAKE_KEY}` },
      3: { title: 'Keys', parent: 2, body: 'Rotate.' },
    };
    const source = await asSource(start(pages, { pageSize: 2 }));
    return { ...source, pages, first: await source.publish() };
  }

  it('publishes each page redacted, with its place, date and links, and opens it by its address', async () => {
    const { name, first, published, get } = await imported();
    const [home, security, keys] = await published();
    expect(first.err).toContain('Reading 3 new or changed pages');
    expect(first.err).toMatch(/Home\/Security: redacted .*the page itself still holds it/);
    expect(security.body).not.toContain(FAKE_KEY);
    expect(home.body).toContain(`See [it](${name}/${id(3)}).`);
    expect(await get(keys.url)).toMatchObject({
      id: `${name}/${id(3)}`,
      title: 'Keys',
      owner: 'oncall',
      updated: '2026-01-01T00:00:00.000Z',
      body: expect.stringMatching(/^Place: .*Home \/ Security \/ Keys\n\nRotate\.$/),
    });
  });

  it('fetches only the pages that changed, and keeps an id through a rename and a move', async () => {
    const { name, pages, publish, published } = await imported();
    expect(await publish()).toMatchObject({ bodies: 0, out: expect.stringContaining('Already published') });
    Object.assign(pages[3], { title: 'Secrets', parent: 1, body: 'Revoke.', version: 2 });
    expect(await publish()).toMatchObject({ bodies: 1, out: expect.stringContaining('0 added, 1 changed, 0 removed') });
    expect((await published())[2]).toMatchObject({
      id: `${name}/${id(3)}`,
      body: expect.stringMatching(/Home \/ Secrets\n\nRevoke/),
    });
  });

  it('fetches a page again after a rollback has put its old text back', async () => {
    const { name, target, pages, publish, published } = await imported();
    Object.assign(pages[3], { body: 'Revoke.', version: 2 });
    await publish();
    await printed(() => rollback(target, { source: name }));
    expect((await publish()).bodies).toBe(1);
    expect((await published())[2].body).toContain('Revoke.');
  });

  it('removes a deleted page, within --max-removed, and not on a dry run or a check', async () => {
    const { pages, project, publish, titles } = await imported();
    Object.assign(pages[3], { status: 'trashed', in_trash: true });
    await expect(publish({ maxRemoved: 0 })).rejects.toThrow('would remove 1 of the 3 notes');
    expect((await publish({ dryRun: true })).out).toContain('1 removed');
    expect((await printed(() => checkNotes(undefined, { project: project() }))).out).toContain('Checked 2 notes');
    expect(await titles()).toHaveLength(3);
    await publish();
    expect(await titles()).toEqual(['Home', 'Security']);
  });

  it("gives a branch to another team, hides its ids from links, and stops if the branch's page is renamed", async () => {
    const { wiki, name, pages, publish, published } = await imported();
    wiki.source.owners = { Security: 'platform' };
    pages[3].title = '.env';
    expect((await publish()).bodies).toBe(0);
    const notes = await published();
    expect(notes.map(({ owner }) => owner)).toEqual(['oncall', 'platform', 'platform']);
    expect(notes[0].body).not.toContain(`${name}/`);
    pages[2].title = 'Safety';
    await expect(publish()).rejects.toThrow('"Security" matches no page');
  });

  it.each([
    ['refuses the token', () => ({ status: 401 }), /refused the token \(HTTP 401\)/],
    ['is down', () => ({ status: 503, headers: { 'retry-after': '0' } }), /HTTP 503 .* 3 times/],
    ['never stops limiting', () => ({ status: 429, headers: { 'retry-after': '0' } }), /HTTP 429 .* 10 times/],
    ['asks for an hour', () => ({ status: 429, headers: { 'retry-after': '3600' } }), /wait of 3600 s/],
    ['redirects', () => ({ status: 302, headers: { location: '/login' } }), /a redirect/],
    ['sends a web page', () => ({ status: 200, body: '<html>' }), /JSON|could not be read/],
    ['hangs up in its listing', (request) => isListing(request) && 'hang up', /broke off/],
    ['loses a part of its listing', (request) => isListing(request) && { status: 404 }, /HTTP 404/],
    [
      'sends an empty object in its listing',
      (request) => isListing(request) && { status: 200, body: {} },
      /results|broke off/,
    ],
  ])('publishes nothing if the wiki %s', async (_, fault, cause) => {
    const { wiki, publish, titles } = await imported();
    wiki.fault = fault;
    await expect(publish()).rejects.toThrow(cause);
    expect(await titles()).toHaveLength(3);
  });

  it('publishes nothing if a body cannot be fetched, or the token is not set', async () => {
    const { wiki, pages, publish, published } = await imported();
    for (const page of Object.values(pages)) Object.assign(page, { body: 'New', version: 2 });
    wiki.fault = (request) => request.url.pathname.includes(id(3).slice(-5)) && wiki.isBody(request) && { status: 403 };
    await expect(publish()).rejects.toThrow('HTTP 403');
    expect(JSON.stringify(await published())).not.toContain('New');
    vi.stubEnv('WIKI_TOKEN', '');
    await expect(publish()).rejects.toThrow('the environment variable WIKI_TOKEN is not set');
  });

  it('waits as long as Retry-After says', async () => {
    const { wiki, publish } = await imported();
    wiki.fault = () => wiki.exchanges.length === 0 && { status: 429, headers: { 'retry-after': '1' } };
    expect((await publish()).err).toContain('limits requests: waiting 1 s');
    expect(wiki.exchanges[1].time - wiki.exchanges[0].time).toBeGreaterThanOrEqual(1000);
  });
});

it('history says when a source was last checked, even if nothing had changed, and marks one that is overdue', async () => {
  const { wiki, name, target, publish } = await asSource(startConfluence({ 1: { title: 'Home' } }));
  const shown = async (json) => (await printed(() => history(target, { source: name, json }))).out;
  await publish();
  const later = new Date(Date.now() + 25 * 3_600_000);
  vi.useFakeTimers({ toFake: ['Date'], now: later });
  onTestFinished(() => vi.useRealTimers());
  wiki.fault = () => ({ status: 401 });
  await expect(publish()).rejects.toThrow('401');
  expect(await shown(false)).toContain(`${name} (overdue)`);
  wiki.fault = undefined;
  await publish();
  expect(JSON.parse(await shown(true))).toMatchObject([{ number: 1, checked: later.toISOString(), overdue: false }]);
});
