import { Failure } from '../../core/failure.ts';
import type { Table } from '../../platform/aws/table.ts';
import { type Change, type ChangeOptions, changeSource, type Planner } from './change.ts';
import { type Source, type StoredImport, storedImports } from './format.ts';
import { damaged, keptImport, knownSource } from './history.ts';
import { notesIn } from './owner-notes.ts';
import { readGroups } from './read.ts';
import { DEFAULT_SOURCE } from './source-name.ts';

export interface RollbackOptions extends ChangeOptions {
  source?: string | undefined;
  /** The number of an import in the source's history. By default, the one that the current import replaced. */
  to?: number | undefined;
}

/** Serves one of a source's kept imports again. The one that is left stays in the history, so this can be undone. */
export function rollBackSource(to: Table, options: RollbackOptions): Promise<Change> {
  const { source: name = DEFAULT_SOURCE } = options;
  // Settled once: two people who undo one import at the same moment must not go back two.
  let number = options.to;

  const planner: Planner = async (table, head) => {
    const source = knownSource(head, name);
    number ??= importBefore(source).number;
    const live = keptImport(source, number);
    const groups = await readGroups(table, live);
    if (!groups) throw damaged(live);
    const notes = notesIn(groups);
    if (live === source.live) return { notes };
    const others = storedImports(source).filter((imported) => imported !== live);
    return { notes, prepare: async () => ({ name, revision: source.revision + 1, live, others }) };
  };
  return changeSource(to, name, planner, options);
}

function importBefore(source: Source): StoredImport {
  const { number, replaced } = source.live;
  const earlier = storedImports(source).filter((imported) => imported.number < number);
  const before = earlier.find((imported) => imported.number === replaced) ?? earlier[0];
  if (before) return before;
  throw new Failure('not_found', `the source ${source.name} has no import before number ${number} to go back to`, {
    hint: `To take all of its notes out, run "import --source ${source.name} --empty".`,
  });
}
