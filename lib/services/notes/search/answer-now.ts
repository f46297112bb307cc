import { guardSearch, type Terms } from '../../../safety/query-guard.ts';
import type { Note } from '../../../stores/notes/note.ts';
import type { NotesSource } from '../sources/source.ts';

/**
 * The first note that a search from the audit trail finds now, unless it is a weak match.
 *
 * @param owners whose notes it is asked of
 */
export async function answerNow(
  past: { query?: unknown; pasted?: unknown },
  source: Pick<NotesSource, 'search'>,
  owners: readonly string[],
): Promise<Note | undefined> {
  const terms = recordedTerms(past);
  if (!terms) return undefined;
  const { notes, match } = await source.search(terms, { owners, offset: 0, limit: 1 });
  return match?.weak ? undefined : notes[0];
}

/** A record is redacted already, and a marker in its query would be refused as one; so it is all read as pasted. */
function recordedTerms({ query, pasted }: { query?: unknown; pasted?: unknown }): Terms | undefined {
  const text = [query, pasted].filter((part) => typeof part === 'string').join('\n');
  try {
    return guardSearch({ pasted: text }, 'words', (same) => same);
  } catch {
    return undefined;
  }
}
