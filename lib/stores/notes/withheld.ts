// Narrowing always wins. Each reading of a source is held against every import that is kept of it, and each stored
// note that its owner may no longer have is marked. Nothing serves a marked note: see rollback.ts.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Table } from '../../platform/aws/table.ts';
import { type Entry, idsOf } from './entries.ts';
import { type Head, type Source, type StoredImport, storedImports } from './format.ts';
import { readEntries } from './read.ts';

/** A line that more notes than this hold is a template's. */
const MAX_SHARING = 20;

/** What a reading has learnt of one file or page, whether or not it could make a note of it. */
export interface Finding extends Pick<Entry, 'id'>, Partial<Pick<Entry, 'title' | 'path' | 'lines'>> {
  /** The owners who may have it: none, if it is restricted or its owner is in doubt. */
  readers: readonly string[];
}

export function findingOf({ id, owner, title, path, lines, isPage }: Entry): Finding {
  return isPage ? { id, readers: [owner] } : { id, title, path, lines, readers: [owner] };
}

/** A file's name and a note's title. `db/README.md` goes by `db`. */
function namesOf({ id, path = id, title }: Finding | Entry): string[] {
  const name = path.toLowerCase().replace(/(?:\/(?:_?index|readme))?(?:\.[^./]+)?$/, '');
  return [`file ${name.slice(name.lastIndexOf('/') + 1)}`, ...(title ? [`title ${title.toLowerCase()}`] : [])];
}

function lookUpBy(findings: readonly Finding[], keysOf: (finding: Finding) => readonly string[]) {
  const byKey = new Map<string, Finding[]>();
  for (const finding of findings) {
    for (const key of keysOf(finding)) byKey.get(key)?.push(finding) ?? byKey.set(key, [finding]);
  }
  return (key: string | undefined) => byKey.get(key ?? '') ?? [];
}

function newSince(entries: readonly Entry[], findings: readonly Finding[]): Finding[] {
  const [ids, paths] = [idsOf(entries), new Set(entries.map(({ path }) => path))];
  return findings.filter(({ id, path }) => path && !ids.has(id) && !paths.has(path));
}

/**
 * Gives what each note of an import has become. A file's id is its path, so one that moves is a removal and an
 * addition: they are one note if half of its longest lines went along, or if it keeps its name or title and both
 * happen in this reading.
 *
 * @param served the notes that the reading is to replace
 */
export function successors(findings: readonly Finding[], stored: readonly Entry[], served: readonly Entry[]) {
  const withId = lookUpBy(findings, ({ id }) => [id]);
  const withPath = lookUpBy(findings, ({ path }) => (path ? [path] : []));
  const withLine = lookUpBy(newSince(stored, findings), ({ lines = [] }) => lines);
  const withName = lookUpBy(newSince(served, findings), namesOf);
  const servedIds = idsOf(served);

  return (entry: Entry): Finding[] => {
    const hasText = ({ lines }: Finding) =>
      !lines || 2 * entry.lines.filter((line) => lines.includes(line)).length >= entry.lines.length;
    const inPlace = [...withId(entry.id), ...withPath(entry.path)];
    if (inPlace.some(hasText)) return inPlace;
    const sharing = entry.lines.map(withLine).filter(({ length }) => length <= MAX_SHARING);
    const byText = [...new Set(sharing.flat())].filter(hasText);
    const isGone = inPlace.length === 0 && servedIds.has(entry.id);
    const moved = byText.length === 0 && isGone ? namesOf(entry).flatMap(withName) : byText;
    // Of several that it may have become, one with the same owner is enough.
    const own = moved.filter(({ readers }) => readers.includes(entry.owner));
    return [...inPlace, ...(own.length > 0 ? own : moved)];
  };
}

/** Whether a reading lets each note's owner have it. `undefined` if it says nothing of the note. */
export function verdicts(findings: readonly Finding[], stored: readonly Entry[], served: readonly Entry[]) {
  const became = successors(findings, stored, served);
  return (entry: Entry): boolean | undefined => {
    const found = became(entry);
    return found.length === 0 ? undefined : found.every(({ readers }) => readers.includes(entry.owner));
  };
}

/** The notes that other sources have gained since an import was made, to which one of its own may have moved. */
export async function addedElsewhere(table: Table, head: Head, own: Source, since: StoredImport): Promise<Finding[]> {
  const found: Finding[][] = [];
  for (const other of head.sources.filter(({ name }) => name !== own.name)) {
    const then = storedImports(other).find(({ time = '' }) => time < (since.time ?? ''));
    if (then?.set === other.live.set) continue;
    const had = idsOf((then && (await readEntries(table, then))) ?? []);
    const added = (await readEntries(table, other.live))?.filter(({ id }) => !had.has(id)) ?? [];
    // Only its text can tell, since a path means nothing outside its source.
    found.push(added.map(({ id, owner, lines }) => ({ id, path: `/${id}`, lines, readers: [owner] })));
  }
  return found.flat();
}

/** One of a source's kept imports. A damaged one has no entries. */
export interface Kept {
  imported: StoredImport;
  entries: Entry[] | undefined;
  withheld: Set<Entry>;
}

/**
 * Marks what a reading keeps from its owner, and says whether that was anything new.
 *
 * @param reopens whether it may also lift marks, as only a reading that is published may
 */
export function mark(kept: readonly Kept[], findings: readonly Finding[], served: readonly Entry[], reopens = false) {
  let hasNarrowed = false;
  for (const { entries = [], withheld } of kept) {
    const mayHave = verdicts(findings, entries, served);
    for (const entry of entries) {
      const verdict = mayHave(entry);
      hasNarrowed ||= verdict === false && !withheld.has(entry);
      if (verdict === false) withheld.add(entry);
      if (verdict && reopens) withheld.delete(entry);
    }
  }
  return hasNarrowed;
}

/** A source's imports with their marks, oldest first. */
export async function readKept(table: Table, source: Source | undefined): Promise<Kept[]> {
  const kept: Kept[] = [];
  for (const imported of storedImports(source).toReversed()) {
    const entries = await readEntries(table, imported);
    if (entries && imported.withheld === undefined) markAfterwards(kept, entries);
    const marks = imported.withheld ? inflateRawSync(Buffer.from(imported.withheld, 'base64')) : [];
    kept.push({ imported, entries, withheld: new Set(entries?.filter((_, position) => marks[position])) });
  }
  return kept;
}

/** Release 0.2 marked nothing, and did not record why a page had gone. So each page that went counts as restricted. */
function markAfterwards(earlier: readonly Kept[], entries: readonly Entry[]): void {
  const ids = idsOf(entries);
  const pages = earlier.flatMap((one) => one.entries ?? []).filter(({ isPage }) => isPage);
  const gone = pages.filter(({ id }) => !ids.has(id)).map(({ id }) => ({ id, readers: [] }));
  mark(earlier, [...entries.map(findingOf), ...gone], earlier.at(-1)?.entries ?? [], true);
}

/** The source with these marks in its imports: a byte for each note, deflated, since the head is one item. */
export function withMarks(source: Source, kept: readonly Kept[]): Source {
  function marked(imported: StoredImport): StoredImport {
    if (imported.whole) return { ...imported, whole: marked(imported.whole) };
    const { entries, withheld } = kept.find((one) => one.imported.set === imported.set) ?? {};
    if (!entries || !withheld) return imported;
    const marks = Uint8Array.from(entries, (entry) => Number(withheld.has(entry)));
    return { ...imported, withheld: withheld.size > 0 ? deflateRawSync(marks).toString('base64') : '' };
  }
  return { ...source, live: marked(source.live), others: source.others.map(marked) };
}
