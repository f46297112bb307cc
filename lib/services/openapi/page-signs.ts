import type { IncomingHttpHeaders } from 'node:http';
import { isObject } from '../../core/json.ts';

// OpenAPI has no word for paging, so this goes by the names that APIs commonly use.
const NEXT =
  /^(?:odata)?(?:next(?:page)?(?:token|cursor|marker|link|url|uri|logid)?|(?:after|end)cursor|continu(?:e|ation|ationtoken)|after)$/;
const HAS_MORE = /^(?:has)?(?:more|next|nextpage)$/;
const TOTAL = /^total(?:count|results|items|elements)?$/;
const PAGES = /^(?:totalpages|pagecount|numpages|lastpage|pages)$/;
const PAGE = /^(?:current)?page(?:number|index)?$/;
const WRAPPER = /meta|pag|links|cursor|^(?:data|result|response|embedded)$/;

/** What a reply says of the pages after it. */
export interface PageSigns {
  records: unknown[] | undefined;
  /** The URL of the next page. */
  link: string | undefined;
  /** Its token or its number. */
  next: unknown;
  hasMore: boolean | undefined;
  /** How many records there are in all, and how many pages. */
  total: number | undefined;
  pages: number | undefined;
  /** The number that the reply gives its own page. */
  page: number | undefined;
}

/** A name without case or punctuation, so that `page_token`, `pageToken` and `page[token]` are one. */
export const bare = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');

const hasList = (value: unknown): boolean => isObject(value) && Object.values(value).some(Array.isArray);

/** A reply's own fields, and those of objects such as `meta`, `links` and `data`, or of the one that holds its records. */
function pagingFields(value: unknown): [string, unknown][] {
  const own = isObject(value) ? value : {};
  const mayWrap = !hasList(own) && !('id' in own);
  return Object.entries(own).flatMap(([key, child]): [string, unknown][] => {
    if (!isObject(child)) return [[bare(key), child]];
    return WRAPPER.test(bare(key)) || (mayWrap && hasList(child)) ? pagingFields(child) : [[bare(key), child.href]];
  });
}

/** RFC 8288. Sentry adds `results="false"` to a link that leads to nothing. */
function linksIn(header: string): Map<string, string> {
  const links = [...header.matchAll(/<([^<>]*)>([^<]*)/g)].flatMap(([, url = '', rest = '']) => {
    const relations = /\brel ?= ?(?:"([^"]*)"|(\w+))/i.exec(rest)?.slice(1).join('').toLowerCase().split(' ') ?? [];
    return relations.map((relation) => [relation, rest.includes('results="false"') ? '' : url] as const);
  });
  return new Map(links);
}

export function pageSigns(headers: IncomingHttpHeaders, reply: unknown): PageSigns {
  const inHeaders = Object.entries(headers).map(([key, value]): [string, unknown] => [
    bare(key.replace(/^x-(?:pagination-)?/, '')),
    value,
  ]);
  const inReply = pagingFields(reply);
  const fields = [...inReply, ...inHeaders];
  const named = (pattern: RegExp): unknown[] => fields.filter(([key]) => pattern.test(key)).map(([, value]) => value);
  const links = linksIn(String(headers.link ?? ''));
  // A bare `cursor` or `offset` may only echo the request's, so it counts where nothing else speaks of the next page.
  const bareTokens = named(/^(?:cursor|offset)$/).filter((value) => !/^\d+$/.test(String(value)));
  const nexts = named(NEXT).length > 0 ? named(NEXT) : bareTokens;
  const pointers = nexts.filter((value) => value && ['string', 'number'].includes(typeof value));
  const link = links.get('next') || pointers.map(String).find((text) => /^(?:https?:\/\/|\/[^?]*\?|\?)/.test(text));
  const flag = named(HAS_MORE).find((value) => typeof value === 'boolean');
  // An API that has a place for the next page, and leaves it empty, has no more.
  const hasPlace = nexts.length > 0 || ['next', 'prev', 'first', 'last'].some((relation) => links.has(relation));
  const count = (pattern: RegExp): number | undefined =>
    named(pattern)
      .filter((value) => typeof value !== 'object' && /^\d+$/.test(String(value)))
      .map(Number)[0];
  // An empty list, such as `errors`, may come before that of the records.
  const lists = [reply, ...inReply.map(([, value]) => value)].filter(Array.isArray);
  return {
    records: lists.find(({ length }) => length > 0) ?? lists[0],
    link,
    next: pointers[0],
    hasMore: flag ?? (link || pointers.length > 0 ? true : hasPlace ? false : undefined),
    total: count(TOTAL),
    pages: count(PAGES),
    page: count(PAGE),
  };
}
