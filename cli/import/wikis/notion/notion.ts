import type { Client } from '@notionhq/client';
import type { NotionOptions } from '../../../../lib/services/notes/declaration.ts';
import { notionPageId } from '../../../../lib/services/notes/sources/address.ts';
import { checkSize } from '../../../../lib/stores/notes/limits.ts';
import { wikiFault } from '../requests.ts';
import type { Wiki } from '../wiki.ts';
import { notionClient, notionFault, unlessHidden, unlessOtherKind } from './api.ts';
import { plainMarkdown } from './markdown.ts';
import { hyphenated, notionTree } from './tree.ts';

const CHILD = /^\t*<(page|database) url="(?:\{\{)?([^"{}]+)/gm;
const UNKNOWN = /^(\t*)<unknown\b([^<>]*)>/gm;

export function notionWiki(options: NotionOptions): Wiki {
  const client = notionClient(options);
  const tree = notionTree(
    client,
    options.pages.flatMap((page) => notionPageId(page) ?? []),
  );
  const titles = new Map<string, string>();

  return {
    async list(published) {
      const pages = await tree.list(published).catch(notionFault);
      for (const { id, title } of pages) titles.set(id, title);
      return { pages, restricted: 0 };
    },

    async read({ id }) {
      const text = await wholeText(client, id, new Set([id]), titles).catch(notionFault);
      const unlisted = [...text.matchAll(CHILD)].flatMap(
        ({ 1: kind, 2: url = '' }): ['page' | 'database', string][] => {
          const child = notionPageId(url);
          return child && !titles.has(child) ? [[kind === 'page' ? 'page' : 'database', child]] : [];
        },
      );
      return {
        convert: () => plainMarkdown(text, (url) => titles.get(notionPageId(url) ?? '')),
        // An edit to a synced block counts as an edit of its original's page alone.
        isVolatile: text.includes('<synced_block_reference'),
        children: await tree.find(unlisted).catch(notionFault),
      };
    },

    pageAt: (address) =>
      /^(?:https?:\/\/(?:[\w-]+\.)?notion\.(?:so|site|com))?\//.test(address)
        ? notionPageId(new URL(address, 'https://www.notion.so').href)
        : undefined,

    address: (id) => `https://www.notion.so/${id}`,
  };
}

/** Notion cuts a long page short, and names the blocks that it left out. Each is fetched, and put in its place. */
async function wholeText(client: Client, id: string, asked: Set<string>, pages: Map<string, string>): Promise<string> {
  const {
    markdown,
    truncated,
    unknown_block_ids = [],
  } = await client.pages.retrieveMarkdown({ page_id: hyphenated(id) });
  if (truncated && unknown_block_ids.length === 0) throw wikiFault(`Notion gave only a part of the page ${id}`);
  let text = markdown.toString();
  for (const block of unknown_block_ids.map((it) => it.replaceAll('-', ''))) {
    if (asked.has(block)) continue;
    asked.add(block);
    // A child page is a block too, but it is a note of its own, and may be another team's.
    const part = pages.has(block)
      ? `<page url="https://www.notion.so/${block}"/>`
      : await wholeText(client, block, asked, pages).catch(unlessHidden).catch(unlessOtherKind);
    if (!part) continue;
    const tag = [...text.matchAll(UNKNOWN)].find(({ 2: attributes }) =>
      attributes?.replaceAll('-', '').includes(block),
    );
    const placed = part.replace(/^/gm, tag?.[1] ?? '');
    text = tag ? text.slice(0, tag.index) + placed + text.slice(tag.index + tag[0].length) : `${text}\n${part}`;
    checkSize({ notes: 1, bytes: text.length });
  }
  return text;
}
