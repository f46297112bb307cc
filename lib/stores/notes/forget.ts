import { Failure } from '../../core/failure.ts';
import { type Change, type ChangeOptions, changeSource, clearUp, type Proposal, type Standing } from './change.ts';
import { forgetCheck } from './checks.ts';
import type { NotesStore } from './engine.ts';
import { lastNumber } from './format.ts';
import { keptImport, knownSource } from './history.ts';
import { readKept, withMarks } from './withheld.ts';

/** Deletes one of a source's imports for good or, with `all`, the source itself. */
export async function forgetImports(store: NotesStore, which: number | 'all', options: ChangeOptions): Promise<Change> {
  const { source: name, dryRun } = options;

  async function propose({ head, served = [], revision }: Standing): Promise<Proposal> {
    const found = knownSource(head, name);
    if (which === 'all') return { after: [], prepare: async () => undefined };
    if (keptImport(found, which).number === found.live.number) {
      throw new Failure('invalid_input', `import ${which} is the one that the source ${name} serves`, {
        hint: 'Import the mended notes or roll back, and then forget it. "--forget all" deletes the whole source.',
      });
    }
    // What this import says of the earlier ones must outlast it.
    const source = withMarks(found, await readKept(store.table, found));
    const others = source.others.filter(({ number }) => number !== which);
    return { after: served, prepare: async () => ({ ...source, revision, others, lastNumber: lastNumber(source) }) };
  }

  const finish = () =>
    clearUp(store, name).catch((cause: Error) => {
      const message = `notes that have left the history are not all deleted yet (${cause.message})`;
      throw new Failure('unavailable', message, { hint: 'Run this command again.', cause });
    });
  // First too, so that running it again finishes one that was cut short.
  if (!dryRun) await finish();
  const change = await changeSource(store, propose, options);
  if (!dryRun) await finish();
  if (!dryRun && which === 'all') await forgetCheck(store.table, name);
  return change;
}
