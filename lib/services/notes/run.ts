import { clip } from '../../core/clip.ts';
import { Failure } from '../../core/failure.ts';
import type { JsonObject } from '../../core/json.ts';
import { groupsRead, type Principal } from '../../core/principal.ts';
import type { PrepareCall, ToolCall, ToolResult } from '../../core/service.ts';
import { guardSearch, type QueryRule, type Terms } from '../../safety/query-guard.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';
import type { Note } from '../../stores/notes/note.ts';
import { noteId, optionalText, ownersToRead, pageLimit } from './arguments.ts';
import { readCursor, writeCursor } from './replies/cursor.ts';
import { listing } from './replies/listing.ts';
import { notePage } from './replies/note-page.ts';
import { perNote, type ReplyPage } from './replies/page.ts';
import { splitLink } from './sources/link.ts';
import type { NotesSource } from './sources/source.ts';

const MAX_TITLE_LENGTH = 200;
const MAX_URL_LENGTH = 500;

/**
 * A note's known fields and no others, redacted. This comes before any cut, so that no passage or page boundary can
 * show part of a secret.
 */
export function noteRedactor(redact: Redactor): (note: Note) => Note {
  return perNote(({ id, owner, title, body, url, updated, status }) => ({
    id: redact(id),
    owner,
    title: clip(redact(title), MAX_TITLE_LENGTH),
    body: redact(body),
    // A link that is cut short leads nowhere.
    ...(url && url.length <= MAX_URL_LENGTH && { url: redact(url) }),
    ...(updated && { updated: clip(redact(updated), 40) }),
    ...(status && { status }),
  }));
}

export const TOO_SLOW = 'the notes took too long to read';

interface Options {
  /** Whose notes a principal may read. */
  grantedTo(principal: Principal): string[];
  sourceFor(call: ToolCall): NotesSource;
  queryRule: QueryRule;
  maxResults: number;
  contact: string;
  redact: Redactor;
}

/** The notes stand in both copies, because some assistants show a model only one. */
function pageResult(page: ReplyPage, nextCursor: string | undefined): ToolResult {
  const { shown, total, summary, quality, partial } = page;
  const more = nextCursor ? ` For more, repeat this call with cursor "${nextCursor}".` : '';
  const notes = Array.isArray(shown) ? { notes: shown } : { note: shown };
  const hint = notes.notes?.length === 0 ? summary : page.hint;
  return {
    texts: [JSON.stringify(shown), summary + more],
    structured: {
      ...notes,
      ...(total !== undefined && { total }),
      ...quality,
      ...(partial && { partial }),
      ...(hint && { hint }),
      ...(nextCursor && { next_cursor: nextCursor }),
    },
    details: { noteIds: [shown].flat().map((note) => note.id) },
  };
}

/** What a search adds to its audit record. The gateway redacts it. */
function searchDetails({ shown, total, quality }: ReplyPage, { query, pasted, owner }: JsonObject): JsonObject {
  if (!quality) return {};
  const { weak, missing } = quality;
  // Pasted text can make the record's `arguments` too long to be kept whole.
  return { hits: total ?? [shown].flat().length, weak, missing, ...(Boolean(pasted) && { query, pasted, owner }) };
}

/** A call whose arguments have been guarded. */
interface Guarded {
  /** What a cursor must be a part of. */
  asked: JsonObject;
  read(source: NotesSource, offset: number): Promise<ReplyPage>;
}

/** The code of each tool, by its name. It guards the arguments, then checks the owners of what was found, redacts it and pages it. */
export function notesTools(options: Options): [name: string, code: PrepareCall][] {
  const { grantedTo, sourceFor, queryRule, maxResults, contact, redact } = options;
  const redacted = noteRedactor(redact);

  /** A source is asked for these owners' notes alone, and is not trusted to have listened. */
  const readable = (note: Note | undefined, owners: readonly string[]): Note | undefined =>
    note && owners.includes(note.owner) ? redacted(note) : undefined;

  /** A search or, with no terms, a list. */
  function many(sent: JsonObject, granted: string[], terms?: Terms): Guarded {
    const owners = ownersToRead(sent.owner, granted, terms ? 'owner is not on the allowlist' : 'owner is not allowed');
    const limit = pageLimit(sent.limit, maxResults);
    return {
      asked: { terms, owners },
      async read(source, offset) {
        const selection = { owners, offset, limit };
        const found = await (terms ? source.search(terms, selection) : source.list(selection));
        const notes = found.notes.map((note) => readable(note, owners));
        return listing({ ...found, notes }, { offset, limit, terms, limitWasSent: Boolean(sent.limit) });
      },
    };
  }

  function one(sent: JsonObject, granted: string[]): Guarded {
    const [id, section] = [noteId(sent.note_id), optionalText('section', sent.section)];
    return {
      asked: { id, section },
      async read(source, offset) {
        const note = await source.get(id, granted);
        return notePage(readable(note, granted), section, offset, note?.id === id ? undefined : splitLink(id).anchor);
      },
    };
  }

  async function run(call: ToolCall, { asked, read }: Guarded, cursor: string | undefined): Promise<ToolResult> {
    const request = [call.caller.principal.id, call.tool, asked];
    const { offset, confirm } = readCursor(request, cursor);
    const page = await read(sourceFor(call), offset);
    confirm(page.version);
    const next = page.next === undefined ? undefined : writeCursor(request, page.next, page.version);
    const result = pageResult(page, next);
    return { ...result, details: { ...result.details, ...searchDetails(page, call.arguments) } };
  }

  function tool(guard: (sent: JsonObject, granted: string[]) => Guarded): PrepareCall {
    return async (call) => {
      const { principal } = call.caller;
      const granted = grantedTo(principal);
      if (granted.length === 0) {
        const remedy = `Ask ${contact} to grant ${principal.id} access to a team's notes, then sign in again.`;
        throw new Failure('forbidden', 'no notes are granted to you', { hint: `${remedy} ${groupsRead(principal)}` });
      }
      const guarded = guard(call.arguments, granted);
      const cursor = optionalText('cursor', call.arguments.cursor);
      return { run: () => run(call, guarded, cursor) };
    };
  }

  return [
    ['list_notes_tool', tool(many)],
    ['get_note_tool', tool(one)],
    ['search_notes_tool', tool((sent, granted) => many(sent, granted, guardSearch(sent, queryRule, redact)))],
  ];
}
