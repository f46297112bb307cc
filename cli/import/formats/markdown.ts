import { outsideCode } from './code.ts';
import { withoutJsx } from './mdx.ts';
import { notionProperties } from './notion.ts';
import type { Context, Page } from './page.ts';
import { fenceListings, withoutTemplateTags } from './template-tags.ts';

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
export function readMarkdown(text: string, context: Context): Page {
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
