import { diffWordsWithSpace, structuredPatch } from 'diff';
import { clip } from '../../../lib/core/clip.ts';
import { countDifferences } from '../../../lib/stores/notes/entries.ts';
import { compareImports } from '../../../lib/stores/notes/history.ts';
import type { Note } from '../../../lib/stores/notes/note.ts';
import { rollBack, storeOf } from '../../import/publishing/undo.ts';
import type { Target } from '../../project/target.ts';
import { type ImportPair, liveImport } from './sources.ts';

const MAX_NOTES_OF_A_KIND = 100;
const MAX_LINES = 200;
const MAX_CHANGED_LENGTH = 1000;
/** How much is kept of what is the same, on each side of a change. */
const AROUND = 120;

type Kind = 'added' | 'changed' | 'removed';

export interface DifferencesView {
  from: number;
  counts: Record<Kind, number>;
  /** The first of each kind. A changed note has the lines of a unified diff. */
  notes: { kind: Kind; id: string; title: string; lines?: DiffLine[] | undefined }[];
  /** The ids of the notes that a rollback leaves as they are, since they are restricted or have another owner. */
  withheld: string[];
}

function comparableText({ id: _id, path: _path, body, ...fields }: Note): string {
  const lines = Object.entries(fields).map(([name, value]) => `${name}: ${value}`);
  return `${lines.sort().join('\n')}\n\n${body}\n`;
}

/** One line of a unified diff. Where it replaces another, the words that differ are marked. */
export interface DiffLine {
  sign: string;
  parts: { text: string; isMarked?: boolean }[];
}

function wordsOf(line: string, other: string | undefined): DiffLine['parts'] {
  const changes = other === undefined ? undefined : diffWordsWithSpace(other, line, { maxEditLength: MAX_LINES });
  const own = changes?.filter(({ removed }) => !removed);
  if (!own) return [{ text: clip(line, MAX_CHANGED_LENGTH) }];
  return own.map(({ value, added }) => {
    if (added) return { text: clip(value, MAX_CHANGED_LENGTH), isMarked: true };
    return { text: value.length > 3 * AROUND ? `${value.slice(0, AROUND)} … ${value.slice(-AROUND)}` : value };
  });
}

/** In a run of lines that go and then come, the first that comes replaces the first that goes, and so on. */
export function markedLines(lines: string[]): DiffLine[] {
  const signs = lines.map((line) => line.charAt(0)).join('');
  const twins = new Map<number, number>();
  for (const { index, 1: gone = '', 2: come = '' } of signs.matchAll(/(-+)(\+*)/g)) {
    for (let at = index; at < index + Math.min(gone.length, come.length); at++)
      twins.set(at, at + gone.length).set(at + gone.length, at);
  }
  return lines.map((line, at) => ({
    sign: line.charAt(0),
    parts: wordsOf(line.slice(1), lines[twins.get(at) ?? -1]?.slice(1)),
  }));
}

function linesBetween(before: Note, after: Note): DiffLine[] {
  const patch = structuredPatch('', '', comparableText(before), comparableText(after), '', '', {
    context: 1,
    maxEditLength: MAX_LINES,
  });
  const lines = patch?.hunks.flatMap((hunk, at) => (at === 0 ? hunk.lines : [' …', ...hunk.lines]));
  return markedLines(lines ?? [` More than ${MAX_LINES} lines differ.`]);
}

/** With no `from`, it is the preview of a rollback. */
export async function differencesView(target: Target, imports: ImportPair): Promise<DifferencesView> {
  const { source, to } = imports;
  const from = imports.from ?? (await liveImport(target.tables.notes, source));
  const only = imports.from === undefined ? await rollBack(target, { source, to, dryRun: true }) : undefined;
  const compared = await compareImports(storeOf(target), { source, from, to, only });
  const [before, after] = [compared.before, compared.after].map((all) => new Map(all.map((note) => [note.id, note])));
  const notes = (['removed', 'changed', 'added'] as const).flatMap((kind) =>
    compared[kind].slice(0, MAX_NOTES_OF_A_KIND).map((id) => {
      const [old, fresh] = [before?.get(id), after?.get(id)];
      return { kind, id, title: (fresh ?? old)?.title ?? id, lines: old && fresh && linesBetween(old, fresh) };
    }),
  );
  return { from, counts: countDifferences(compared), notes, withheld: only?.withheld ?? [] };
}
