import { unescape as percentDecoded } from 'node:querystring';
import { Failure } from '../../../core/failure.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { addressKeys, asWebUrl, confluencePage, notesAt, notionPageId } from './address.ts';

const CHOICES_SHOWN = 10;
const NEAREST_SHOWN = 5;
/** The share of their letter triples that two names must have in common. */
const NEAR = 0.35;
const EXTENSION = /\.(?:md|markdown|mdx|md\.erb|html\.md\.erb|html\.md|rst|adoc|asciidoc|html?|txt|pdf|docx)$/i;
const FOLDER_PAGE = /\/(?:_?index|readme)$/i;

/** Takes apart `../db/Restore%20it.md#steps`, `<db/Restore it#steps>` or `[[Restore it#steps|label]]`. */
export function splitLink(link: string): { address: string; anchor: string | undefined } {
  const bare = link.replace(/^<(.*)>$|^\[\[([^|]*)(?:\|.*)?\]\]$/s, '$1$2');
  const [, address = bare, anchor] = /^(.*)#([^#/]*)$/s.exec(bare) ?? [];
  return { address, anchor };
}

function pathIn(address: string): string {
  const steps = percentDecoded(address).normalize('NFC').split('/');
  return steps
    .filter((step) => !['', '.', '..'].includes(step))
    .join('/')
    .replace(EXTENSION, '');
}

/** The paths that lead to a note, each with a slash before it. */
function pathsTo({ id, path = id, aliases = [] }: Note): string[] {
  return [id, path.replace(EXTENSION, ''), ...aliases]
    .flatMap((name) => [name, name.replace(FOLDER_PAGE, '')])
    .map((name) => `/${name.toLowerCase()}`);
}

/** The notes whose paths end as a link does, or the closest of them. A wiki's file names have hyphens for spaces. */
function notesByPath(address: string, notes: readonly Note[]): Note[] {
  const path = pathIn(address);
  const wanted = `/${path.toLowerCase()}`;
  const endingIn = (end: string) => notes.filter((note) => pathsTo(note).some((name) => name.endsWith(end)));
  const ending = endingIn(wanted);
  const closest = address.startsWith('.')
    ? [ending]
    : [ending.filter(({ id }) => id === path), ending.filter((note) => pathsTo(note).includes(wanted)), ending];
  return closest.find((some) => some.length > 0) ?? endingIn(wanted.replaceAll(' ', '-'));
}

/** The one spelling of `KubePodCrashLooping`, `kube-pod-crash-looping` and "Kube pod crash looping". */
function plain(name: string): string {
  return name
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '');
}

/** A path's folders and file, from the last to the first. */
function stepsBack(path: string): string[] {
  return path.replace(EXTENSION, '').replace(FOLDER_PAGE, '').split('/').map(plain).filter(Boolean).reverse();
}

/** A note's title, aliases and file name. */
export function namesOfNote({ id, path = id, title, aliases = [] }: Omit<Note, 'body'>): string[] {
  const files = [id, path, ...aliases.filter((alias) => alias.startsWith('/'))].flatMap(
    (one) => stepsBack(one)[0] ?? [],
  );
  return [...new Set([title, ...aliases].map(plain).concat(files))].filter(Boolean);
}

/** What a link may call its note, the likeliest first. Some sites have all runbooks on one page, under anchors. */
export function namesInLink(link: string): string[] {
  const { address, anchor = '' } = splitLink(link);
  const url = asWebUrl(address);
  const file = stepsBack(pathIn(url?.pathname ?? address))[0] ?? '';
  const names = url
    ? [file, plain(percentDecoded(anchor).replace(/^alert-name-/, ''))]
    : [plain(link), plain(address), file];
  return [...new Set(names)].filter(Boolean);
}

/** For an engine that cannot hand `followLink` every note: a link shares one of these with each note that it fits. */
export function lookupKeysOf(note: Note): string[] {
  const { id, url = id, path = id } = note;
  return [...new Set([...namesOfNote(note), ...[id, url, path].flatMap(addressKeys)])];
}

export function lookupKeysIn(link: string): string[] {
  const { address } = splitLink(link);
  const url = asWebUrl(address);
  const title = plain((url && confluencePage(url).title) ?? '');
  return [...new Set([link, ...namesInLink(link), ...addressKeys(address), title])].filter(Boolean);
}

/** An alert's link often leads to where the runbooks are published, and not to the files that were imported. */
function notesPublishedAt(url: URL, link: string, notes: readonly Note[]): Note[] {
  const page = confluencePage(url);
  if (page.id || page.space || notionPageId(url.href)) return [];
  // A note that has another address on this very site is another page.
  const elsewhere = notes.filter((note) => asWebUrl(note.url)?.host !== url.host || isSameFile(note, url));
  const named = namesInLink(link).map((name) => elsewhere.filter((note) => namesOfNote(note).includes(name)));
  const fitting = named.find((some) => some.length > 0) ?? [];
  const most = Math.max(...fitting.map((note) => sharedSteps(note, url)));
  return fitting.filter((note) => sharedSteps(note, url) === most);
}

/** For how many steps a note's path ends as an address does. */
function sharedSteps({ id, path = id }: Note, url: URL): number {
  const [own, other] = [stepsBack(path), stepsBack(pathIn(url.pathname))];
  const differing = own.findIndex((step, at) => step !== other[at]);
  return differing < 0 ? own.length : differing;
}

/** As on another branch of the same repository. */
function isSameFile(note: Note, url: URL): boolean {
  const repository = (address: URL | undefined) =>
    /^(.+?)\/(?:-\/)?(?:blob|tree|src)\//.exec(address?.pathname ?? '')?.[1];
  const isWholePath = sharedSteps(note, url) === stepsBack(note.path ?? note.id).length;
  return isWholePath && repository(url) !== undefined && repository(url) === repository(asWebUrl(note.url));
}

function notesFitting(link: string, notes: readonly Note[]): Note[] {
  const { address } = splitLink(link);
  const url = asWebUrl(address);
  // Text with no mark of a link is not taken for the end of a path: "db/setup" may be the id of someone else's note.
  const linked = notesAt(address, notes) ?? (pathIn(address) === link ? [] : notesByPath(address, notes));
  if (linked.length > 0) return linked;
  if (url) return notesPublishedAt(url, link, notes);
  const named = [link, address].map(plain).map((name) => notes.filter((note) => namesOfNote(note).includes(name)));
  const fitting = named.find((some) => some.length > 0) ?? [];
  const titled = fitting.filter(({ title }) => title === link);
  return titled.length > 0 ? titled : fitting;
}

function nearestNotes(link: string, notes: readonly Note[]): Note[] {
  const triplesIn = (name: string) => new Set(Array.from(name.slice(2, 100), (_, at) => name.slice(at, at + 3)));
  const wanted = namesInLink(link).map(triplesIn);
  function nearness(name: string): number {
    const own = [...triplesIn(name)];
    return Math.max(
      ...wanted.map((other) => (2 * own.filter((one) => other.has(one)).length) / (own.length + other.size) || 0),
    );
  }
  const scored = notes.map((note) => ({ note, score: Math.max(...namesOfNote(note).map(nearness)) }));
  const near = scored.filter(({ score }) => score >= NEAR).sort((a, b) => b.score - a.score);
  return near.slice(0, NEAREST_SHOWN).map(({ note }) => note);
}

/**
 * The note that a link leads to, or that has a name: a title, an alias or a file's name. Where the link stood is not
 * known, so it must fit one note alone. If none fits, the failure names the nearest, if any is near.
 */
export function followLink(link: string, notes: readonly Note[]): Note | undefined {
  const { address } = splitLink(link);
  // Several notes may have their addresses on one web page.
  const named = notes.find(({ url }) => url === link) ?? notes.find(({ id, url }) => id === address || url === address);
  const fitting = named ? [named] : notesFitting(link, notes);
  if (fitting.length === 1) return fitting[0];
  if (fitting.length > 1) {
    const ids = fitting.slice(0, CHOICES_SHOWN).map(({ id }) => id);
    throw new Failure('not_found', `that link fits ${fitting.length} notes`, {
      hint: `Choose an id: ${ids.join(', ')}.`,
    });
  }
  const nearest = nearestNotes(link, notes).map(({ id, title }) => `${id} (${title})`);
  if (nearest.length === 0) return undefined;
  throw new Failure('not_found', 'not found', {
    hint: `The nearest by name: ${nearest.join(', ')}. If none is it, search.`,
  });
}
