import type { Entry } from '../files/keys.ts';

/** What a format's reader makes of the text after a file's front matter. */
export interface Page {
  /** Markdown at least in its headings, code blocks and links to other notes. */
  markdown: string;
  /** What the format has in place of front matter. */
  entries?: Entry[] | undefined;
  /** The heading that each Sphinx label stands for. */
  labels?: Map<string, string>;
  /** The heading that each `#anchor` of a link to this page leads to. */
  anchors?: Map<string, string> | undefined;
  /** What could not be read. */
  remarks?: string[];
}

export interface PageContext {
  file: string;
  /** From the front matter. */
  title: string | undefined;
  hasFrontMatter: boolean;
}

/** Another file's text is linked to and never copied in, since it may be another team's. */
export function includeLink(path: string): string {
  return `(Includes [${path}](${linkable(path)}).)`;
}

/** A warning or the like. It is a quote, to show where it ends, unless that would hide a code block or a heading. */
export function panel(label: string, markdown: string): string {
  const text = markdown.trim();
  if (/^ *(?:```|#{1,6} |\|)/m.test(text)) return `**${label}:**\n\n${text}`;
  return `**${label}:**${/^(?:-|\d+\.) /.test(text) ? '\n' : ' '}${text}`.replace(/^/gm, '> ').replace(/^> $/gm, '>');
}

/** A path or id as the destination of a Markdown link. */
export function linkable(destination: string): string {
  return /[\s()]/.test(destination) ? `<${destination}>` : destination;
}
