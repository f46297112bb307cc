import { indentHashes } from './code.ts';
import type { Page } from './page.ts';

/** A short line that stands alone at the top, and is no sentence. */
const TITLE = /^\s*(\p{L}[^\n=]{0,78}[\p{L}\p{N})])[ \t]*\n[ \t]*\n/u;

/** Its headings are the lines that are underlined, as in Markdown. */
export function readPlainText(text: string): Page {
  return { markdown: indentHashes(text), entries: [{ key: 'title', value: TITLE.exec(text)?.[1] }] };
}
