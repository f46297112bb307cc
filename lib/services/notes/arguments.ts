// Each turns what a model sent into a safe value, or throws a `Failure`. A `null` counts as nothing sent.
import { Failure } from '../../core/failure.ts';
import { ExactNumber, isNested } from '../../core/json.ts';
import { groupName } from '../../core/principal.ts';

const MAX_TEXT_LENGTH = 1024;

/** Models send a number for an id or a heading that looks like one. */
export function optionalText(name: string, sent: unknown): string | undefined {
  if (sent === undefined || sent === null) return undefined;
  if (isNested(sent) || typeof sent === 'boolean' || String(sent).length > MAX_TEXT_LENGTH) {
    throw new Failure('invalid_input', `${name} must be a string of at most ${MAX_TEXT_LENGTH} characters`);
  }
  return String(sent).toWellFormed().normalize('NFC').trim() || undefined;
}

/** Gives the owners to read: the one named, or else all of the caller's. */
export function ownersToRead(sent: unknown, granted: readonly string[], refusal: string): readonly string[] {
  const name = typeof sent === 'string' ? groupName(sent) : (sent ?? '');
  if (name === '') return granted;
  if (typeof name === 'string' && granted.includes(name)) return [name];
  throw new Failure('forbidden', refusal, { hint: `You may read: ${granted.join(', ')}. Leave owner out for all.` });
}

export function pageLimit(sent: unknown, maxResults: number): number {
  if ((sent ?? '') === '') return maxResults;
  const isNumeral = typeof sent === 'string' && /^\s*[-+]?\d+(?:\.\d+)?\s*$/.test(sent);
  const count = isNumeral || sent instanceof ExactNumber ? Number(sent) : sent;
  const hint = `Send a whole number from 1 to ${maxResults}, or leave limit out.`;
  if (typeof count !== 'number') throw new Failure('invalid_input', 'limit must be a number', { hint });
  if (count < 1) throw new Failure('invalid_input', 'limit must be at least 1', { hint });
  return Math.min(Math.floor(count), maxResults);
}

export function noteId(sent: unknown): string {
  const id = optionalText('note_id', sent);
  if (id) return id;
  throw new Failure('invalid_input', 'note_id is required', { hint: 'Take one from a search or a list.' });
}
