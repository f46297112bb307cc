import { Failure } from '../../../lib/core/failure.ts';
import type { Entry } from '../files/keys.ts';

const MAX_NESTED_LENGTH = 2 ** 20;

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

/** A warning, a toggle or the like. A quote shows where it ends, or a mark if a quote would hide code or a heading. */
export function panel(label: string, markdown: string): string {
  const text = markdown.trim();
  const lead = `**${label.replaceAll('**', '').replace(/\s+/g, ' ').replace(/:$/, '')}:**`;
  if (/^ *(?:```|#{1,6} |\|)/m.test(text)) return `${lead}\n\n${text}\n\n${endMark(label)}`;
  return quoted(`${lead}${/^(?:-|>|\w+\.) /.test(text) ? '\n' : ' '}${text}`.trimEnd());
}

export function endMark(label: string): string {
  return `(End of "${label.replaceAll('**', '').replace(/\s+/g, ' ')}".)`;
}

export function quoted(markdown: string): string {
  return prefixLines(markdown, '> ');
}

/** Each level of nesting lengthens every line in it, so a small page can make a huge note. */
export function prefixLines(markdown: string, prefix: string): string {
  if (markdown.length > MAX_NESTED_LENGTH) throw new Failure('too_large', 'it has a list or a quote of over 1 MB.');
  return markdown.replace(/^(?=.)/gm, prefix).replace(/^$/gm, prefix.trimEnd());
}

/** A screenshot may hold the very command, so the reader must know that something is missing. */
export function pictureMark(description = ''): string {
  return description.trim() ? `(Picture: ${description.replace(/\s+/g, ' ').trim()})` : '(A picture is left out.)';
}

/** Raised or lowered text as it is typed in plain text: `10^5`, `log_2`, `2^(n+1)`. */
export function scripted(sign: '^' | '_', text: string, following = ''): string {
  const [lead = '', inside = '', trail = ''] = [/^\s*/.exec(text)?.[0], text.trim(), text.slice(text.trimEnd().length)];
  // An ordinal's ending, a trade mark and a footnote's sign read the same on the line.
  if (/^(?:|st|nd|rd|th|[®™©*†‡°]+|\[.*)$/s.test(inside)) return text;
  const isPlain = /^[-+−]?[\p{L}\p{N}]+$/u.test(inside) && !/^(?:[\p{L}\p{N}]|[.,]\d)/u.test(trail + following);
  return `${lead}${sign}${isPlain ? inside : `(${inside})`}${trail}`;
}

/** A path or id as the destination of a Markdown link. */
export function linkable(destination: string): string {
  return /[\s()]/.test(destination) ? `<${destination}>` : destination;
}
