import * as z from 'zod';
import { parseJson } from '../../../../lib/core/json.ts';
import { isLoopback } from '../../../../lib/platform/http/loopback.ts';
import type { ConfluenceOptions } from '../../../../lib/services/notes/declaration.ts';
import { allResults, patientRequester, tokenFromEnvironment, wikiFault } from '../requests.ts';

type Query = Record<string, string>;

export interface ConfluenceApi {
  /** The site's address, up to `/wiki`. */
  base: string;
  /** What to check when something cannot be seen. */
  hint: string;
  /** @param absent the statuses that are no fault, and reach `shape` as `undefined` */
  get<Reply>(path: string, query: Query, shape: z.ZodType<Reply>, absent?: number[]): Promise<Reply>;
  list<Result>(path: string, query: Query, shape: z.ZodType<Result>): Promise<Result[]>;
}

const GATEWAY = 'https://api.atlassian.com';
const SCOPES = ['space', 'page', 'content.metadata', 'content-details'].map((name) => `read:${name}:confluence`);

/** Where people open pages, and where requests go. A token with scopes works only at Atlassian's gateway. */
export function confluenceAddresses({ site, cloudId }: ConfluenceOptions): { base: string; api: string } {
  const root = site.replace(/(?:\/wiki(?:\/.*)?|\/)$/, '');
  // A site on this machine is a stand-in, whose token is not meant for Atlassian.
  const api = cloudId ? `${isLoopback(site) ? root : GATEWAY}/ex/confluence/${cloudId}` : root;
  return { base: `${root}/wiki`, api: `${api}/wiki` };
}

export function confluenceApi(options: ConfluenceOptions): ConfluenceApi {
  const { user, token, cloudId } = options;
  const { base, api } = confluenceAddresses(options);
  const aboutScopes = cloudId
    ? `With \`cloudId\`, the token needs the scopes ${SCOPES.join(', ')}.`
    : `A token with scopes, as a service account has, needs \`cloudId\`: see ${new URL('/_edge/tenant_info', base)}.`;
  const hint = `Check that \`site\` is on Confluence Cloud, and that \`user\` may view the space and its pages' restrictions. ${aboutScopes}`;
  const request = patientRequester('Confluence', token, aboutScopes);
  const login = Buffer.from(`${user}:${tokenFromEnvironment(token)}`).toString('base64');
  const headers = { accept: 'application/json', authorization: `Basic ${login}` };

  const get: ConfluenceApi['get'] = async (path, query, shape, absent = []) => {
    const url = new URL(`${api}${path}?${new URLSearchParams(query)}`);
    const { status, text } = await request(url, { headers });
    const what = /restriction|search/.test(path) ? `restrictions (${url.pathname})` : url.pathname;
    if (absent.includes(status)) return shape.parse(undefined);
    if (status !== 200) throw wikiFault(`Confluence answered HTTP ${status} for ${what}`, hint);
    const { data, error } = shape.safeParse(parseJson(text) ?? null);
    if (!error) return data;
    const lacking = z.core.toDotPath(error.issues[0]?.path ?? []) || 'JSON';
    throw wikiFault(`Confluence's answer for ${what} has no usable ${lacking}`, hint);
  };

  const list: ConfluenceApi['list'] = (path, query, shape) => {
    const part = z.object({ results: z.array(shape), _links: z.object({ next: z.string().nullish() }).optional() });
    return allResults('Confluence', async (link) => {
      // Only the link's query is used, so that the token goes nowhere else.
      const paging = link ? Object.fromEntries(new URL(link, base).searchParams) : {};
      const { results, _links } = await get(path, { ...paging, ...query }, part);
      return { results, next: _links?.next ?? undefined };
    });
  };
  return { base, hint, get, list };
}
