import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import * as z from 'zod';
import { Failure } from '../../../lib/core/failure.ts';
import { outsideCode } from '../formats/code.ts';
import { findFormat, isDocument, pagePath } from '../formats/formats.ts';
import { linkable } from '../formats/page.ts';

/** A note, as others link to it. */
export interface LinkedNote {
  id: string;
  owner: string;
  file: string;
  /** What else it goes by: aliases, a permalink. */
  names: readonly string[];
  /** The heading that each of its Sphinx labels stands for. */
  labels?: ReadonlyMap<string, string> | undefined;
  /** The heading that each of its own anchors leads to. */
  anchors?: ReadonlyMap<string, string> | undefined;
}

const DESTINATION = /<[^<>\n]{1,2000}>|(?:[^\s()<>\0]|\([^\s()]{0,200}\)){1,2000}/.source;
/** Its groups are what comes before the destination, and the destination: in a link, a definition, or a tag. */
const LINK = new RegExp(`(\\]\\( ?|^ {0,3}\\[[^^[\\]][^[\\]]{0,200}\\]: +)(${DESTINATION})(?=[\\s)]|$)`, 'gm');
const HREF = /(<a href=")([^"<>]{1,500})/g;
const WIKI_LINK = /!?\[\[([^\s[\]|\\][^[\]|\n\\]{0,300})(?:\\?\|([^[\]\n]{0,300}))?\]\]/g;
const ELSEWHERE = /^(?:[a-z][a-z\d+.-]*:(?! )|\/\/|#)/i;
const MAX_NAMESAKES = 50;
/** A label's heading is copied into every link to it. */
const MAX_ANCHOR_LENGTH = 500;

/**
 * Gives a function that points each link between notes at the other note's id, so that `get_note_tool` can follow it.
 * A link that leads to no note stays as it is. So does one to another team's note, whose id is not for this note's
 * readers. `rootName` is the imported folder's own name, which links may spell.
 */
export function linker(
  targets: readonly LinkedNote[],
  rootName: string,
): (markdown: string, from: LinkedNote) => string {
  const byPath = new Map<string, LinkedNote>();
  const byEnding = new Map<string, LinkedNote[]>();
  const byLabel = new Map<string, { target: LinkedNote; heading: string }>();
  const within = (owner: string, key: string) => `${owner}\0${key}`;
  for (const target of targets) {
    const page = pathKey(target.file);
    // A PDF or Word file beside a note is likely a copy of it, so a link must spell its extension.
    const isCopy = (file: string) => isDocument(findFormat(file));
    const rival = byPath.get(page);
    if (!rival || (isCopy(rival.file) && !isCopy(target.file))) byPath.set(page, target);
    byPath.set(lower(target.file), target);
    const endings = page.split('/').map((_, index, names) => names.slice(index).join('/'));
    const keys = [...endings, ...target.names.map(pathKey)].filter(Boolean);
    for (const key of new Set([...keys, ...keys.map(loosely)].map((name) => within(target.owner, name)))) {
      const namesakes = byEnding.get(key) ?? [];
      if (namesakes.push(target) === 1) byEnding.set(key, namesakes);
    }
    for (const [label, heading] of target.labels ?? [])
      byLabel.set(within(target.owner, lower(label)), { target, heading });
  }

  function find(path: string, { file, owner }: LinkedNote): LinkedNote | undefined {
    const folder = posix.dirname(file);
    // A site serves `a/b.md` at `a/b/`, so its links may start from there.
    const bases = path.startsWith('/') ? ['.'] : [folder, pagePath(file), '.'];
    const belowRoot = `/${path}`.split(`/${rootName}/`).slice(1, 2);
    const paths = [...bases.map((base) => posix.join(base, `./${path}`)), ...belowRoot];
    const exact = paths.map((it) => byPath.get(lower(it)) ?? byPath.get(pathKey(it))).find(Boolean);
    if (exact) return exact.owner === owner ? exact : undefined;
    // Obsidian, Hugo and Antora take the end of a path, and prefer the nearest note that has it.
    const namesakes = byEnding.get(within(owner, pathKey(path))) ?? byEnding.get(within(owner, loosely(pathKey(path))));
    return nearest(namesakes ?? [], folder);
  }

  function resolve(destination: string, from: LinkedNote): string | undefined {
    const labelled = byLabel.get(within(from.owner, lower(destination.replace(/^#/, ''))));
    if (labelled) return withAnchor(labelled.target.id, labelled.heading);
    const here = destination.startsWith('#') && from.anchors?.get(percentDecode(destination.slice(1)));
    if (here) return withAnchor(from.id, here);
    if (ELSEWHERE.test(destination)) return undefined;
    const [path = '', ...anchors] = destination.split('#');
    const target = path && find(percentDecode(path.replace(/\?[\w-]+=.*/, '')).trim(), from);
    const anchor = anchors.at(-1) ?? '';
    return target ? withAnchor(target.id, target.anchors?.get(percentDecode(anchor)) ?? anchor) : undefined;
  }

  return (markdown, from) =>
    outsideCode(markdown, (prose) =>
      repointLinks(prose, (destination) => resolve(destination, from))
        .replace(HREF, (_, before, destination) => before + (resolve(destination, from) ?? destination))
        .replace(WIKI_LINK, (link, destination, text) => {
          const id = resolve(destination, from);
          if (id !== undefined) return `[${text ?? destination}](${linkable(id)})`;
          // The wikis of GitHub and GitLab put the text first.
          const swapped = text && resolve(text, from);
          return swapped ? `[${destination}](${linkable(swapped)})` : link;
        }),
    );
}

/** Gives each Markdown link in `prose` the destination that `resolve` finds for it, if any. */
export function repointLinks(prose: string, resolve: (destination: string) => string | undefined): string {
  return prose.replace(LINK, (link, before, destination) => {
    const id = resolve(destination.replace(/^<(.*)>$/, '$1'));
    return id === undefined ? link : before + linkable(id);
  });
}

/** The one note that shares most of its path with `folder`. A tie is not guessed at. */
function nearest(namesakes: readonly LinkedNote[], folder: string): LinkedNote | undefined {
  if (namesakes.length > MAX_NAMESAKES) return undefined;
  const inside = namesakes.filter(({ file }) => folder === '.' || file.startsWith(`${folder}/`));
  if (inside.length === 0 && folder !== '.') return nearest(namesakes, posix.dirname(folder));
  return inside.length === 1 ? inside[0] : undefined;
}

function pathKey(path: string): string {
  return lower(pagePath(path.replace(/^\.?\/|^\.$|\/$/g, '')));
}

/** A wiki saves the page "Restore backup" as `Restore-backup.md`. The mark keeps such a key from any exact one. */
function loosely(key: string): string {
  return `\0${key.replace(/[ _]/g, '-')}`;
}

function lower(text: string): string {
  return text.normalize('NFC').toLowerCase();
}

function withAnchor(id: string, anchor: string | undefined): string {
  return anchor && anchor.length <= MAX_ANCHOR_LENGTH ? `${id}#${anchor}` : id;
}

export const webAddress = z.url({ protocol: /^https?$/ }).max(1000);

/** Gives a file's link: `{path}` stands for its path, and `{page}` for the path at which a site would serve it. */
export function urlTemplate(template: string): (file: string) => string {
  const fill = (file: string) =>
    template.replaceAll('{path}', encode(file)).replaceAll('{page}', encode(pagePath(file)));
  const sample = fill('a.md');
  if (sample === template || /[{}\s]/.test(sample) || !webAddress.safeParse(sample).success) {
    throw new Failure(
      'invalid_input',
      'the url template must be an http or https address with {path} or {page} in it',
      {
        hint: 'For example: https://git.example.com/handbook/blob/main/docs/{path}',
      },
    );
  }
  return fill;
}

/** Round brackets too, which would end a Markdown link. */
function encode(path: string): string {
  return encodeURIComponent(path).replaceAll('%2F', '/').replaceAll('(', '%28').replaceAll(')', '%29');
}
