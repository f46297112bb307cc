import { type Client, isFullBlock } from '@notionhq/client';
import type { NotionOptions } from '../../../../lib/services/notes/declaration.ts';
import { notionPageId } from '../../../../lib/services/notes/sources/address.ts';
import { checkSize } from '../../../../lib/stores/notes/limits.ts';
import { linkable } from '../../formats/page.ts';
import { wikiFault } from '../requests.ts';
import { NO_TEXT, type Wiki, type WikiPage } from '../wiki.ts';
import { notionClient, notionFault, unlessHidden, unlessOtherKind } from './api.ts';
import { plainMarkdown } from './markdown.ts';
import { plainText } from './properties.ts';
import { hyphenated, notionTree } from './tree.ts';

const CHILD = /^\t*<(page|database) url="(?:\{\{)?([^"{}]+)/gm;
const UNKNOWN = /^(\t*)<unknown\b([^<>]*)>/gm;
/** Blocks whose address the Markdown lacks. The tag's own address ends in the block's id. */
const LINK_BLOCK =
  /<unknown url="[^"#]*#([\da-f-]{32,36})\}*" alt="(?:bookmark|embed|link_preview|link_to_page|alias)" ?\/>/g;

export function notionWiki(options: NotionOptions): Wiki {
  const client = notionClient(options);
  const roots = options.pages.flatMap((page) => notionPageId(page) ?? []);
  const tree = notionTree(client, roots, options.exclude ?? []);
  let isSearchCapped = false;
  const titles = new Map<string, string>();
  /** When the search first stops short, every page is read again, to learn which have children. */
  const versioned = (page: WikiPage) =>
    isSearchCapped && page.version ? { ...page, version: `${page.version} capped` } : page;

  return {
    async list(known, restricted) {
      const { pages, isCapped } = await tree.list(known, restricted).catch(notionFault);
      isSearchCapped = isCapped;
      for (const { id, title } of pages) titles.set(id, title);
      return pages.map(versioned);
    },

    async read({ id }) {
      const text = await wholeText(client, id, new Set([id]), titles)
        .then((whole) => withLinks(client, whole))
        .catch(notionFault);
      const unlisted = [...text.matchAll(CHILD)].flatMap(
        ({ 1: kind, 2: url = '' }): ['page' | 'database', string][] => {
          const child = notionPageId(url);
          return child && !titles.has(child) ? [[kind === 'page' ? 'page' : 'database', child]] : [];
        },
      );
      return {
        convert: async () =>
          text.trim() && (plainMarkdown(text, (url) => titles.get(notionPageId(url) ?? '')) || NO_TEXT),
        // An edit to a synced block counts as an edit of its original's page alone.
        isVolatile: text.includes('<synced_block_reference') || (isSearchCapped && text.search(CHILD) >= 0),
        children: (await tree.find(unlisted).catch(notionFault)).map(versioned),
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

/** Only the block API gives a bookmark's address. */
async function withLinks(client: Client, text: string): Promise<string> {
  const links = new Map<string, string | undefined>();
  for (const [tag, id = ''] of text.matchAll(LINK_BLOCK)) {
    if (!links.has(tag)) links.set(tag, await linkIn(client, id).catch(unlessHidden).catch(unlessOtherKind));
  }
  return text.replace(LINK_BLOCK, (tag) => links.get(tag) ?? tag);
}

async function linkIn(client: Client, id: string): Promise<string | undefined> {
  const block = await client.blocks.retrieve({ block_id: hyphenated(id) });
  if (!isFullBlock(block)) return undefined;
  if (block.type === 'link_preview') return block.link_preview.url;
  if (block.type === 'link_to_page' && block.link_to_page.type === 'page_id') {
    return `<mention-page url="https://www.notion.so/${block.link_to_page.page_id.replaceAll('-', '')}"/>`;
  }
  const link = block.type === 'bookmark' ? block.bookmark : block.type === 'embed' ? block.embed : undefined;
  const caption = plainText(link?.caption ?? [])
    .replace(/[\s[\]<>]+/g, ' ')
    .trim();
  return link?.url && (caption ? `[${caption}](${linkable(link.url)})` : link.url);
}
