import { Failure } from '../../core/failure.ts';
import type { Size } from './format.ts';
import type { Note } from './note.ts';

/** Of all sources together, as each instance of the MCP Lambda holds them all. `npm run bench:notes` measures that. */
export const MAX_NOTES = 5000;
export const MAX_SET_MB = 20;
/** Their histories share the head, which is one item. */
export const MAX_SOURCES = 100;

export function measureNotes(notes: readonly Note[]): Size {
  const texts = notes.flatMap(({ id, title, url = '', body, description = '', tags = [], aliases = [] }) => [
    ...[id, title, url, body, description],
    ...tags,
    ...aliases,
  ]);
  return { notes: notes.length, bytes: texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0) };
}

/** Refuses a source of this size, if it does not fit beside the others. */
export function checkSize(size: Size, others: readonly Size[] = []): void {
  if (others.length >= MAX_SOURCES) {
    throw new Failure('too_large', `a stack holds at most ${MAX_SOURCES} sources, so nothing was published`);
  }
  const held = (unit: keyof Size) => others.reduce((sum, other) => sum + other[unit], 0);
  const tooMany = size.notes + held('notes') > MAX_NOTES;
  if (!tooMany && size.bytes + held('bytes') <= MAX_SET_MB * 2 ** 20) return;

  const limit = tooMany ? `${MAX_NOTES} notes` : `${MAX_SET_MB} MB of text`;
  const taken = tooMany ? held('notes') : `${(held('bytes') / 2 ** 20).toFixed(1)} MB`;
  const share = held('notes') > 0 ? `The other sources hold ${taken} of them. ` : '';
  throw new Failure('too_large', `the built-in source holds at most ${limit}, so nothing was published`, {
    hint: `${share}Import fewer, or serve them from your own search API: see docs/wikis.md.`,
  });
}
