import type { Note } from '../../lib/stores/notes/note.ts';

function clauseMatches(note: Note, clause: string): boolean {
  if (clause.startsWith('-')) return !clauseMatches(note, clause.slice(1));
  const [, field, pattern = clause] = /^(id|owner|title|body):(.*)$/.exec(clause) ?? [];
  const text = field ? note[field as 'id' | 'owner' | 'title' | 'body'] : `${note.title} ${note.body}`;
  const words = text.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  const wanted = pattern.toLowerCase();
  return words.some((word) => (wanted.endsWith('*') ? word.startsWith(wanted.slice(0, -1)) : word === wanted));
}

/**
 * A query language of the usual dangerous kind. Words must all match; `OR` joins alternatives; `NOT x` and `-x`
 * exclude; `field:x` picks a field; `*` is a wildcard; and an empty query matches everything.
 */
export function matches(note: Note, query: string): boolean {
  return query
    .replace(/\bNOT +/gi, '-')
    .split(/(?:^| )OR(?= |$)/i)
    .some((alternative) => (alternative.match(/\S+/g) ?? []).every((clause) => clauseMatches(note, clause)));
}
