import * as z from 'zod';
import type { ConfluenceOptions } from '../../../../lib/services/notes/declaration.ts';
import { confluencePage } from '../../../../lib/services/notes/sources/address.ts';
import { readInThread } from '../../formats/documents/document.ts';
import { inTurns, once, wikiFault } from '../requests.ts';
import { NO_TEXT, type Wiki, type WikiPage } from '../wiki.ts';
import { confluenceApi } from './api.ts';
import { findSpace, listSpace } from './listing.ts';
import { wasClosed } from './restrictions.ts';
import { storageToHtml } from './storage.ts';

/** A live doc can come with no body. */
const storedPage = z.object({ body: z.object({ storage: z.object({ value: z.string().nullish() }).nullish() }) });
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
    async list(known, restricted) {
      const pages = new Map<string, WikiPage>();
      const missing: string[] = [];
      for (const wanted of new Set(options.spaces)) {
        const space = await findSpace(api, wanted);
        if (!space) missing.push(wanted);
        for (const page of space ? await listSpace(api, space, restricted) : []) {
          pages.set(page.id, page);
          for (const key of [space?.key, space?.currentActiveAlias])
            if (key) byTitle.set(titleKey(key, page.title), page.id);
        }
      }
      const gone = known.filter((id) => /^\d+$/.test(id) && !pages.has(id) && !restricted.has(id));
      await inTurns(gone, async (id) => {
        if (await wasClosed(api, id)) restricted.add(id);
      });
      if (missing.length > 0) throw wikiFault(`Confluence shows this user no space ${missing.join(' or ')}`, api.hint);
      return [...pages.values()];
    },

    async read({ id, place: [space = ''], title }) {
      // A rendered page would hold the text of each page that it includes, even of a restricted one.
      const { body } = await api.get(`/api/v2/pages/${id}`, { 'body-format': 'storage' }, storedPage);
      const storage = body.storage?.value?.trim() ?? '';
      const origin = { base: api.base, space, title, names: await namesIn(storage) };
      return {
        convert: async () =>
          storage && ((await readInThread('HTML', storageToHtml(storage, origin))).markdown || NO_TEXT),
      };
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
