import { randomUUID } from 'node:crypto';
import { clip } from '../../core/clip.ts';
import { Failure } from '../../core/failure.ts';
import { type Change, type ChangeOptions, changeSource, clearUp, type Proposal, type Standing } from './change.ts';
import type { NotesStore } from './engine.ts';
import { countDifferences, type Differences, type Entry, entryOf, idsOf } from './entries.ts';
import { lastNumber, redactionMismatch, type Source, type StoredImport, storedImports } from './format.ts';
import { wholeNotes } from './history.ts';
import { sizeOf } from './neighbours.ts';
import type { Note } from './note.ts';
import { writeParts } from './parts.ts';
import { findingOf, type Kept, mark, readKept, withMarks } from './withheld.ts';

export const IMPORTS_KEPT = 5;
const MAX_NAME_LENGTH = 200;
const VECTORS_LOST = 'warning: this import has no model, so these notes will now be found by their words alone';

export interface PublishOptions extends ChangeOptions {
  /** The optional kinds that the notes were redacted of. */
  redactKinds?: readonly string[];
  /** Who is importing, and from which git commit. */
  by?: string | undefined;
  commit?: string | undefined;
  /** Whether a published note stays, although it is not among the new ones. */
  carriesOver?: (published: Entry) => boolean;
  /** The notes that this import has withdrawn already. They count among its differences. */
  withdrawn?: readonly Entry[];
  /** The source's `narrowings` when the reading began, and those that it has made itself. */
  narrowings?: number;
}

/** Replaces one source's notes. They are stored as they are: redact them, and put the source's prefix on their ids. */
export async function publishSet(store: NotesStore, given: readonly Note[], options: PublishOptions): Promise<Change> {
  const { source: name, redactKinds = [], by, commit, carriesOver, withdrawn = [], progress } = options;
  const { table, engine } = store;
  const fresh = given.map(entryOf);
  const taken = idsOf([...fresh, ...withdrawn]);

  async function propose({ source, served, revision }: Standing): Promise<Proposal> {
    const carried = served?.filter((entry) => !taken.has(entry.id) && carriesOver?.(entry)) ?? [];
    const after = [...fresh, ...carried];
    const mismatch = source && redactionMismatch(source.live, redactKinds);
    if (mismatch) progress?.(`warning: ${mismatch}`);
    if (source && served && !mismatch && (await isPublished(store, source.live, served, after))) return { after };

    const kept = await readKept(table, source);
    const narrowings = source?.narrowings ?? 0;
    if (narrowings !== (options.narrowings ?? narrowings)) refuseStale(fresh, kept);
    const hasNarrowed = mark(kept, fresh.map(findingOf), served ?? [], true);

    async function prepare(differences: Differences): Promise<Source> {
      progress?.(`Indexing and publishing ${after.length} note${after.length === 1 ? '' : 's'}`);
      if (source?.live.model && !engine.indexing.model && after.length > 0) progress?.(VECTORS_LOST);
      const copies = source && carried.length > 0 ? await wholeNotes(store, source.live, idsOf(carried)) : [];
      const label = { set: randomUUID(), source: name, revision };
      const live = {
        number: lastNumber(source) + 1,
        replaced: source?.live.number,
        ...(await writeParts(table, label, await engine.pack([...given, ...copies], label, source?.live))),
        redactKinds,
        size: sizeOf(after),
        counts: countDifferences(differences),
        time: new Date().toISOString(),
        by: by && clip(by, MAX_NAME_LENGTH),
        commit,
        withheld: '',
      };
      const others = source ? staying(withMarks(source, kept)) : [];
      return { name, revision, live, others, narrowings: narrowings + Number(hasNarrowed) };
    }
    return { after, before: [...withdrawn, ...(served ?? [])], adds: engine, prepare };
  }

  const change = await changeSource(store, propose, options);
  // An earlier import may have been killed before it cleared up.
  if (!change.due && !options.dryRun) await clearUp(store, name).catch(() => {});
  return change;
}

async function isPublished({ engine }: NotesStore, live: StoredImport, served: Entry[], after: Entry[]) {
  const { indexVersion, model = live.model, cluster } = engine.indexing;
  const key = ({ content, path }: Entry) => `${content} ${path}`;
  const keys = new Set(served.map(key));
  const isSame = served.length === after.length && after.every((entry) => keys.has(key(entry)));
  const isIndexed = live.indexVersion === indexVersion && live.model === model && live.cluster === cluster;
  // Importing again is the remedy for a damaged set.
  return isSame && isIndexed && !live.whole && (await engine.isWhole(live));
}

/** A slow import may have read a page just before it was restricted, and must not undo what a later one has learnt. */
function refuseStale(fresh: readonly Entry[], kept: readonly Kept[]): void {
  const key = ({ id, owner }: Entry) => `${owner} ${id}`;
  const withheld = new Set(kept.flatMap((one) => [...one.withheld].map(key)));
  const stale = fresh.find((entry) => withheld.has(key(entry)));
  if (!stale) return;
  const message = `another import withdrew notes while this one was reading, and "${stale.id}" may be among them`;
  throw new Failure('unavailable', `${message}, so nothing was published`, { hint: 'Import again.' });
}

/** The import that is replaced is always kept, even if a rollback had made the oldest live, so this can be undone. */
function staying(source: Source): StoredImport[] {
  const others = storedImports(source).filter(({ number }) => number !== source.live.number);
  return [source.live.whole ?? source.live, ...others].slice(0, IMPORTS_KEPT - 1);
}
