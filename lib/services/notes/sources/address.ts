import { unescape as percentDecoded } from 'node:querystring';
import type { Note } from '../../../stores/notes/note.ts';

/** The last part of a Notion address is the page's title and its id. */
const NOTION_ID = /(?:^|[/ -])([\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12})(?:\.md|\.html)?\/?$/i;
/** Confluence exports a page as `Title_ID.html`, or as `ID.html`. */
const EXPORTED = /(?:^|[/_])(\d+)\.html$/;

export function asWebUrl(address: string | undefined): URL | undefined {
  return address && /^https?:/i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
}

/** The id in a Notion page's address, with no hyphens. `?p=` names a page that is open in front of another. */
export function notionPageId(address: string): string | undefined {
  const url = asWebUrl(address);
  const names = url ? [url.searchParams.get('p') ?? '', url.pathname] : [address];
  const id = names.map((name) => NOTION_ID.exec(name)?.[1]).find(Boolean);
  return id?.replaceAll('-', '').toLowerCase();
}

/** What an address in Confluence names a page by. */
export function confluencePage(url: URL): { id?: string | undefined; space?: string; title?: string } {
  const { pathname, searchParams } = url;
  const tiny = /\/x\/([\w-]{1,11})\/?$/.exec(pathname)?.[1] ?? searchParams.get('urlIdentifier');
  const id = /\/pages\/(?:edit(?:-v2)?\/)?(\d+)(?:\/|$)/.exec(pathname)?.[1];
  const [, space = searchParams.get('spaceKey') ?? '', title] =
    /\/(?:display|spaces)\/([^/]+)(?:\/(?!overview$)([^/]+))?/.exec(pathname) ?? [];
  return {
    id: id ?? searchParams.get('pageId') ?? searchParams.get('homepageId') ?? (tiny ? idInTinyLink(tiny) : undefined),
    space: percentDecoded(space).toLowerCase(),
    title: (searchParams.get('title') ?? percentDecoded(title?.replaceAll('+', ' ') ?? '')).toLowerCase(),
  };
}

/** It is the id's bytes, the least first, in Base64 with `-` for `/` and `_` for `+`. */
function idInTinyLink(code: string): string {
  const base64 = code.replaceAll('-', '/').replaceAll('_', '+').padEnd(12, 'A');
  return String(Buffer.concat([Buffer.from(base64, 'base64')], 8).readBigUInt64LE());
}

/** An address without what browsers, sites and chat programs add to it or take from it. */
function bare({ host, pathname, searchParams }: URL): string {
  const query = [...searchParams].filter(([name]) => !/^(?:utm_|atlOrigin$)/.test(name)).sort();
  const path = percentDecoded(pathname).replace(/\/(?:index\.html?)?$/, '');
  return JSON.stringify([host.replace(/^www\./, ''), path.normalize('NFC'), query]);
}

function inConfluence(url: URL, notes: readonly Note[]): Note[] {
  const wanted = confluencePage(url);
  return notes.filter((note) => {
    const own = asWebUrl(note.url);
    const page = own?.host === url.host ? confluencePage(own) : undefined;
    // A space's home page has no id in its address. An export does not say which site it is from.
    const known =
      page?.id || (page?.space && /(?:^|\/)(\d+)$/.exec(note.id)?.[1]) || EXPORTED.exec(note.path ?? '')?.[1];
    if (wanted.id || !known) return Boolean(known) && known === wanted.id;
    const isInSpace = !page?.space || page.space === wanted.space;
    return Boolean(wanted.space) && isInSpace && note.title.toLowerCase() === wanted.title;
  });
}

/** The notes at a web address: those with that `url`, else those made from that page of Confluence or Notion. */
export function notesAt(address: string, notes: readonly Note[]): Note[] | undefined {
  const url = asWebUrl(address);
  if (!url) return undefined;
  const withUrl = (wanted: string) =>
    notes.filter((note) => {
      const own = asWebUrl(note.url);
      return own && bare(own) === wanted;
    });
  const notionId = notionPageId(address);
  const inNotion = ({ id, url = '', path = '' }: Note) => [url, id, path].map(notionPageId).includes(notionId);
  const ways = [
    () => withUrl(bare(url)),
    () => (notionId ? notes.filter(inNotion) : inConfluence(url, notes)),
    () => withUrl(bare(new URL(url.origin + url.pathname))),
  ];
  return ways.reduce((found: Note[], way) => (found.length > 0 ? found : way()), []);
}

/** Each way in which `notesAt` can know a page: two addresses of one page share at least one of these. */
export function addressKeys(address: string): string[] {
  const url = asWebUrl(address);
  const numbers = [/(?:^|\/)(\d+)$/.exec(address)?.[1], EXPORTED.exec(address)?.[1], url && confluencePage(url).id];
  const whole = url ? [address, bare(url), bare(new URL(url.origin + url.pathname))] : [address];
  return [...whole, ...numbers, notionPageId(address)].filter((key) => key !== undefined);
}
