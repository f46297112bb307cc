import { causeChain, Failure } from '../../../core/failure.ts';
import type { Table } from '../../../platform/aws/table.ts';
import { redactionMismatch, type Source } from '../../../stores/notes/format.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { compareText, groupByOwner, type OwnerNotes } from '../../../stores/notes/owner-notes.ts';
import { readGroups, readHead, readVectors } from '../../../stores/notes/read.ts';
import { embedSearch, type Model } from '../meaning/model.ts';
import { buildVectors } from '../meaning/vectors.ts';
import { INDEX_VERSION } from '../search/note-index.ts';
import type { Synonyms } from '../search/query.ts';
import { NoteSet } from './note-set.ts';
import { type NotesSource, PARTIAL } from './source.ts';

interface Reader {
  table: Table;
  redactKinds: readonly string[];
  /** Without one, search is by words alone. */
  model?: Model | undefined;
  warn: (message: string) => void;
}

/** A source's live notes, with what this reader can use of their indexes and vectors. `undefined` if part is missing. */
async function loadSource({ name, live }: Source, reader: Reader): Promise<OwnerNotes[] | undefined> {
  const { table, redactKinds, model, warn } = reader;
  const isIndexed = live.indexVersion === INDEX_VERSION;
  const groups = await readGroups(table, live, isIndexed);
  if (!groups) return void warn(`source ${name}: part of import ${live.number} is missing`);
  // Not meanwhile: unpacking a large set blocks the thread, and these reads would time out behind it.
  const vectors = model && (await readVectors(table, live, model.id));

  const faults = [
    redactionMismatch(live, redactKinds),
    !isIndexed && 'the notes were indexed by another release, so each instance indexes them anew',
    model && !vectors && groups.length > 0 && `${whyNoVectors(live.model, model)}, so they are searched by words alone`,
  ];
  for (const fault of faults) if (fault) warn(`source ${name}: ${fault}: import them again`);
  return groups.map((group, position) => ({ ...group, savedVectors: vectors?.[position] }));
}

function whyNoVectors(madeBy: string | undefined, model: Model): string {
  if (madeBy === model.id) return "part of the notes' vectors is missing";
  return `the notes were imported ${madeBy ? 'with another model' : 'without a model'}`;
}

const CHECK_EVERY_MS = 10_000;
const LOAD_ATTEMPTS = 5;

export interface BuiltInOptions extends Reader {
  /** Served until the first import. */
  fallback: readonly Note[] | undefined;
  synonyms?: Synonyms | undefined;
  now?: () => number;
}

/** The notes that `notes-mcp import` published, of every source, held in memory between calls. */
export function builtInSource(options: BuiltInOptions): NotesSource {
  const { table, fallback, model, synonyms, warn, now = Date.now } = options;
  let held: { revision: number; notes?: NoteSet; partial?: boolean } = { revision: 0 };
  /** By set, so that importing one source costs no new read of the others. */
  const loaded = new Map<string, OwnerNotes[]>();
  let checkedAt = Number.NEGATIVE_INFINITY;
  let checking: Promise<void> | undefined;

  async function load(source: Source): Promise<OwnerNotes[] | undefined> {
    const groups = loaded.get(source.live.set) ?? (await loadSource(source, options));
    if (groups) loaded.set(source.live.set, groups);
    return groups;
  }

  /** The notes are still served if the model fails. */
  function byWordsAlone(cause: unknown): undefined {
    warn(`the model failed, so search is by words alone: ${causeChain(cause)}`);
  }

  /** No import has stored vectors for these few notes. */
  async function fallbackSet(notes: readonly Note[]): Promise<NoteSet> {
    const groups = groupByOwner(notes);
    const byOwner = groups.map((group) => group.notes);
    const vectors = model && (await buildVectors(byOwner, model).catch(byWordsAlone));
    return new NoteSet(groups.map((group, position) => ({ ...group, savedVectors: vectors?.[position] })));
  }

  async function check(): Promise<void> {
    let incomplete: number | undefined;
    for (let attempt = 0; attempt < LOAD_ATTEMPTS; attempt++) {
      // Timed from before the read, so that a slow load cannot stretch the wait for the next set.
      const startedAt = now();
      const { revision, sources } = await readHead(table);
      const sets = sources.map(({ live }) => live.set);
      if (sources.length > 0 && (revision !== held.revision || !sets.every((set) => loaded.has(set)))) {
        // Let go first, so that the old notes and the new need not fit in memory together.
        held = { revision: 0 };
        for (const set of loaded.keys()) if (!sets.includes(set)) loaded.delete(set);
        const groups = await Promise.all(sources.toSorted((a, b) => compareText(a.name, b.name)).map(load));
        const whole = groups.filter((some) => some !== undefined);
        // A set that is still missing under the same head is damaged, which must not cost the other teams their notes.
        if (whole.length < groups.length && (revision !== incomplete || whole.length === 0)) {
          incomplete = revision;
          continue;
        }
        held = { revision, notes: new NoteSet(whole.flat()), partial: whole.length < groups.length };
      }
      if (sources.length === 0 && revision !== held.revision) {
        // The last source was taken out.
        held = { revision };
        loaded.clear();
      }
      if (sources.length === 0 && fallback) held.notes ??= await fallbackSet(fallback);
      checkedAt = startedAt;
      return;
    }
    throw new Failure('unavailable', 'part of the published notes is missing', {
      hint: 'Try again; if it lasts, ask the operator to run `notes-mcp import` again.',
    });
  }

  async function current(): Promise<{ notes: NoteSet; partial: boolean }> {
    if (Math.abs(now() - checkedAt) >= CHECK_EVERY_MS) {
      checking ??= check().finally(() => {
        checking = undefined;
      });
      await checking.catch(unavailable);
    }
    if (held.notes) return { notes: held.notes, partial: held.partial === true };
    throw new Failure('unavailable', 'no notes are published yet', {
      hint: 'Ask the operator to publish them with `notes-mcp import DIR --stage NAME`.',
    });
  }

  return {
    async list(selection) {
      const { notes, partial } = await current();
      return { ...notes.list(selection), partial };
    },
    async get(id, owners) {
      const { notes, partial } = await current();
      const note = notes.get(id, owners);
      if (!note && partial) throw new Failure('not_found', 'not found', { hint: PARTIAL });
      return note;
    },
    async search(terms, selection) {
      const { notes, partial } = await current();
      // Not meanwhile: loading the model blocks the thread, and a call to the table would time out behind it.
      const asked = model && (await embedSearch(model, terms.words).catch(byWordsAlone));
      const found = notes.search(terms, selection, synonyms, asked);
      return { ...found, partial: partial || found.partial === true };
    },
  };
}

export function unavailable(cause: unknown): never {
  if (cause instanceof Failure) throw cause;
  throw new Failure('unavailable', 'the notes could not be read', { hint: 'Try again in a few seconds.', cause });
}
