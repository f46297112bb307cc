import { readAsciiDoc } from './asciidoc.ts';
import { fenced, indentHashes } from './code.ts';
import { readInThread } from './documents/document.ts';
import { readErb, readMarkdown } from './markdown.ts';
import type { Page, PageContext } from './page.ts';
import { readRst } from './rst.ts';

/** A short line that stands alone at the top, and is no sentence. */
const TITLE = /^\s*(\p{L}[^\n=]{0,78}[\p{L}\p{N})])[ \t]*\n[ \t]*\n/u;

/** Its headings are the lines that are underlined, as in Markdown. */
function readPlainText(text: string): Page {
  return { markdown: indentHashes(text), entries: [{ key: 'title', value: TITLE.exec(text)?.[1] }] };
}

interface TextFormat {
  name: 'Markdown' | 'MDX' | 'ERB' | 'reStructuredText' | 'AsciiDoc' | 'HTML' | 'text' | 'listing';
  extension: RegExp;
  /** If not, `--include` must name the file. */
  byDefault: boolean;
  read(text: string, context: PageContext): Page | Promise<Page>;
}

/** A format that is not text, which `readDocument` reads. */
interface DocumentFormat extends Omit<TextFormat, 'name' | 'read'> {
  name: 'PDF' | 'Word';
}

type Format = TextFormat | DocumentFormat;

/** A script, a log or a configuration file. Its extension stays in its id. */
const LISTING: Format = {
  name: 'listing',
  extension: /$/,
  byDefault: false,
  read: (text) => ({ markdown: fenced(text.trimEnd()) }),
};
const FORMATS: Format[] = [
  { name: 'Markdown', extension: /\.(?:md|markdown)$/i, byDefault: true, read: readMarkdown },
  { name: 'MDX', extension: /\.mdx$/i, byDefault: true, read: readMarkdown },
  { name: 'ERB', extension: /(?:\.html)?\.(?:md|markdown)\.erb$/i, byDefault: true, read: readErb },
  { name: 'reStructuredText', extension: /\.rst$/i, byDefault: true, read: readRst },
  { name: 'AsciiDoc', extension: /\.(?:adoc|asciidoc)$/i, byDefault: true, read: readAsciiDoc },
  { name: 'HTML', extension: /\.html?$/i, byDefault: false, read: (text) => readInThread('HTML', text) },
  { name: 'PDF', extension: /\.pdf$/i, byDefault: false },
  { name: 'Word', extension: /\.doc[xm]?$/i, byDefault: false },
  { name: 'text', extension: /\.te?xt$|$(?<!\.[^/]*)/i, byDefault: false, read: readPlainText },
];

export function findFormat(file: string): Format {
  return FORMATS.find(({ extension }) => extension.test(file)) ?? LISTING;
}

export function isDocument(format: Format): format is DocumentFormat {
  return !('read' in format);
}

/** A path without its format's extension. */
export function fileStem(file: string): string {
  return file.replace(findFormat(file).extension, '');
}

/** The path at which a site serves a file: `db/index.md` is at `db`. */
export function pagePath(file: string): string {
  return fileStem(file).replace(/(?:(?:^|\/)(?:_?index|readme))?(?:\.html)?$/i, '');
}
