import { outsideCode } from './code.ts';
import { notionProperties } from './notion.ts';
import { includeLink, type Page, type PageContext } from './page.ts';
import { fenceListings, shownArguments, withoutTemplateTags } from './template-tags.ts';

const IMPORT = /^import\s(?:([\w\s{},*]{1,500}?)\sfrom\s)?["'][^"'\n]+["'];?[ \t]*$/gm;
/** It runs to the first line after a blank one that is neither indented nor a closing bracket. */
const EXPORT = /^export (?:const|let|function|default|\{).*(?:\n.+|\n\n+(?=[ \t)}\]]).*)*/gm;
const MDX_COMMENT = /\{\/\*(?:(?!\{\/\*).)*?\*\/\}/gs;
const COMPONENT =
  /<\/?([A-Z][\w.]*)((?:\s(?:[^<>{}"]|"[^"]{0,500}"|\{(?:[^{}]|\{[^{}]{0,500}\}){0,1000}\}){0,1000}?)?)\/?>/g;

/**
 * Takes out MDX's imports, exports and components, and keeps the words inside them. Docusaurus reads `.md` as MDX too,
 * but elsewhere `<Name>` is a placeholder, so there only components that are known to be such go. `<POD>` always stays.
 */
function withoutJsx(prose: string, isMdx: boolean): string {
  const imported = [...prose.matchAll(IMPORT)].flatMap(({ 1: names = '' }) => names.match(/\w+/g) ?? []);
  const known = new Set(['Tabs', 'TabItem', ...imported]);
  const text = isMdx ? prose.replace(EXPORT, '').replace(MDX_COMMENT, '') : prose;
  return text
    .replace(IMPORT, (line, names) => (isMdx || names ? '' : line))
    .replace(COMPONENT, (tag, name, args, at, whole) => {
      if (!known.has(name) && !(isMdx && /[a-z]/.test(name))) return tag;
      const shown = shownArguments(args) || (/\bvalue="(.*?)"/.exec(args)?.[1] ?? '');
      return shown && /\S/.test(whole.charAt(at + tag.length)) ? `${shown}: ` : shown;
    });
}

/** Where MkDocs, GitLab or kramdown would put a table of contents. */
const CONTENTS = /^(?:\[TOC\]|\[\[_?TOC_?\]\]|(?:[*-]|1\.) .*\n\{: ?toc ?\})[ \t]*$/gim;
/** Kramdown's and MkDocs' classes and attributes, such as `{: .no_toc }`, and a heading's `{ data-toc-label="Fix" }`. */
const ATTRIBUTES = /\{: ?[.#a-z][^{}\n]{0,200}\}| \{ ?(?:\.[a-z]|data-)[^{}\n]{0,200}\}$(?<=^#+ .{1,500})/gm;
/** Obsidian's, on lines of its own. Excalidraw keeps a drawing's data in one. */
const COMMENT = /^%%(?:(?!%%)[\s\S])*%%[ \t]*$/gm;
const MYST_LABEL = /^\(([\w:./-]{1,200})\)=[ \t]*\n+(?=#+ (.*))/gm;

const INLINE_IMAGE = /!\[([^[\]]{0,500})\]\( ?<?data:[^()]{0,200000}\)/g;
const IMAGE_TAG = /<img\b(?=[^<>]{0,1000}\bsrc=["']?data:)[^<>]*>/gi;
/** Google Docs gathers its images at the end: `![alt][image1]`, then `[image1]: <data:…>`. */
const IMAGE_DEFINITION = /^\[([^[\]]{1,200})\]: *<?data:.*/gm;
const IMAGE_REFERENCE = /!\[([^[\]]{0,500})\]\[([^[\]]{1,200})\]/g;

/** Markdown or MDX, without what only a site generator reads. */
export function readMarkdown(text: string, context: PageContext): Page {
  const labels = new Map<string, string>();
  const markdown = outsideCode(fenceListings(text, context), (prose) => {
    const bare = withoutJsx(withoutTemplateTags(prose, context), /\.mdx$/i.test(context.file));
    const shown = altTextForImages(bare)
      .replace(CONTENTS, '')
      .replace(COMMENT, '')
      .replace(ATTRIBUTES, '')
      .replace(MYST_LABEL, (_, label, heading) => {
        labels.set(label, heading.includes('\0') ? '' : heading);
        return '';
      });
    return shown === prose ? prose : shown.replace(/\n(?:[ \t]*\n){2,}/g, '\n\n');
  });
  return { markdown, labels, entries: notionProperties(text, context.file) };
}

function altTextForImages(prose: string): string {
  if (!prose.includes('data:')) return prose;
  const defined = new Set([...prose.matchAll(IMAGE_DEFINITION)].map(({ 1: name }) => name));
  return prose
    .replace(INLINE_IMAGE, '$1')
    .replace(IMAGE_TAG, (tag) => /\balt=(["'])(.*?)\1/.exec(tag)?.[2] ?? '')
    .replace(IMAGE_REFERENCE, (image, alt, name) => (defined.has(name) ? alt : image))
    .replace(IMAGE_DEFINITION, '');
}

const TAG = /<%(?!%)(=?)((?:(?!<%).)*?)-?%>/gs;

/** Middleman's Markdown. No Ruby is run: logic goes, and an expression is shown as code unless its value is plain. */
export function readErb(text: string, context: PageContext): Page {
  const markdown = outsideCode(text, (prose) =>
    prose.replace(TAG, (_, printed, ruby) => (printed ? shown(ruby.trim(), context) : '')),
  );
  return readMarkdown(markdown.replaceAll('<%%', '<%'), context);
}

function shown(ruby: string, { title }: PageContext): string {
  if (ruby === 'current_page.data.title') return title ?? '';
  const [, call, first = '', second] = /^(\w+)[ (]+["']([^"']*)["'](?:, *["']([^"']*)["'])?/.exec(ruby) ?? [];
  if (call === 'link_to' && second) return `[${first}](${second})`;
  if (call === 'partial') return includeLink(first);
  return call === 'warning_text' ? `**Warning:** ${first}` : `\`${ruby.replace(/\s+/g, ' ')}\``;
}
