import * as z from 'zod';
import { warn } from '../../../terminal/output.ts';
import { inTurns, once, wikiFault } from '../requests.ts';
import type { WikiPage } from '../wiki.ts';
import type { ConfluenceApi } from './api.ts';

const MOST = '250';
const digits = z.coerce.string().regex(/^\d+$/);
const labels = z.object({ name: z.string() });
const someone = z.object({ results: z.array(z.unknown()), size: z.number().optional() });
/** Both lists are required, so that an answer which lacks one cannot pass for "open to all". */
const readers = z.object({ restrictions: z.object({ user: someone, group: someone }) });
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

/** A page, folder or whiteboard, and whether it has a restriction of its own. */
interface Step {
  title: string;
  isRestricted: boolean;
}

function namesSomeone({ restrictions }: z.infer<typeof readers>): boolean {
  return Object.values(restrictions).some(({ results, size = 0 }) => results.length + size > 0);
}

/** A space's current pages, apart from those that are restricted or lie under something that is. */
export async function listSpace(api: ConfluenceApi, key: string): Promise<{ pages: WikiPage[]; restricted: number }> {
  const spaces = await api.list('/api/v2/spaces', { keys: key }, z.object({ id: digits, key: z.string() }));
  const space = spaces.find((found) => found.key.toLowerCase() === key.toLowerCase());
  if (!space)
    throw wikiFault(`Confluence shows this user no space ${key}`, "Check the space's key, `user` and the token.");
  const all = await api.list(`/api/v2/spaces/${space.id}/pages`, { status: 'current', limit: MOST }, listedPage);
  const listed = new Map(all.filter(({ status }) => status === 'current').map((page) => [page.id, page]));
  warn(`Reading the restrictions of ${listed.size} pages in ${key}`);

  // A search gives restrictions and labels in bulk. Its index lags, so a page that it lacks is asked for by itself.
  const query = { cql: `space = "${space.key}" and type = page`, expand: EXPANDED, limit: '100' };
  const searched = new Map((await api.list('/rest/api/content/search', query, searchedPage)).map((it) => [it.id, it]));
  const steps = new Map<string, Promise<Step>>();
  const trails = new Map<string, Promise<string[]>>();

  async function readStep(id: string): Promise<Step> {
    const [page, read] = [listed.get(id), searched.get(id)?.restrictions?.read];
    if (page && read) return { title: page.title, isRestricted: namesSomeone(read) };
    const shape = readers.extend({ content: z.object({ title: z.string().optional() }).nullish() }).optional();
    const path = `/rest/api/content/${id}/restriction/byOperation/read`;
    // Confluence answers 404 for an ancestor that this user may not see.
    const absent = page ? [] : [404];
    const own = await api.get(path, { expand: 'restrictions.user,restrictions.group,content' }, shape, absent);
    return { title: page?.title ?? own?.content?.title ?? id, isRestricted: !own || namesSomeone(own) };
  }

  async function readAncestors(id: string, parentId: string): Promise<string[]> {
    const shape = z.object({ results: z.array(z.object({ id: digits })).max(249) });
    const { results } = await api.get(`/api/v2/pages/${id}/ancestors`, { limit: MOST }, shape);
    return [...new Set([...results.map((ancestor) => ancestor.id), parentId])];
  }

  /** From the top. The listing has only pages, so what lies above a folder must be asked for. */
  async function trailTo(id: string, below: string[] = []): Promise<string[]> {
    if (below.includes(id)) throw wikiFault(`pages of ${key} were moved while they were listed`);
    const parentId = listed.get(id)?.parentId;
    if (!parentId) return [id, ...below];
    if (listed.has(parentId)) return trailTo(parentId, [id, ...below]);
    return [...(await once(trails, parentId, () => readAncestors(id, parentId))), id, ...below];
  }

  const pages: WikiPage[] = [];
  await inTurns([...listed.values()], async ({ id, title, version, _links }) => {
    const place = [space.key];
    for (const stepId of await trailTo(id)) {
      const step = await once(steps, stepId, () => readStep(stepId));
      if (step.isRestricted) return;
      if (stepId !== id) place.push(step.title);
    }
    const bulk = searched.get(id)?.metadata?.labels.results;
    const tags = (bulk ?? (await api.list(`/api/v2/pages/${id}/labels`, { limit: MOST }, labels))).map(
      ({ name }) => name,
    );
    const url = api.base + (_links?.webui ?? `/spaces/${space.key}/pages/${id}`);
    const details = { url, updated: version.createdAt, ...(tags.length > 0 && { tags: tags.sort() }) };
    pages.push({ id, title, place, version: String(version.number), ...details });
  });
  return { pages, restricted: listed.size - pages.length };
}
