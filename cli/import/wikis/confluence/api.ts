import * as z from 'zod';
import { parseJson } from '../../../../lib/core/json.ts';
import type { ConfluenceOptions } from '../../../../lib/services/notes/declaration.ts';
import { allResults, patientRequester, tokenFromEnvironment, wikiFault } from '../requests.ts';

type Query = Record<string, string>;

export interface ConfluenceApi {
  /** The site's address, up to `/wiki`. */
  base: string;
  /** @param absent the statuses that are no fault, and reach `shape` as `undefined` */
  get<Reply>(path: string, query: Query, shape: z.ZodType<Reply>, absent?: number[]): Promise<Reply>;
  list<Result>(path: string, query: Query, shape: z.ZodType<Result>): Promise<Result[]>;
}

const CHECK_SITE =
  "Check that `site` is on Confluence Cloud, and that `user` may view the space and its pages' restrictions.";

export function confluenceApi({ site, user, token }: ConfluenceOptions): ConfluenceApi {
  const base = `${site.replace(/(?:\/wiki(?:\/.*)?|\/)$/, '')}/wiki`;
  const request = patientRequester('Confluence', token);
  const login = Buffer.from(`${user}:${tokenFromEnvironment(token)}`).toString('base64');
  const headers = { accept: 'application/json', authorization: `Basic ${login}` };

  const get: ConfluenceApi['get'] = async (path, query, shape, absent = []) => {
    const url = new URL(`${base}${path}?${new URLSearchParams(query)}`);
    const { status, text } = await request(url, { headers });
    const what = /restriction|search/.test(path) ? `restrictions (${url.pathname})` : url.pathname;
    if (absent.includes(status)) return shape.parse(undefined);
    if (status !== 200) throw wikiFault(`Confluence answered HTTP ${status} for ${what}`, CHECK_SITE);
    const { data, error } = shape.safeParse(parseJson(text) ?? null);
    if (!error) return data;
    const lacking = z.core.toDotPath(error.issues[0]?.path ?? []) || 'JSON';
    throw wikiFault(`Confluence's answer for ${what} has no usable ${lacking}`, CHECK_SITE);
  };

  const list: ConfluenceApi['list'] = (path, query, shape) => {
    const part = z.object({ results: z.array(shape), _links: z.object({ next: z.string().nullish() }).optional() });
    return allResults('Confluence', async (link) => {
      // Only the link's query is used, so that the token goes nowhere but to the site.
      const paging = link ? Object.fromEntries(new URL(link, base).searchParams) : {};
      const { results, _links } = await get(path, { ...paging, ...query }, part);
      return { results, next: _links?.next ?? undefined };
    });
  };
  return { base, get, list };
}
