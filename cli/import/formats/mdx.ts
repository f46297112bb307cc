import { shownArguments } from './template-tags.ts';

const IMPORT = /^import\s(?:([\w\s{},*]{1,500}?)\sfrom\s)?["'][^"'\n]+["'];?[ \t]*$/gm;
/** It runs to the first line after a blank one that is neither indented nor a closing bracket. */
const EXPORT = /^export (?:const|let|function|default|\{).*(?:\n.+|\n\n+(?=[ \t)}\]]).*)*/gm;
const COMMENT = /\{\/\*(?:(?!\{\/\*).)*?\*\/\}/gs;
const COMPONENT =
  /<\/?([A-Z][\w.]*)((?:\s(?:[^<>{}"]|"[^"]{0,500}"|\{(?:[^{}]|\{[^{}]{0,500}\}){0,1000}\}){0,1000}?)?)\/?>/g;

/**
 * Takes out MDX's imports, exports and components, and keeps the words inside them. Docusaurus reads `.md` as MDX too,
 * but elsewhere `<Name>` is a placeholder, so there only components that are known to be such go. `<POD>` always stays.
 */
export function withoutJsx(prose: string, isMdx: boolean): string {
  const imported = [...prose.matchAll(IMPORT)].flatMap(({ 1: names = '' }) => names.match(/\w+/g) ?? []);
  const known = new Set(['Tabs', 'TabItem', ...imported]);
  const text = isMdx ? prose.replace(EXPORT, '').replace(COMMENT, '') : prose;
  return text
    .replace(IMPORT, (line, names) => (isMdx || names ? '' : line))
    .replace(COMPONENT, (tag, name, args, at, whole) => {
      if (!known.has(name) && !(isMdx && /[a-z]/.test(name))) return tag;
      const shown = shownArguments(args) || (/\bvalue="(.*?)"/.exec(args)?.[1] ?? '');
      return shown && /\S/.test(whole.charAt(at + tag.length)) ? `${shown}: ` : shown;
    });
}
