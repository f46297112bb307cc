import { notion, secret } from '../../../lib/index.ts';
import { startWiki, TOKEN } from './server.ts';

/** A small number as an id of Notion's, as addresses spell it. */
export const hex = (number) => `abcdef01${String(number).padStart(24, '0')}`;
export const link = (number) => `https://www.notion.so/${hex(number)}`;
const uuid = (number) => hex(number).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
const numberIn = (id) => Number(id.replaceAll('-', '').slice(8));
const created = (number) => new Date(Date.UTC(2025, 0, 1, 0, number)).toISOString();
const CODES = {
  400: 'validation_error',
  401: 'unauthorized',
  403: 'restricted_resource',
  404: 'object_not_found',
  429: 'rate_limited',
};

/**
 * A stand-in for Notion, whose source reads item 1. `pages` holds `{ title, parent, body, version, properties, in_trash }`
 * by number, and may be changed. `type` may be 'database' or 'block', `cut` lists the blocks that a body leaves out, and
 * `unindexed` keeps an item from searches. A block may have a `bookmark`, and `cap` is the most that a listing gives.
 */
export async function startNotion(pages, { pageSize = 100, cap = 10_000 } = {}) {
  const kind = (number) => pages[number]?.type ?? 'page';

  function parentField(parent) {
    if (!parent) return { type: 'workspace', workspace: true };
    if (kind(parent) !== 'database') return { type: `${kind(parent)}_id`, [`${kind(parent)}_id`]: uuid(parent) };
    return { type: 'data_source_id', data_source_id: uuid(parent + 1e6), database_id: uuid(parent) };
  }

  function shown(number) {
    const { title = '', parent, version = 1, edited, properties, in_trash = false } = pages[number];
    const text = [{ type: 'text', text: { content: title }, plain_text: title }];
    const last_edited_time = edited ?? new Date(Date.UTC(2026, 0, version)).toISOString();
    const item = {
      object: kind(number),
      id: uuid(number),
      parent: parentField(parent),
      in_trash,
      last_edited_time,
      created_time: created(number),
    };
    const { bookmark } = pages[number];
    if (bookmark) return { ...item, type: 'bookmark', bookmark };
    if (item.object === 'block') return { ...item, type: 'toggle', has_children: true };
    if (item.object === 'database')
      return { ...item, title: text, data_sources: [{ id: uuid(number + 1e6), name: title }] };
    const url = `https://www.notion.so/${title.replace(/\W+/g, '-')}-${hex(number)}`;
    return { ...item, url, properties: { Name: { id: 'title', type: 'title', title: text }, ...properties } };
  }

  function paged({ body = {} }, isWanted) {
    const since = body.filter?.created_time.on_or_after ?? '';
    const all = Object.keys(pages)
      .map(Number)
      .filter((number) => kind(number) === 'page' && isWanted(pages[number]) && created(number) >= since);
    const numbers = all.slice(0, cap);
    const start = Number(body.start_cursor ?? 0);
    const end = start + Math.min(body.page_size ?? 100, pageSize);
    const has_more = end < numbers.length;
    return {
      object: 'list',
      results: numbers.slice(start, end).map(shown),
      has_more,
      next_cursor: has_more ? String(end) : null,
      ...(!has_more && all.length > cap && { request_status: { type: 'incomplete' } }),
    };
  }

  const retrieve = (type) => (_, id) =>
    pages[numberIn(id)] && (kind(numberIn(id)) === type ? shown(numberIn(id)) : 400);
  const routes = {
    'POST /v1/search': (request) => paged(request, ({ unindexed, in_trash }) => !unindexed && !in_trash),
    'POST /v1/data_sources/ID/query': (request, id) => paged(request, ({ parent }) => parent === numberIn(id) - 1e6),
    'GET /v1/pages/ID': retrieve('page'),
    'GET /v1/databases/ID': retrieve('database'),
    'GET /v1/blocks/ID': retrieve('block'),
    'GET /v1/pages/ID/markdown': (_, id) => {
      const { body: markdown = '', cut = [] } = pages[numberIn(id)] ?? {};
      const reply = {
        object: 'page_markdown',
        id,
        markdown,
        truncated: cut.length > 0,
        unknown_block_ids: cut.map(uuid),
      };
      return pages[numberIn(id)] && reply;
    },
  };
  const error = (status) => ({
    object: 'error',
    status,
    code: CODES[status] ?? 'internal_server_error',
    message: 'No.',
  });
  const wiki = await startWiki(`Bearer ${TOKEN}`, routes, error);
  return Object.assign(wiki, {
    pages,
    isBody: ({ url }) => url.pathname.endsWith('/markdown'),
    source: notion({ site: wiki.url, pages: [link(1)], token: secret('WIKI_TOKEN'), owner: 'oncall' }),
  });
}
