import { Failure } from '../../core/failure.ts';
import type { JsonObject } from '../../core/json.ts';
import { type Table, writeIf } from '../../platform/aws/table.ts';
import type { NotesStore } from './engine.ts';
import { countDifferences, type Differences, differencesBetween, type Entry } from './entries.ts';
import { type Head, headItem, revisionOf, type Source, sourceIn } from './format.ts';
import { MAX_SOURCES } from './limits.ts';
import { checkBeside, withSizes } from './neighbours.ts';
import { clearOldSets } from './parts.ts';
import { readEntries, readHead } from './read.ts';
import { checkSourceName } from './source-name.ts';

/** Each lost race is another's success, so this many are enough for every source to be imported at once. */
const RACE_ATTEMPTS = MAX_SOURCES;

/** A source as a change finds it. */
export interface Standing {
  head: Head;
  source: Source | undefined;
  /** The live notes: none before the first import, and `undefined` if they are damaged. */
  served: Entry[] | undefined;
  /** The one that the source will have if this change is made. */
  revision: number;
}

/** What a change would make of a source. */
export interface Proposal {
  after: readonly Entry[];
  /** What the differences are told from, if that is not what is served. */
  before?: readonly Entry[];
  /** The ids of the notes that a rollback does not bring back. */
  withheld?: string[];
  /** Of a change that can add notes, and so must fit beside the other sources. */
  adds?: Parameters<typeof checkBeside>[4];
  /** Stores what the source will need, and gives its new state, or none to remove it. Absent if nothing is to change. */
  prepare?: ((differences: Differences) => Promise<Source | undefined>) | undefined;
}

/** Runs the one write that publishes, and records it. The write gives `false` if it lost a race. */
export type Audited = (details: JsonObject, write: () => Promise<boolean>) => Promise<boolean>;

export interface ChangeOptions {
  source: string;
  dryRun?: boolean | undefined;
  /** Throws to stop the change. It is asked again if another change to the source gets in first. */
  approve?: ((differences: Differences) => Promise<void> | void) | undefined;
  audited?: Audited;
  progress?: ((line: string) => void) | undefined;
}

export interface Change extends Differences, Pick<Proposal, 'withheld'> {
  source: string;
  /** Whether there was anything to change. A dry run only finds that out. */
  due: boolean;
  notes: number;
  /** The numbers of the imports that were live before, and are live now. */
  from: number | undefined;
  to: number | undefined;
}

interface Attempt extends Proposal {
  revision: number;
  differences: Differences;
  prepared?: { source: Source | undefined };
}

/**
 * Changes one source, whole or not at all. Readers see nothing until the head moves, which it does only if nobody has
 * moved it since it was read. After losing to another source, only that write is repeated; after losing to a change of
 * the same source, the proposal is made again, so the differences are always from what was really replaced.
 */
export async function changeSource(
  store: NotesStore,
  propose: (standing: Standing) => Promise<Proposal>,
  options: ChangeOptions,
): Promise<Change> {
  const { source: name, dryRun, approve, audited = (_, write) => write(), progress } = options;
  const { table } = store;
  checkSourceName(name);
  let attempt: Attempt | undefined;

  for (let count = 0; count < RACE_ATTEMPTS; count++) {
    const head = await withSizes(table, await readHead(table));
    const source = sourceIn(head, name);
    const revision = revisionOf(head, name) + 1;
    if (attempt?.revision !== revision) {
      if (attempt) progress?.('Another import finished first; publishing after it.');
      const served = source ? await readEntries(table, source.live) : [];
      const proposal = await propose({ head, source, served, revision });
      const differences = differencesBetween(proposal.before ?? served ?? [], proposal.after);
      attempt = { ...proposal, revision, differences };
    }
    const { after, withheld, adds, prepare, differences } = attempt;
    const [from, notes] = [source?.live.number, after.length];
    const change = { source: name, due: Boolean(prepare), notes, ...differences, withheld, from, to: from };
    if (prepare && adds) await checkBeside(store, head, name, after, adds);
    if (prepare && !attempt.prepared) await approve?.(differences);
    if (dryRun || !prepare) return change;

    attempt.prepared ??= { source: await prepare(differences) };
    const next = withSource(head, name, attempt.prepared.source);
    const { number, set, commit } = attempt.prepared.source?.live ?? {};
    const details = { source: name, import: number, notes, ...countDifferences(differences), commit, set };
    if (await audited(details, () => moveHead(table, next, name))) {
      await clearUp(store, name).catch(() => progress?.('Old notes are left for the next import to clear.'));
      return { ...change, to: number };
    }
  }
  throw new Failure('unavailable', 'other imports kept finishing first, so these notes were not published', {
    hint: 'Import again when they are done.',
  });
}

/** Deletes the notes that no history keeps, and those that a killed import left. */
export async function clearUp({ table, engine }: NotesStore, source: string): Promise<void> {
  const head = await readHead(table);
  await clearOldSets(table, head);
  await engine.clear?.(head, source);
}

function withSource(head: Head, name: string, source: Source | undefined): Head {
  const others = head.sources.filter((other) => other.name !== name);
  const removed = head.removed.filter((other) => other.name !== name);
  return {
    revision: head.revision + 1,
    sources: source ? [...others, source] : others,
    removed: source ? removed : [...removed, { name, revision: revisionOf(head, name) + 1 }],
  };
}

/** Whether `head` took its revision. */
async function moveHead(table: Table, head: Head, changed: string): Promise<boolean> {
  try {
    return await writeIf(table, 'PutItem', {
      Item: headItem(head),
      ConditionExpression: 'attribute_not_exists(pk) OR revision = :former',
      ExpressionAttributeValues: { ':former': { N: String(head.revision - 1) } },
    });
  } catch (cause) {
    // The write may have landed with only its answer lost.
    const found = await readHead(table).catch(() => undefined);
    const [stored, wanted] = [found, head].map((one) => one && JSON.stringify([sourceIn(one, changed)]));
    if (stored === wanted) return true;
    throw new Failure('unavailable', 'the table did not confirm the new notes', {
      hint: 'Readers see either the former notes or the new ones, whole. "history" shows which.',
      cause,
    });
  }
}
