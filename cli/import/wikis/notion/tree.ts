import { type Client, isFullPage, type PageObjectResponse } from '@notionhq/client';
import { matcher } from '../../files/globs.ts';
import { inTurns, once, wikiFault } from '../requests.ts';
import { pathTo, type WikiPage } from '../wiki.ts';
import { allRows, listing, unlessHidden, unlessOtherKind } from './api.ts';
import { describePage, pageTitle, plainText } from './properties.ts';

type Kind = 'page' | 'database' | 'data_source' | 'block';

/** What pages, databases, data sources and blocks have in common. */
interface Item {
  object: string;
  id: string;
  parent?: { type: string } | undefined;
  title?: { plain_text: string }[];
  data_sources?: { id: string }[];
  in_trash?: boolean;
  archived?: boolean;
  is_archived?: boolean;
}

export interface Tree {
  /** As a wiki's `list`. `isCapped` says that the search stopped short, so that only parents lead to some pages. */
  list(known: readonly string[], restricted: Set<string>): Promise<{ pages: WikiPage[]; isCapped: boolean }>;
  /** Those of these pages, and of these databases' rows, that lie under the roots. */
  find(wanted: readonly [Kind, string][]): Promise<WikiPage[]>;
}

/** A title that only a glob for every title matches. */
const ANY_TITLE = '\ue000\ue001';

const compact = (id: string) => id.replaceAll('-', '');
export const hyphenated = (id: string) => compact(id).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

/**
 * The pages under `roots`. A search lists a hundred at a time, but Notion does not promise that it finds them all. So
 * databases are queried too, and a page that was published or is a child of another is asked for by itself.
 */
export function notionTree(client: Client, roots: readonly string[], exclude: readonly string[]): Tree {
  const isExcluded = matcher(exclude);
  const items = new Map<string, Promise<Item | undefined>>();
  const rows = new Map<string, Promise<Item[]>>();
  const retrieve: Record<Kind, (id: string) => Promise<Item>> = {
    page: (page_id) => client.pages.retrieve({ page_id }),
    database: (database_id) => client.databases.retrieve({ database_id }),
    data_source: (data_source_id) => client.dataSources.retrieve({ data_source_id }),
    block: (block_id) => client.blocks.retrieve({ block_id }),
  };
  const lookUp = (kind: Kind, id: string) =>
    once(items, `${kind} ${compact(id)}`, () => retrieve[kind](hyphenated(id)).catch(unlessHidden));

  function remember(found: Item[]): Item[] {
    const whole = found.filter(({ parent }) => parent);
    for (const item of whole) once(items, `${item.object} ${compact(item.id)}`, async () => item);
    return whole;
  }

  /** From the nearest root down to the item. It is empty if the item is under none, or in something that is gone. */
  async function trailTo(start: Item, onHidden?: () => void): Promise<Item[]> {
    const trail: Item[] = [];
    let item: Item | undefined = start;
    while (item) {
      if (item.in_trash || item.archived || item.is_archived) return [];
      if (trail.includes(item)) throw wikiFault("Notion's pages were moved while they were listed");
      trail.unshift(item);
      if (roots.includes(compact(item.id))) return trail;
      const parent: Record<string, unknown> = item.parent ?? {};
      // A row names its database as well as its data source, and a data source has no place of its own in the tree.
      const kind = (['database', 'data_source', 'page', 'block'] as const).find((it) => parent[`${it}_id`]);
      item = kind && (await lookUp(kind, String(parent[`${kind}_id`])));
      if (kind && !item) onHidden?.();
    }
    return [];
  }

  async function rowsOf(data_source_id: string, place: string[]): Promise<Item[]> {
    // One row of an excluded database is enough to show that its glob still matches.
    const found = isExcluded(pathTo({ place, title: ANY_TITLE }))
      ? client.dataSources.query({ data_source_id, page_size: 1 }).then(({ results }) => results)
      : allRows(client, data_source_id);
    // A linked database shows rows that the integration may not see.
    return remember((await found.catch(unlessHidden)) ?? []);
  }

  async function gather(candidates: Item[]): Promise<WikiPage[]> {
    const pages = new Map<string, WikiPage>();
    const queried = new Set<string>();
    await inTurns(candidates, async (item) => {
      const trail = await trailTo(item);
      for (const [at, { data_sources = [] }] of trail.entries()) {
        for (const { id } of data_sources.filter(({ id }) => !queried.has(id) && queried.add(id))) {
          const place = trail.slice(0, at + 1).flatMap(title);
          for (const row of await once(rows, id, () => rowsOf(id, place))) candidates.push(row);
        }
      }
      if (trail.length > 0 && isPage(item)) pages.set(item.id, describePage(item, trail.slice(0, -1).flatMap(title)));
    });
    return [...pages.values()];
  }

  async function lookUpAll(wanted: readonly [Kind, string][]): Promise<Item[]> {
    const found: Item[] = [];
    await inTurns(wanted, async ([kind, id]) => {
      const item = await lookUp(kind, id).catch(unlessOtherKind);
      if (item) found.push(item);
    });
    return found;
  }

  async function root(id: string): Promise<Item> {
    const item = (await lookUp('page', id).catch(unlessOtherKind)) ?? (await lookUp('database', id));
    if (item) return item;
    throw wikiFault(`Notion shows the integration no page or database ${id}`, 'Connect the integration to it.');
  }

  return {
    async list(known, restricted) {
      const { results, isCapped } = await listing((paging) => client.search(paging));
      const found = remember(results);
      const ids = known.filter((id) => /^[\da-f]{32}$/.test(id));
      await inTurns(ids, async (id) => {
        const [page] = await lookUpAll([['page', id]]);
        if (!page) return void restricted.add(id);
        found.push(page);
        await trailTo(page, () => restricted.add(id));
      });
      const tops: Item[] = [];
      for (const id of roots) tops.push(await root(id));
      return { pages: await gather([...tops, ...found]), isCapped };
    },
    find: async (wanted) => gather(await lookUpAll(wanted)),
  };
}

function isPage(item: Item): item is Item & PageObjectResponse {
  return isFullPage(item as PageObjectResponse);
}

function title(item: Item): string[] {
  if (isPage(item)) return [pageTitle(item)];
  return item.object === 'database' ? [plainText(item.title ?? [])] : [];
}
