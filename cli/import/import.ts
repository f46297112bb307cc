import { contentSettings } from '../../lib/config/settings/shared.ts';
import { parseSettings } from '../../lib/config/settings/values.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { Model } from '../../lib/services/notes/meaning/model.ts';
import { SAMPLE_NOTES } from '../../lib/services/notes/sources/sample.ts';
import type { NotesStore } from '../../lib/stores/notes/engine.ts';
import type { Size } from '../../lib/stores/notes/format.ts';
import { knownSource } from '../../lib/stores/notes/history.ts';
import { checkSize, measureNotes } from '../../lib/stores/notes/limits.ts';
import { groupByOwner } from '../../lib/stores/notes/owner-notes.ts';
import { publishSet } from '../../lib/stores/notes/publish.ts';
import { readHead } from '../../lib/stores/notes/read.ts';
import { loadProject } from '../project/project.ts';
import type { ImportTarget } from '../project/target.ts';
import { count, print, printJson, warn } from '../terminal/output.ts';
import { progressBar } from '../terminal/progress-bar.ts';
import { projectModel } from './model/project-model.ts';
import { auditedAs } from './publishing/audited.ts';
import { type ReportOptions, reportChange, tableFault } from './publishing/changes.ts';
import { type ChosenSource, chooseSources, limitOf, type SourceFlags, whereabouts } from './publishing/choose.ts';
import { formerImport, noteChecked } from './publishing/last-check.ts';
import { type ReadSource, readSource } from './publishing/read-source.ts';
import { approveRemovals, type RemovalOptions } from './publishing/removals.ts';
import { storeOf } from './publishing/undo.ts';
import { type Withdrawals, withdrawals } from './publishing/withdrawal.ts';

export interface ImportOptions extends SourceFlags, RemovalOptions, ReportOptions {
  skipBad?: boolean;
  empty?: boolean;
  /** By default the project's, or else the stack's. With `null`, the notes are found by their words alone. */
  model?: Model | null | undefined;
}

const NO_NOTES: ReadSource = {
  notes: [],
  warnings: [],
  leftOut: {},
  commit: undefined,
  skipped: [],
  carriesOver: () => false,
};

/** Makes a folder the notes of its source, whole or not at all. With no `dir`, reads each of the config's sources. */
export async function importNotes(
  dir: string | undefined,
  options: ImportOptions,
  target: ImportTarget,
): Promise<void> {
  if (options.empty) return emptySource(dir, options, target);
  const project = options.project ?? (await loadProject());
  const { model = await projectModel(project, target.meaning) } = options;
  const embedding = (passages: number) => progressBar(`Embedding ${count(passages, 'passage')}`, passages);
  const sending = (notes: number) => progressBar(`Sending ${count(notes, 'note')}`, notes);
  const rules = { allowlist: target.allowlist, redactKinds: target.redactKinds, skipBad: options.skipBad };

  await forEachSource(await chooseSources(dir, { ...options, project }), async (source) => {
    const store = storeOf(target, { model: model ?? undefined, embedding, sending });
    const former = await formerImport(store, source.name).catch(tableFault);
    const taken = withdrawals(target, store, source.name, options.dryRun);
    const reading = { ...rules, limit: store.engine.limit, former, learn: taken.learn };
    const read = await readSource({ ...source, keep: source.keep ?? target.keep }, reading);
    await publish(source, read, options, target, store, { ...taken, narrowings: former.narrowings + taken.narrowings });
  });
}

/** Reads and reports as an import would. With no stack to ask, it takes the stack's settings from this shell. */
export async function checkNotes(dir: string | undefined, options: ImportOptions): Promise<void> {
  const settings = parseSettings(contentSettings, process.env);
  const allowlist = process.env.NOTES_OWNER_ALLOWLIST ? settings.NOTES_OWNER_ALLOWLIST : undefined;
  const project = options.project ?? (await loadProject());
  const limit = limitOf(project);
  const rules = { allowlist, redactKinds: settings.NOTES_REDACT, skipBad: options.skipBad, limit };
  const sizes: Size[] = [];

  await forEachSource(await chooseSources(dir, { ...options, project }), async (source) => {
    const { notes, warnings, leftOut, skipped } = await readSource(source, rules);
    checkSize(measureNotes(notes), sizes, limit);
    sizes.push(measureNotes(notes));
    const owners = groupByOwner(notes).map((group) => [group.owner, group.notes.length] as const);
    const found = { source: source.name, notes: notes.length, owners: Object.fromEntries(owners) };
    if (options.json) return printJson({ published: false, ...found, warnings, leftOut, skipped });
    const shares = owners.map(([owner, owned]) => `${owned} for ${owner}`).join(', ');
    const checked = `${count(notes.length, 'note')} in ${whereabouts(source)}`;
    print(`Checked ${checked} (${shares}): ${count(warnings.length, 'warning')}`);
  });
}

/** One team's faulty source holds up no other's. */
async function forEachSource(sources: ChosenSource[], run: (source: ChosenSource) => Promise<void>): Promise<void> {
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
  await publish({ name: options.source }, NO_NOTES, options, target, storeOf(target));
}

async function publish(
  from: Pick<ChosenSource, 'name' | 'kind' | 'overdueHours'>,
  read: ReadSource,
  options: ImportOptions,
  target: ImportTarget,
  store: NotesStore,
  { withdrawn = [], narrowings }: Partial<Withdrawals> = {},
): Promise<void> {
  const source = from.name;
  const { notes, commit, carriesOver, warnings, leftOut, skipped } = read;
  const by = await target.operator();
  const samples = await samplesServed(target).catch(tableFault);
  const change = await publishSet(store, notes, {
    source,
    by,
    commit,
    carriesOver,
    withdrawn,
    ...(narrowings !== undefined && { narrowings }),
    redactKinds: target.redactKinds,
    dryRun: options.dryRun,
    approve: (differences) => approveRemovals(source, differences, options),
    audited: auditedAs('import', by, target),
    progress: warn,
  }).catch(tableFault);
  const details = { warnings, leftOut, skipped, withdrawn: withdrawn.map(({ id }) => id) };
  reportChange(change, options, details);
  if (samples > 0)
    warn(
      `The ${samples} sample notes ${options.dryRun ? 'would be' : 'are'} removed: a stack serves them until its first import.`,
    );
  if (!options.dryRun) await noteChecked(target.tables.notes, from, read.fingerprints);
}

async function samplesServed({ hasSamples, tables }: ImportTarget): Promise<number> {
  return hasSamples && (await readHead(tables.notes)).sources.length === 0 ? SAMPLE_NOTES.length : 0;
}
