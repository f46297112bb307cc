import { Failure } from '../../core/failure.ts';
import type { Size, StoredImport } from './format.ts';
import type { Note } from './note.ts';

/** Of all sources together, as each instance of the MCP Lambda holds them all. `npm run bench:notes` measures that. */
export const MAX_NOTES = 5000;
export const MAX_SET_MB = 20;
/** Their histories share the head, which is one item. */
export const MAX_SOURCES = 100;
/** A line on or above every peak that `npm run bench:notes` measures, with the default model and without one. */
const MEGABYTES = { base: 135, model: 100, forEachOfText: 26 };

/** How much an engine holds, of all sources together. */
export interface Limit {
  engine: string;
  notes: number;
  megabytes: number;
  remedy: string;
}

export const BUILT_IN_LIMIT: Limit = {
  engine: 'the built-in engine',
  notes: MAX_NOTES,
  megabytes: MAX_SET_MB,
  remedy: 'Import fewer, or keep them in OpenSearch with `engine: opensearch(…)`: see docs/opensearch.md.',
};

/** An import holds its source's text in memory, to point the links between its notes. */
export const CLUSTER_LIMIT: Limit = {
  engine: 'the OpenSearch engine',
  notes: 100_000,
  megabytes: 300,
  remedy: 'Import fewer, or serve them from your own search API: see docs/wikis.md.',
};

export function measureNotes(notes: readonly Note[]): Size {
  const texts = notes.flatMap(({ id, title, url = '', body, description = '', tags = [], aliases = [] }) => [
    ...[id, title, url, body, description],
    ...tags,
    ...aliases,
  ]);
  return { notes: notes.length, bytes: texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0) };
}

export function fits({ notes, bytes }: Size, limit = BUILT_IN_LIMIT): boolean {
  return notes <= limit.notes && bytes <= limit.megabytes * 2 ** 20;
}

/** Refuses a source of this size, if it does not fit beside the others. */
export function checkSize(size: Size, others: readonly Size[] = [], limit = BUILT_IN_LIMIT): void {
  if (others.length >= MAX_SOURCES) {
    throw new Failure('too_large', `a stack holds at most ${MAX_SOURCES} sources, so nothing was published`);
  }
  const held = (unit: keyof Size) => others.reduce((sum, other) => sum + other[unit], 0);
  if (fits({ notes: size.notes + held('notes'), bytes: size.bytes + held('bytes') }, limit)) return;

  const tooMany = size.notes + held('notes') > limit.notes;
  const most = tooMany ? `${limit.notes} notes` : `${limit.megabytes} MB of text`;
  const taken = tooMany ? held('notes') : `${(held('bytes') / 2 ** 20).toFixed(1)} MB`;
  const share = held('notes') > 0 ? `The other sources hold ${taken} of them. ` : '';
  throw new Failure('too_large', `${limit.engine} holds at most ${most}, so nothing was published`, {
    hint: share + limit.remedy,
  });
}

type Held = Pick<StoredImport, 'size' | 'model' | 'cluster'>;

function memoryFor(sets: readonly Held[]): { textMb: number; neededMb: number } {
  const textMb = sets.reduce((sum, { size, cluster }) => sum + (cluster ? 0 : (size?.bytes ?? 0)), 0) / 2 ** 20;
  const modelMb = sets.some(({ model }) => model) ? MEGABYTES.model : 0;
  return { textMb, neededMb: MEGABYTES.base + modelMb + MEGABYTES.forEachOfText * textMb };
}

/** Refuses a set that the MCP Lambda may not hold beside the others, unless it takes less than the one it replaces. */
export function checkMemory(next: Held, replaced: Held | undefined, others: readonly Held[], memoryMb: number): void {
  const { textMb, neededMb } = memoryFor([next, ...others]);
  if (neededMb <= memoryMb || (replaced && neededMb < memoryFor([replaced, ...others]).neededMb)) return;
  const need = `${textMb.toFixed(1)} MB of notes can take ${Math.ceil(neededMb)} MB of memory`;
  throw new Failure('too_large', `${need}, and this stage's MCP Lambda has ${memoryMb} MB, so nothing was published`, {
    hint: `Raise functions.mcp.memorySize in serverless.yml to ${Math.ceil(neededMb / 256) * 256}, deploy, and try again.`,
  });
}
