import type { Entry } from '../files/keys.ts';

/** Notion ends the name of each file that it exports with the page's id. */
export const NOTION_ID = / [\da-f]{32}(?=\.|$)/;
/** Its `Owner` is a person, not a team. */
const PROPERTY = /^(Tags|Status|Description|Last edited time|Last updated|Updated): (.+)/gim;

/** A Notion page's properties, which are the lines under its title. */
export function notionProperties(markdown: string, file: string): Entry[] {
  if (!NOTION_ID.test(file)) return [];
  const [title = '', properties = ''] = markdown.split('\n\n', 2);
  const entries = [...properties.matchAll(PROPERTY)].map(({ 1: key = '', 2: value }) => ({ key, value }));
  return title.startsWith('# ') ? entries : [];
}
