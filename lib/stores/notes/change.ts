import { Failure } from '../../core/failure.ts';
import type { JsonObject } from '../../core/json.ts';
import { type Table, writeIf } from '../../platform/aws/table.ts';
import { countDifferences, type Differences, differencesBetween } from './differences.ts';
import { type Head, headItem, type Source, sourceIn } from './format.ts';
import { MAX_SOURCES } from './limits.ts';
import { checkBeside, withSizes } from './neighbours.ts';
import type { Note } from './note.ts';
import { clearOldSets, retryingThrottled } from './parts.ts';
import { readHead, readNotes } from './read.ts';
import { checkSourceName } from './source-name.ts';

/** Each lost race is another's success, so this many are enough for every source to be imported at once. */
const RACE_ATTEMPTS = MAX_SOURCES;

/** What an import or a rollback would make of a source. */
export interface Proposal {
  notes: readonly Note[];
  /** Stores what the source will need, and gives its new state. Absent if there is nothing to change. */
  prepare?: (differences: Differences) => Promise<Source>;
}

/** @param published the live notes: none before the first import, and `undefined` if they are damaged */
export type Planner = (table: Table, head: Head, published: Note[] | undefined) => Promise<Proposal>;

/** Runs the one write that publishes, and records it. The write gives `false` if it lost a race. */
export type Audited = (details: JsonObject, write: () => Promise<boolean>) => Promise<boolean>;

export interface ChangeOptions {
  dryRun?: boolean | undefined;
  /** Throws to stop the change. It is asked again if another change to the source gets in first. */
  approve?: (differences: Differences) => Promise<void> | void;
  audited?: Audited;
  progress?: ((line: string) => void) | undefined;
}

export interface Change extends Differences {
  source: string;
  /** Whether there was anything to change. A dry run only finds that out. */
  due: boolean;
  notes: number;
  /** The numbers of the imports that were live before, and are live now. */
  from: number | undefined;
  to: number | undefined;
}

/**
 * Changes one source, whole or not at all. Readers see nothing until the head moves, which it does only if nobody has
 * moved it since it was read. After losing to another source, only that write is repeated; after losing to a change of
 * the same source, the plan is made again, so the differences are always from what was really replaced.
 */
export async function changeSource(to: Table, name: string, planner: Planner, options: ChangeOptions): Promise<Change> {
  const { dryRun, approve, audited = (_, write) => write(), progress } = options;
  checkSourceName(name);
  const table = retryingThrottled(to);
  const clearUp = (head: Head) =>
    clearOldSets(table, head).catch(() => progress?.('Old notes are left for the next import to clear.'));
  let attempt: Attempt | undefined;

  for (let count = 0; count < RACE_ATTEMPTS; count++) {
    const head = await withSizes(table, await readHead(table));
    const source = sourceIn(head, name);
    const others = head.sources.filter((other) => other !== source);
    if (!attempt || attempt.revision !== source?.revision) {
      if (attempt) progress?.('Another import finished first; publishing after it.');
      attempt = await planFor(table, head, source, planner);
    }
    const { notes, prepare, differences } = attempt;
    const from = source?.live.number;
    const change = { source: name, due: Boolean(prepare), notes: notes.length, ...differences, from, to: from };
    if (prepare) await checkBeside(table, others, name, notes);
    if (prepare && !attempt.prepared) await approve?.(differences);
    if (dryRun) return change;
    // An earlier import may have been killed before it cleared up.
    if (!prepare) return clearUp(head).then(() => change);

    attempt.prepared ??= await prepare(differences);
    const next = { revision: head.revision + 1, sources: [...others, attempt.prepared] };
    const { number, set, commit } = attempt.prepared.live;
    const details = {
      source: name,
      import: number,
      notes: notes.length,
      ...countDifferences(differences),
      commit,
      set,
    };
    if (await audited(details, () => moveHead(table, next, name))) {
      return clearUp(next).then(() => ({ ...change, to: number }));
    }
  }
  throw new Failure('unavailable', 'other imports kept finishing first, so these notes were not published', {
    hint: 'Import again when they are done.',
  });
}

interface Attempt extends Proposal {
  /** That of the source that was planned for. */
  revision: number | undefined;
  differences: Differences;
  prepared?: Source;
}

async function planFor(table: Table, head: Head, source: Source | undefined, planner: Planner): Promise<Attempt> {
  const published = source ? await readNotes(table, source.live) : [];
  const plan = await planner(table, head, published);
  return { ...plan, revision: source?.revision, differences: differencesBetween(published ?? [], plan.notes) };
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
    const [stored, wanted] = [found, head].map((one) => one && sourceIn(one, changed)?.live.set);
    if (stored === wanted) return true;
    throw new Failure('unavailable', 'the table did not confirm the new notes', {
      hint: 'Readers see either the former notes or the new ones, whole. "history" shows which.',
      cause,
    });
  }
}
