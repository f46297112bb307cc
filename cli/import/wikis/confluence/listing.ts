import * as z from 'zod';
import { warn } from '../../../terminal/output.ts';
import { inTurns, once, wikiFault } from '../requests.ts';
import type { WikiPage } from '../wiki.ts';
import type { ConfluenceApi } from './api.ts';
import { type Ancestor, ancestorsOf, digits, namesSomeone, readAncestor, readers } from './restrictions.ts';

const MOST = '250';
const labels = z.object({ name: z.string() });
/** A space whose key was changed keeps the first as its `key`, and shows the new one as an alias. */
const listedSpace = z.object({ id: digits, key: z.string(), currentActiveAlias: z.string().nullish() });
const listedPage = z.object({
  id: digits,
  status: z.string(),
  title: z.string(),
  parentId: digits.nullish(),
  version: z.object({ number: z.number(), createdAt: z.string().optional() }),
  _links: z.object({ webui: z.string().optional() }).optional(),
});
const searchedPage = z.object({
  id: digits,
  restrictions: z.object({ read: readers }).optional().catch(undefined),
  metadata: z
    .object({
      labels: z.object({ results: z.array(labels), _links: z.object({ next: z.never().optional() }).optional() }),
    })
    .optional()
    .catch(undefined),
});
const EXPANDED = 'restrictions.read.restrictions.user,restrictions.read.restrictions.group,metadata.labels';

export interface Space extends z.infer<typeof listedSpace> {
  /** The key that the config knows it by, which begins its pages' paths. */
  name: string;
}

export async function findSpace(api: ConfluenceApi, wanted: string): Promise<Space | undefined> {
  for (const query of [{ keys: wanted }, { limit: MOST }] as Record<string, string>[]) {
    for (const space of await api.list('/api/v2/spaces', query, listedSpace)) {
      const name = [space.key, space.currentActiveAlias].find((key) => key?.toLowerCase() === wanted.toLowerCase());
      if (name) return { ...space, name };
    }
  }
  return undefined;
}

/** A space's current pages. Those that are restricted, or lie under something that is, go to `restricted` instead. */
export async function listSpace(api: ConfluenceApi, space: Space, restricted: Set<string>): Promise<WikiPage[]> {
  const all = await api.list(`/api/v2/spaces/${space.id}/pages`, { status: 'current', limit: MOST }, listedPage);
  const listed = new Map(all.filter(({ status }) => status === 'current').map((page) => [page.id, page]));
  warn(`Reading the restrictions of ${listed.size} pages in ${space.name}`);

  // A search gives restrictions and labels in bulk. Its index lags, so a page that it lacks is asked for by itself.
  const query = { cql: `space = "${space.key}" and type = page`, expand: EXPANDED, limit: '100' };
  const searched = new Map((await api.list('/rest/api/content/search', query, searchedPage)).map((it) => [it.id, it]));
  const steps = new Map<string, Promise<Ancestor>>();
  const trails = new Map<string, Promise<string[] | undefined>>();
  const places = new Map<string, string[]>();
  /** How many pages lie under each ancestor that Confluence does not show. */
  const unseen = new Map<string, number>();

  async function readStep(id: string): Promise<Ancestor> {
    const [page, read] = [listed.get(id), searched.get(id)?.restrictions?.read];
    if (page && read) return { title: page.title, access: namesSomeone(read) ? 'restricted' : 'open' };
    const step = await readAncestor(api, id, { mustShow: Boolean(page) });
    return { ...step, title: page?.title ?? step.title };
  }

  /** From the top. The listing has only pages, so what lies above a folder must be asked for. */
  async function trailTo(id: string, below: string[] = []): Promise<string[]> {
    if (below.includes(id)) throw wikiFault(`pages of ${space.name} were moved while they were listed`);
    const parentId = listed.get(id)?.parentId;
    if (!parentId) return [id, ...below];
    if (listed.has(parentId)) return trailTo(parentId, [id, ...below]);
    const above = await once(trails, parentId, () => ancestorsOf(api, id));
    if (!above) steps.set(parentId, Promise.resolve({ title: parentId, access: 'unseen' }));
    return [...new Set([...(above ?? []), parentId]), id, ...below];
  }

  async function findPlace(id: string): Promise<void> {
    const place = [space.name];
    for (const stepId of await trailTo(id)) {
      const { title, access } = await once(steps, stepId, () => readStep(stepId));
      if (access === 'unseen') unseen.set(stepId, (unseen.get(stepId) ?? 0) + 1);
      if (access !== 'open') return void restricted.add(id);
      if (stepId !== id) place.push(title);
    }
    places.set(id, place);
  }

  // What the search has told comes first, since it needs no request that could fail.
  for (const id of listed.keys()) {
    const seen = new Set<string>();
    for (let at = id; listed.has(at) && !seen.has(at); at = listed.get(at)?.parentId ?? '') {
      const read = searched.get(at)?.restrictions?.read;
      if (read && namesSomeone(read)) restricted.add(id);
      seen.add(at);
    }
  }
  await inTurns(
    [...listed.keys()].filter((id) => !restricted.has(id)),
    findPlace,
  );
  for (const [id, count] of unseen) {
    warn(
      `${space.name}: Confluence does not show the ancestor ${id} (${api.base}/pages/viewpage.action?pageId=${id}), ` +
        `which may be a draft or in the trash, so what lies under it counts as restricted (${count}). ` +
        'Publish or restore it, or move its pages.',
    );
  }

  const pages: WikiPage[] = [];
  await inTurns([...listed.values()], async ({ id, title, version, _links }) => {
    const place = places.get(id);
    if (!place) return;
    const bulk = searched.get(id)?.metadata?.labels.results;
    const tags = (bulk ?? (await api.list(`/api/v2/pages/${id}/labels`, { limit: MOST }, labels))).map(
      ({ name }) => name,
    );
    const url = api.base + (_links?.webui ?? `/spaces/${space.name}/pages/${id}`);
    const details = { url, updated: version.createdAt, ...(tags.length > 0 && { tags: tags.sort() }) };
    pages.push({ id, title, place, version: String(version.number), ...details });
  });
  return pages;
}
