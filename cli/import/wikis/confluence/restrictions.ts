import * as z from 'zod';
import type { ConfluenceApi } from './api.ts';

/** Confluence answers either for a draft, for what is in the trash, and for what this user may not see. */
const NOT_SHOWN = [403, 404];

export const digits = z.coerce.string().regex(/^\d+$/);
const someone = z.object({ results: z.array(z.unknown()), size: z.number().optional() });
/** Both lists are required, so that an answer which lacks one cannot pass for "open to all". */
export const readers = z.object({ restrictions: z.object({ user: someone, group: someone }) });

/** A page, folder or whiteboard, and its own restriction. One that is `unseen` may have any. */
export interface Ancestor {
  title: string;
  access: 'open' | 'restricted' | 'unseen';
}

export function namesSomeone({ restrictions }: z.infer<typeof readers>): boolean {
  return Object.values(restrictions).some(({ results, size = 0 }) => results.length + size > 0);
}

/** With `mustShow`, a refusal is a fault: the page was just listed, so the token may not read restrictions at all. */
export async function readAncestor(api: ConfluenceApi, id: string, { mustShow = false } = {}): Promise<Ancestor> {
  const shape = readers.extend({ content: z.object({ title: z.string().optional() }).nullish() }).optional();
  const path = `/rest/api/content/${id}/restriction/byOperation/read`;
  const query = { expand: 'restrictions.user,restrictions.group,content' };
  const own = await api.get(path, query, shape, mustShow ? [] : NOT_SHOWN);
  if (!own) return { title: id, access: 'unseen' };
  return { title: own.content?.title ?? id, access: namesSomeone(own) ? 'restricted' : 'open' };
}

/** The ids above a page, from the top, unless Confluence does not show them. */
export async function ancestorsOf(api: ConfluenceApi, id: string): Promise<string[] | undefined> {
  const shape = z.object({ results: z.array(z.object({ id: digits })).max(249) }).optional();
  const reply = await api.get(`/api/v2/pages/${id}/ancestors`, { limit: '250' }, shape, NOT_SHOWN);
  return reply?.results.map((ancestor) => ancestor.id);
}

/**
 * Whether a page that no listing has any more was closed, and not just deleted, archived or moved. To a user who is not
 * among its readers, a restricted page is simply not there.
 */
export async function wasClosed(api: ConfluenceApi, id: string): Promise<boolean> {
  const page = await api.get(`/api/v2/pages/${id}`, {}, z.object({ status: z.string() }).optional(), NOT_SHOWN);
  if (page?.status === 'trashed') return false;
  const above = page && (await ancestorsOf(api, id));
  if (!above) return true;
  for (const step of [...above, id]) if ((await readAncestor(api, step)).access !== 'open') return true;
  return false;
}
