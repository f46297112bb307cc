// The two changes that serve stored notes. An import stays in the history as it was read. If some of its notes are
// withheld, readers get a set that is made for the purpose, so that not even an index knows of those notes.
import { randomUUID } from 'node:crypto';
import { Failure } from '../../core/failure.ts';
import { type Change, type ChangeOptions, changeSource, type Proposal, type Standing } from './change.ts';
import type { NotesStore } from './engine.ts';
import { type Entry, idsOf } from './entries.ts';
import { type Source, type StoredImport, storedImports } from './format.ts';
import { damaged, keptImport, knownSource } from './history.ts';
import { sizeOf } from './neighbours.ts';
import { writeParts } from './parts.ts';
import {
  addedElsewhere,
  type Finding,
  findingOf,
  mark,
  readKept,
  successors,
  verdicts,
  withMarks,
} from './withheld.ts';

export interface RollbackOptions extends ChangeOptions {
  /** The number of an import in the source's history. By default, the one that the current import replaced. */
  to?: number | undefined;
}

/**
 * Serves one of a source's kept imports again, but for its withheld notes: each of those stays as it is now. The import
 * that is left stays in the history, so this can be undone.
 */
export function rollBackSource(store: NotesStore, options: RollbackOptions): Promise<Change> {
  // Settled once: two people who undo one import at the same moment must not go back two.
  let number = options.to;

  async function propose({ head, served = [], revision }: Standing): Promise<Proposal> {
    const found = knownSource(head, options.source);
    number ??= importBefore(found).number;
    const kept = await readKept(store.table, found);
    const source = withMarks(found, kept);
    const whole = keptImport(source, number);
    if (whole.cluster !== source.live.cluster) throw otherEngine(whole);
    const engine = store.engineOf(whole);
    const { entries, withheld } = kept.find(({ imported }) => imported.set === whole.set) ?? {};
    if (!entries || !withheld || !(await engine.isWhole(whole))) throw damaged(whole);

    if (number === source.live.number) return { after: served, withheld: [...idsOf(withheld)] };
    const servedIds = idsOf(served);
    const returning = entries.filter(({ id }) => !servedIds.has(id));
    const elsewhere = returning.length > 0 ? await addedElsewhere(store.table, head, source, whole) : [];
    const mayHave = verdicts(elsewhere, entries, []);
    for (const entry of returning) if (mayHave(entry) === false) withheld.add(entry);
    const named = [...idsOf(withheld)];
    const restored = entries.filter((entry) => !withheld.has(entry));
    const became = idsOf([...withheld].flatMap(successors(served.map(findingOf), entries, entries)));
    for (const { id } of restored) became.delete(id);
    const staying = served.filter(({ id }) => became.has(id));

    async function prepare(): Promise<Source> {
      const live = withheld?.size ? await partOf(store, { ...source, revision }, whole, restored, staying) : whole;
      return { ...source, revision, live, others: storedImports(source).filter((other) => other !== whole) };
    }
    return { after: [...restored, ...staying], withheld: named, adds: { ...engine, indexing: whole }, prepare };
  }
  return changeSource(store, propose, options);
}

export interface Withdrawal {
  /** The notes that were served, and no longer are. */
  withdrawn: Entry[];
  /** Whether the source's `narrowings` rose. */
  hasNarrowed: boolean;
}

/** Takes from each owner what a reading keeps from them, now and for every rollback. It changes nothing else. */
export async function withdraw(store: NotesStore, findings: Finding[], options: ChangeOptions): Promise<Withdrawal> {
  let withdrawn: Entry[] = [];

  async function propose({ source: found, served = [], revision }: Standing): Promise<Proposal> {
    const mayHave = verdicts(findings, served, served);
    withdrawn = served.filter((entry) => mayHave(entry) === false);
    const gone = new Set(withdrawn);
    const after = served.filter((entry) => !gone.has(entry));
    const kept = await readKept(store.table, found);
    const hasMarked = mark(kept, findings, served);
    if (!found || (!hasMarked && gone.size === 0)) return { after };

    const source = { ...withMarks(found, kept), revision, narrowings: (found.narrowings ?? 0) + 1 };
    const live = async () => (gone.size > 0 ? partOf(store, source, source.live, after, []) : source.live);
    return { after, prepare: async () => ({ ...source, live: await live() }) };
  }
  const { due } = await changeSource(store, propose, options);
  return { withdrawn, hasNarrowed: due && !options.dryRun };
}

/** Stores a set of some notes of `base`, and some of those that are live. It stands for the same import as `base`. */
async function partOf(
  store: NotesStore,
  { name, revision, live }: Source,
  base: StoredImport,
  ofBase: readonly Entry[],
  ofLive: readonly Entry[],
): Promise<StoredImport> {
  const packed = await store
    .engineOf(base)
    .pick({ from: base, ids: idsOf(ofBase) }, { from: live, ids: idsOf(ofLive) });
  const set = await writeParts(store.table, { set: randomUUID(), source: name, revision }, packed);
  return { ...base, ...set, size: sizeOf([...ofBase, ...ofLive]), withheld: undefined, whole: base.whole ?? base };
}

function importBefore(source: Source): StoredImport {
  const { number, replaced } = source.live;
  const earlier = storedImports(source).filter((imported) => imported.number < number);
  const before = earlier.find((imported) => imported.number === replaced) ?? earlier[0];
  if (before) return before;
  throw new Failure('not_found', `the source ${source.name} has no import before number ${number} to go back to`, {
    hint: `To take all of its notes out, run "import --source ${source.name} --empty". To delete the source for good, run "history --source ${source.name} --forget all".`,
  });
}

function otherEngine({ number }: StoredImport): Failure {
  const hint = 'Import those notes again from their folder or wiki.';
  return new Failure('invalid_input', `import ${number} was made for another engine than the current one`, { hint });
}
