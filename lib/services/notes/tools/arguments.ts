import { Failure } from '../../../core/failure.ts';
import { ExactNumber, isNested } from '../../../core/json.ts';
import { guardQuery, MAX_QUERY_LENGTH, type Terms } from '../../../safety/query-guard.ts';
import { ownerName } from '../owner-name.ts';
import type { Argument } from './tool.ts';

const MAX_TEXT_LENGTH = 1024;

/** Models send a number for an id or a heading that looks like one. */
function optionalText(name: string, sent: unknown): string | undefined {
  if (sent === undefined) return undefined;
  if (isNested(sent) || typeof sent === 'boolean' || String(sent).length > MAX_TEXT_LENGTH) {
    throw new Failure('invalid_input', `${name} must be a string of at most ${MAX_TEXT_LENGTH} characters`);
  }
  return String(sent).toWellFormed().normalize('NFC').trim() || undefined;
}

export const query: Argument<Terms> = {
  schema: {
    type: 'string',
    description: "Plain words, a question or an alert's name. No operators or wildcards.",
    maxLength: MAX_QUERY_LENGTH,
  },
  required: true,
  guard: (sent, rules) => guardQuery(sent, rules.queryRule),
};

/** Gives the owners to read: the one named, or else all of the caller's. */
export function owner(refusal = 'owner is not on the allowlist'): Argument<readonly string[]> {
  return {
    schema: { type: 'string', description: 'Only notes that this team owns.' },
    guard(sent, { owners }) {
      const name = typeof sent === 'string' ? ownerName(sent) : sent;
      if (name === undefined || name === '') return owners;
      if (typeof name === 'string' && owners.includes(name)) return [name];
      throw new Failure('forbidden', refusal, { hint: `You may read: ${owners.join(', ')}. Leave owner out for all.` });
    },
  };
}

export const limit: Argument<number> = {
  schema: { type: 'integer', description: 'How many notes at most.', minimum: 1 },
  guard(sent, { maxResults }) {
    if (sent === undefined || sent === '') return maxResults;
    const isNumeral = typeof sent === 'string' && /^\s*[-+]?\d+(?:\.\d+)?\s*$/.test(sent);
    const count = isNumeral || sent instanceof ExactNumber ? Number(sent) : sent;
    const hint = `Send a whole number from 1 to ${maxResults}, or leave limit out.`;
    if (typeof count !== 'number') throw new Failure('invalid_input', 'limit must be a number', { hint });
    if (count < 1) throw new Failure('invalid_input', 'limit must be at least 1', { hint });
    return Math.min(Math.floor(count), maxResults);
  },
};

export const cursor: Argument<string | undefined> = {
  schema: { type: 'string', description: "The previous reply's next_cursor, for the next page." },
  guard: (sent) => optionalText('cursor', sent),
};

export const section: Argument<string | undefined> = {
  schema: { type: 'string', description: 'A heading of the note, to read that part alone.' },
  guard: (sent) => optionalText('section', sent),
};

export const noteId: Argument<string> = {
  schema: { type: 'string', description: 'The id of a note, as a search or list gave it.' },
  required: true,
  guard(sent) {
    const id = optionalText('note_id', sent);
    if (id) return id;
    throw new Failure('invalid_input', 'note_id is required', { hint: 'Take one from a search or a list.' });
  },
};
