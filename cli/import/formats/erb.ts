import { outsideCode } from './code.ts';
import { readMarkdown } from './markdown.ts';
import { type Context, includeLink, type Page } from './page.ts';

const TAG = /<%(?!%)(=?)((?:(?!<%).)*?)-?%>/gs;

/** Middleman's Markdown. No Ruby is run: logic goes, and an expression is shown as code unless its value is plain. */
export function readErb(text: string, context: Context): Page {
  const markdown = outsideCode(text, (prose) =>
    prose.replace(TAG, (_, printed, ruby) => (printed ? shown(ruby.trim(), context) : '')),
  );
  return readMarkdown(markdown.replaceAll('<%%', '<%'), context);
}

function shown(ruby: string, { title }: Context): string {
  if (ruby === 'current_page.data.title') return title ?? '';
  const [, call, first = '', second] = /^(\w+)[ (]+["']([^"']*)["'](?:, *["']([^"']*)["'])?/.exec(ruby) ?? [];
  if (call === 'link_to' && second) return `[${first}](${second})`;
  if (call === 'partial') return includeLink(first);
  return call === 'warning_text' ? `**Warning:** ${first}` : `\`${ruby.replace(/\s+/g, ' ')}\``;
}
