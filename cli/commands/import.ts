import { contentSettings } from '../../lib/config/settings/shared.ts';
import { parseSettings } from '../../lib/config/settings/values.ts';
import { Failure } from '../../lib/core/failure.ts';
import { publishNotes } from '../../lib/services/notes/sources/publish.ts';
import type { Size } from '../../lib/stores/notes/format.ts';
import { knownSource } from '../../lib/stores/notes/history.ts';
import { checkSize, sizeOf } from '../../lib/stores/notes/limits.ts';
import { groupByOwner } from '../../lib/stores/notes/owner-notes.ts';
import { readHead } from '../../lib/stores/notes/read.ts';
import { count, print, printJson, warn } from '../output.ts';
import { auditedAs } from '../sources/audited.ts';
import { type ReportOptions, reportChange, tableFault } from '../sources/changes.ts';
import { chooseSources, type SourceFlags } from '../sources/choose.ts';
import { warnOfMemory } from '../sources/memory.ts';
import { type ReadSource, readSource, type SourceFolder } from '../sources/read-source.ts';
import { approveRemovals, type RemovalOptions } from '../sources/removals.ts';
import type { ImportTarget } from '../target.ts';

export interface ImportOptions extends SourceFlags, RemovalOptions, ReportOptions {
  skipBad?: boolean;
  empty?: boolean;
}

const NO_NOTES: ReadSource = {
  notes: [],
  warnings: [],
  leftOut: {},
  commit: undefined,
  skipped: [],
  carryOver: () => [],
};

/** Makes a folder the notes of its source, whole or not at all. With no `dir`, does so for the config's sources. */
export async function importNotes(
  dir: string | undefined,
  options: ImportOptions,
  target: ImportTarget,
): Promise<void> {
  if (options.empty) return emptySource(dir, options, target);
  const rules = { allowlist: target.allowlist, redactKinds: target.redactKinds, skipBad: options.skipBad };
  await forEachSource(await chooseSources(dir, options), async (source) =>
    publish(source.name, await readSource(source, rules), options, target),
  );
}

/** Reads and reports as an import would. With no stack to ask, it takes the stack's settings from this shell. */
export async function checkNotes(dir: string | undefined, options: ImportOptions): Promise<void> {
  const settings = parseSettings(contentSettings, process.env);
  const allowlist = process.env.NOTES_OWNER_ALLOWLIST ? settings.NOTES_OWNER_ALLOWLIST : undefined;
  const rules = { allowlist, redactKinds: settings.NOTES_REDACT, skipBad: options.skipBad };
  const sizes: Size[] = [];

  await forEachSource(await chooseSources(dir, options), async (source) => {
    const { notes, warnings, leftOut, skipped } = await readSource(source, rules);
    checkSize(sizeOf(notes), sizes);
    sizes.push(sizeOf(notes));
    const owners = groupByOwner(notes).map((group) => [group.owner, group.notes.length] as const);
    const found = { source: source.name, notes: notes.length, owners: Object.fromEntries(owners) };
    if (options.json) return printJson({ published: false, ...found, warnings, leftOut, skipped });
    const shares = owners.map(([owner, owned]) => `${owned} for ${owner}`).join(', ');
    print(`Checked ${count(notes.length, 'note')} in ${source.path} (${shares}): ${count(warnings.length, 'warning')}`);
  });
}

/** One team's faulty folder holds up no other's. */
async function forEachSource(sources: SourceFolder[], run: (source: SourceFolder) => Promise<void>): Promise<void> {
  const failed: string[] = [];
  for (const source of sources) {
    await run(source).catch((error: unknown) => {
      if (sources.length === 1 || !(error instanceof Failure)) throw error;
      warn(`error: source ${source.name}: ${error.sentence}`);
      failed.push(source.name);
    });
  }
  if (failed.length === 0) return;
  throw new Failure('invalid_input', `${failed.length} of ${sources.length} sources failed: ${failed.join(', ')}`);
}

async function emptySource(dir: string | undefined, options: ImportOptions, target: ImportTarget): Promise<void> {
  if (dir !== undefined || options.source === undefined) {
    throw new Failure('invalid_input', '--empty takes --source NAME, and no folder');
  }
  knownSource(await readHead(target.tables.notes).catch(tableFault), options.source);
  await publish(options.source, NO_NOTES, options, target);
}

async function publish(source: string, read: ReadSource, options: ImportOptions, target: ImportTarget): Promise<void> {
  const { notes, commit, carryOver, warnings, leftOut, skipped } = read;
  const by = await target.operator();
  await warnOfMemory(target, source, notes).catch(tableFault);
  const change = await publishNotes(target.tables.notes, notes, {
    source,
    by,
    commit,
    carryOver,
    redactKinds: target.redactKinds,
    dryRun: options.dryRun,
    approve: (differences) => approveRemovals(source, differences, options),
    audited: auditedAs('import', by, target),
    progress: warn,
  }).catch(tableFault);
  reportChange(change, options, { warnings, leftOut, skipped });
}
