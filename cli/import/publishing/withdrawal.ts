import { Failure } from '../../../lib/core/failure.ts';
import type { Audited } from '../../../lib/stores/notes/change.ts';
import type { NotesStore } from '../../../lib/stores/notes/engine.ts';
import type { Entry } from '../../../lib/stores/notes/entries.ts';
import { withdraw } from '../../../lib/stores/notes/rollback.ts';
import type { Finding } from '../../../lib/stores/notes/withheld.ts';
import type { ImportTarget } from '../../project/target.ts';
import { count, warn } from '../../terminal/output.ts';
import { auditedAs } from './audited.ts';

const IDS_SHOWN = 10;

/** What one import has taken from readers so far, whether or not it goes on to publish. */
export interface Withdrawals {
  withdrawn: Entry[];
  /** How often it has raised the source's count of them. */
  narrowings: number;
  /** Acts at once on what the reading has learnt, before anything can stop the import. */
  learn(findings: Finding[]): Promise<void>;
}

export function withdrawals(target: ImportTarget, store: NotesStore, source: string, dryRun = false): Withdrawals {
  // A mark in the history changes nothing that anyone can read now.
  const audited: Audited = async (details, write) =>
    details.removed ? auditedAs('withhold', await target.operator(), target)(details, write) : write();

  const done: Withdrawals = {
    withdrawn: [],
    narrowings: 0,
    async learn(findings) {
      if (findings.length === 0) return;
      const { withdrawn, hasNarrowed } = await withdraw(store, findings, { source, dryRun, audited }).catch(notMade);
      done.withdrawn = [...done.withdrawn, ...withdrawn];
      done.narrowings += Number(hasNarrowed);
      if (withdrawn.length === 0) return;
      const ids = withdrawn.slice(0, IDS_SHOWN).map(({ id }) => id);
      const notes = `${count(withdrawn.length, 'note')} (${ids.join(', ')}${withdrawn.length > IDS_SHOWN ? ', …' : ''})`;
      const cause = 'the source has restricted each, or names another owner';
      warn(`${dryRun ? 'Would withdraw' : 'Withdrew'} ${notes} from the former readers: ${cause}.`);
    },
  };
  return done;
}

function notMade(cause: Error): never {
  throw new Failure('unavailable', `the notes table could not be used (${cause.message})`, {
    hint: 'Nothing was published, and a note that has been restricted may still be served. Import again.',
    cause,
  });
}
