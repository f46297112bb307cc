import { fenced, isOnlyCode, outsideCode } from './code.ts';
import { includeLink, type PageContext } from './page.ts';

/** Its groups are a closing tag's slash, the name and the arguments. */
const HUGO_TAG = /\{\{[<%] *(\/?) *([\w./-]+)((?:(?!\{\{).){0,2000}?)\/? ?[>%]\}\}/gs;
const LIQUID_TAG = /\{%-? *(end)?([\w-]+)((?:(?!\{%).){0,2000}?)-?%\}/gs;
/** The logic of a template. A runbook may be quoting it, and without it both branches would read as one. */
const LOGIC = /^(?:if|elif|elsif|else|unless|for|case|when|set|macro|block|extends)$/;
const LISTING =
  /(?:\{\{[<%]|\{%) *(highlight|code\w*|output|terminal|mermaid)\b *"?(\w*(?=[ "]))?[^{}\n]{0,200}\}\}?[ \t]*\n((?:(?!\{[{%][<%]? *\1\b).)*?)\n?[ \t]*(?:\{\{[<%] *\/ *|\{% *end)\1 *[>%]\}\}?/gs;
/** Docusaurus' component, around a template literal. */
const CODE_BLOCK = /^<CodeBlock\b(?:[^<>]{0,200}language="(\w+)")?[^<>]{0,200}>\s*\{`([^`]*)`\}\s*<\/CodeBlock>/gm;
const COMMENT = /\{%-? *comment *-?%\}(?:(?!\{%-? *comment).)*?\{%-? *endcomment *-?%\}/gs;
/** MkDocs' snippets, and a like directive of MDX sites. */
const SNIPPET = /^([ \t]*)(?:-+8<-+|@include) +["'](.{1,500})["']$/gm;
/** Jekyll's guard around all of a code block's lines. Around less, it is likelier part of an Ansible example. */
const RAW_BLOCK =
  /^([ \t]*(?:```|~~~).*\n)[ \t]*\{%-? *raw *-?%\}\n?((?:(?!\{%-? *(?:end)?raw|```)[\s\S])*?)\{%-? *endraw *-?%\}(?=\n[ \t]*(?:```|~~~))/gm;
const SITE_PATH = /\{\{ *(?:site\.(?:base)?url|["']([^"'{}]{0,500})["'] *\| *(?:relative_|absolute_)?url) *\}\}/g;
const PAGE_TITLE = /\{\{ *page\.title *\}\}/g;

/** Arguments that a reader of the site would see. */
const SHOWN = /(?<![\w-])(?:title|label|name|tabName|header|summary|caption|alt|text|content)=(["'])(.*?)\1/gs;
const INCLUDED = /\b(?:include|file)=["']([^"']+)/;

/** Makes a code block of each `{{< highlight >}}`, `{% highlight %}` and their kin. */
export function fenceListings(markdown: string, { hasFrontMatter }: PageContext): string {
  // Jekyll reads only files with front matter.
  const text = hasFrontMatter ? markdown.replace(RAW_BLOCK, (_, fence, code) => fence + code.trimEnd()) : markdown;
  return outsideCode(
    text.replace(CODE_BLOCK, (_, language, code) => fenced(code.trim(), language)),
    (prose) => prose.replace(LISTING, (_, _name, language, code) => (isOnlyCode(code) ? code : fenced(code, language))),
  );
}

/** Puts in place of each Hugo shortcode and Liquid tag the words or the path that it holds. */
export function withoutTemplateTags(prose: string, { title = '', hasFrontMatter }: PageContext): string {
  // With no front matter, an indented tag is likelier a quoted template.
  const isQuoted = (at: number, text: string) =>
    !hasFrontMatter && /\n {4}.*$/.test(text.slice(Math.max(at - 200, 0), at));
  return prose
    .replace(COMMENT, '')
    .replace(SNIPPET, (_, indent, path) => indent + includeLink(path))
    .replace(SITE_PATH, '$1')
    .replace(PAGE_TITLE, () => title)
    .replace(HUGO_TAG, (_, closing, name, args) => (closing ? '' : tagWords(name, args)))
    .replace(LIQUID_TAG, (tag, closing, name, args, at, text) => {
      if (LOGIC.test(name) || isQuoted(at, text)) return tag;
      return closing ? '' : tagWords(name, args);
    });
}

function tagWords(name: string, args: string): string {
  const unnamed = /^\s*(?:(["'])(.*?)\1|([^\s=]+)(?!\S))/s.exec(args);
  const first = unnamed?.[2] ?? unnamed?.[3] ?? '';
  const shown = shownArguments(args);
  const included = INCLUDED.exec(args)?.[1] ?? (/^(?:include|readfile)/i.test(name) && !shown && first);
  if (included) return `${shown} ${includeLink(included)}`.trim();
  return shown || (/^(?:youtube|vimeo|assign|capture)$/.test(name) ? '' : first);
}

export function shownArguments(args: string): string {
  return [...args.matchAll(SHOWN)].map(({ 2: value }) => value).join(': ');
}
