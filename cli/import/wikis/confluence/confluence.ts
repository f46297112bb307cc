import * as z from 'zod';
import type { ConfluenceOptions } from '../../../../lib/services/notes/declaration.ts';
import { confluencePage } from '../../../../lib/services/notes/sources/address.ts';
import { readHtml } from '../../formats/html.ts';
import { once } from '../requests.ts';
import type { Wiki, WikiPage } from '../wiki.ts';
import { confluenceApi } from './api.ts';
import { listSpace } from './listing.ts';
import { storageToHtml } from './storage.ts';

const storedPage = z.object({ body: z.object({ storage: z.object({ value: z.string() }) }) });
const user = z.object({ displayName: z.string().nullish() }).optional();
const MENTION = /\bri:account-id="([\w:-]{1,128})"/g;

export function confluenceWiki(options: ConfluenceOptions): Wiki {
  const api = confluenceApi(options);
  const site = new URL(api.base);
  const byTitle = new Map<string, string>();
  const titleKey = (space = '', title = '') => `${space}/${title}`.toLowerCase();
  const users = new Map<string, Promise<z.infer<typeof user>>>();

  /** A page holds only the account ids of those whom it mentions, and a rota is of little use without their names. */
  async function namesIn(storage: string): Promise<Map<string, string>> {
    const names = new Map<string, string>();
    for (const [, accountId = ''] of storage.matchAll(MENTION)) {
      const found = await once(users, accountId, () => api.get('/rest/api/user', { accountId }, user, [400, 403, 404]));
      if (found?.displayName) names.set(accountId, found.displayName);
    }
    return names;
  }

  return {
    async list() {
      const pages: WikiPage[] = [];
      let restricted = 0;
      for (const key of new Set(options.spaces)) {
        const space = await listSpace(api, key);
        pages.push(...space.pages);
        restricted += space.restricted;
      }
      for (const { id, place, title } of pages) byTitle.set(titleKey(place[0], title), id);
      return { pages, restricted };
    },

    async read({ id, place: [space = ''], title }) {
      // A rendered page would hold the text of each page that it includes, even of a restricted one.
      const { body } = await api.get(`/api/v2/pages/${id}`, { 'body-format': 'storage' }, storedPage);
      const origin = { base: api.base, space, title, names: await namesIn(body.storage.value) };
      return { convert: () => readHtml(storageToHtml(body.storage.value, origin)).markdown };
    },

    pageAt(address) {
      const url = /^(?:https?:|\/)/.test(address) && URL.canParse(address, api.base) && new URL(address, api.base);
      if (!url || url.host !== site.host) return undefined;
      const { id, space, title } = confluencePage(url);
      return id ?? byTitle.get(titleKey(space, title));
    },

    address: (id) => `${api.base}/pages/viewpage.action?pageId=${id}`,
  };
}
