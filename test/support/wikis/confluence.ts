import { confluence, secret } from '../../../lib/index.ts';
import { startWiki, TOKEN } from './server.ts';

const USER = 'docs@example.com';
const list = (results) => ({ results, start: 0, limit: 200, size: results.length });

/**
 * A stand-in for the space OPS of Confluence Cloud. `pages` holds `{ title, parent, body, version, labels, status, type }`
 * by id, and may be changed. `readers` is 'user' or 'group' on a restricted one, and `unindexed` keeps one from searches.
 * `answers` is the status of every request for a draft or the like. With `cloudId`, only the gateway's paths take the token.
 * `alias` is the key that the space has been given since.
 */
export async function startConfluence(pages, { pageSize = 250, cloudId, alias } = {}) {
  const all = () =>
    Object.entries(pages).map(([id, page]) => ({ id, status: 'current', type: 'page', version: 1, ...page }));
  const find = (id) => pages[id] && { id, status: 'current', type: 'page', version: 1, ...pages[id] };

  function paged({ url }, results, show, most = pageSize) {
    const start = Number(url.searchParams.get('cursor') ?? 0);
    const end = start + Math.min(Number(url.searchParams.get('limit') ?? 25), most, pageSize);
    const query = new URLSearchParams({ ...Object.fromEntries(url.searchParams), cursor: String(end) });
    const next = `${url.pathname.replace('/wiki/rest', '/rest')}?${query}`;
    const part = results.slice(start, end).map(show);
    return { results: part, size: part.length, _links: end < results.length ? { next } : {} };
  }

  const shown = ({ id, status, title, parent, version }) => ({
    id,
    status,
    title,
    spaceId: '1',
    ...(parent && { parentId: String(parent) }),
    version: { number: version, createdAt: new Date(Date.UTC(2026, 0, version)).toISOString() },
    _links: { webui: `/spaces/OPS/pages/${id}/${encodeURIComponent(title).replaceAll('%20', '+')}` },
  });
  const content = ({ id, type, status, title }) => ({ id, type, status, title });
  const labels = (page) => (page.labels ?? []).map((name) => ({ id: '1', prefix: 'global', name, label: name }));
  const restriction = ({ readers }) => ({
    operation: 'read',
    restrictions: {
      user: list(readers === 'user' ? [{ type: 'known', accountId: 'a1' }] : []),
      group: list(readers === 'group' ? [{ type: 'group', id: 'g1', name: 'security' }] : []),
    },
    _expandable: {},
    _links: {},
  });
  const ancestors = ({ parent }) =>
    parent ? [...ancestors(pages[parent] ?? {}), { id: String(parent), type: 'page' }] : [];
  const searched = (page) => ({
    ...content(page),
    restrictions: { read: restriction(page) },
    metadata: { labels: list(labels(page)) },
  });
  const isPage = ({ type }) => type === 'page';

  const routes = {
    'GET /wiki/api/v2/spaces': (request) => {
      const keys = (request.url.searchParams.get('keys') ?? 'OPS') === 'OPS' ? ['OPS'] : [];
      return paged(request, keys, (key) => ({ id: '1', key, currentActiveAlias: alias ?? key }));
    },
    'GET /wiki/api/v2/spaces/1/pages': (request) => {
      const statuses = request.url.searchParams.get('status') ?? 'current,archived';
      return paged(
        request,
        all().filter((page) => isPage(page) && statuses.includes(page.status)),
        shown,
      );
    },
    'GET /wiki/api/v2/pages/ID': (_, id) =>
      find(id) && { ...shown(find(id)), body: { storage: { representation: 'storage', value: find(id).body ?? '' } } },
    'GET /wiki/api/v2/pages/ID/labels': (request, id) => paged(request, labels(find(id)), (label) => label),
    'GET /wiki/api/v2/pages/ID/ancestors': (_, id) => ({ results: ancestors(find(id)) }),
    'GET /wiki/rest/api/user': ({ url }) =>
      url.searchParams.get('accountId') === 'a1' ? { type: 'known', displayName: 'Ada' } : 403,
    'GET /wiki/rest/api/content/search': (request) =>
      paged(
        request,
        all().filter((page) => isPage(page) && page.status === 'current' && !page.unindexed),
        searched,
        50,
      ),
    'GET /wiki/rest/api/content/ID/restriction/byOperation/read': (_, id) =>
      find(id)?.answers ?? (find(id) && { ...restriction(find(id)), content: content(find(id)) }),
  };
  const login = `Basic ${Buffer.from(`${USER}:${TOKEN}`).toString('base64')}`;
  const gateway = Object.entries(routes).flatMap(([route, reply]) => [
    [route.replace(' ', ` /ex/confluence/${cloudId}`), reply],
    [route, () => 401],
  ]);
  const wiki = await startWiki(login, cloudId ? Object.fromEntries(gateway) : routes, (status) => ({
    errors: [{ status }],
  }));
  return Object.assign(wiki, {
    pages,
    isBody: ({ url }) => url.searchParams.has('body-format'),
    source: confluence({
      site: wiki.url,
      spaces: ['OPS'],
      user: USER,
      token: secret('WIKI_TOKEN'),
      owner: 'oncall',
      cloudId,
    }),
  });
}
