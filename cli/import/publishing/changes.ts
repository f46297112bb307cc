import { Failure } from '../../../lib/core/failure.ts';
import type { Change } from '../../../lib/stores/notes/change.ts';
import { DEFAULT_SOURCE } from '../../../lib/stores/notes/source-name.ts';
import { DEFAULT_DATA, type TargetOptions } from '../../project/target.ts';
import { count, print, printJson, shellWord, warn } from '../../terminal/output.ts';

const IDS_SHOWN = 10;
const KINDS = ['added', 'changed', 'removed'] as const;

export interface ReportOptions extends TargetOptions {
  dryRun?: boolean | undefined;
  json?: boolean | undefined;
}

/** Prints what an import or a rollback changed. `extra` is for the JSON alone. */
export function reportChange(change: Change, options: ReportOptions, extra: { withdrawn?: string[] } = {}): void {
  const { source, due, notes, added, changed, removed, unchanged, withheld, to } = change;
  const published = due && !options.dryRun;
  const ids = { added, changed, removed, unchanged, withheld };
  if (options.json) printJson({ published, source, import: to, notes, ...ids, ...extra });
  else printChange(change, options.dryRun ?? false);
  if (withheld?.length) {
    const cause = 'restricted or given to another owner since that import';
    warn(`Withheld ${count(withheld.length, 'note')}, ${cause}. Only an import can give a note back to its readers.`);
  }
  // No rollback brings a withdrawn note back.
  const withdrawn = new Set(extra.withdrawn);
  const gone = removed.filter((id) => !withdrawn.has(id));
  if (!published || gone.length === 0) return;
  const undo = undoCommand(change, options);
  warn(`Removed ${count(gone.length, 'note')} from the source ${source}. To undo this, run: ${undo}`);
}

function printChange(change: Change, dryRun: boolean): void {
  for (const id of change.withheld ?? []) print(`withheld ${id}`);
  for (const kind of KINDS) {
    const ids = change[kind];
    // A dry run is for looking, so it names every note; a large first import would only scroll past.
    const brief = !dryRun && ids.length > IDS_SHOWN;
    if (brief && kind === 'added') continue;
    for (const id of brief ? ids.slice(0, IDS_SHOWN) : ids) print(`${kind.padEnd(8)} ${id}`);
    if (brief) print(`${kind.padEnd(8)} … and ${ids.length - IDS_SHOWN} more`);
  }
  const counts = [...KINDS.map((kind) => `${change[kind].length} ${kind}`), `${change.unchanged} unchanged`];
  const outcome = dryRun ? 'Dry run, would publish' : 'Published';
  const where = change.source === DEFAULT_SOURCE ? '' : ` in ${change.source}`;
  print(`${change.due ? outcome : 'Already published'} ${count(change.notes, 'note')}${where}: ${counts.join(', ')}`);
}

function undoCommand({ source, from }: Change, { stage, region, profile, data }: TargetOptions): string {
  const flags = { source, to: String(from), stage, region, profile, data: data === DEFAULT_DATA ? undefined : data };
  const words = Object.entries(flags).flatMap(([name, value]) => (value ? [`--${name}`, shellWord(value)] : []));
  return `npx notes-mcp rollback ${words.join(' ')}`;
}

export function tableFault(cause: unknown): never {
  if (cause instanceof Failure) throw cause;
  const reason = cause instanceof Error ? cause.message : String(cause);
  throw new Failure('unavailable', `the notes table could not be used (${reason})`, {
    hint: 'Nothing was changed. Check that the stack is up and that your credentials may use it, then try again.',
    cause,
  });
}
