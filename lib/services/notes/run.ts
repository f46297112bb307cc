import { clip } from '../../core/clip.ts';
import { Failure } from '../../core/failure.ts';
import type { JsonObject } from '../../core/json.ts';
import { groupsRead, type Principal } from '../../core/principal.ts';
import type { PrepareCall, ToolCall, ToolResult } from '../../core/service.ts';
import type { QueryRule } from '../../safety/query-guard.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';
import type { Note } from '../../stores/notes/note.ts';
import { listing } from './replies/listing.ts';
import { notePage } from './replies/note-page.ts';
import { perNote, type ReplyPage } from './replies/page.ts';
import { readCursor, writeCursor } from './tools/cursor.ts';
import type { KnownArguments, NotesTool, Sources } from './tools/tool.ts';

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
  sourcesFor(call: ToolCall): Sources;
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

/** Gives the code of a notes tool: it guards the arguments, then checks the owners of what was found, redacts it and pages it. */
export function notesTools(options: Options): (tool: NotesTool) => PrepareCall {
  const { grantedTo, sourcesFor, queryRule, maxResults, contact, redact } = options;
  const redacted = noteRedactor(redact);

  async function run(tool: NotesTool, call: ToolCall, guarded: KnownArguments, owners: string[]): Promise<ToolResult> {
    const { cursor, limit = maxResults, ...asked } = guarded;
    const request = [call.caller.principal.id, call.tool, asked];
    const { offset, confirm } = readCursor(request, cursor);

    const output = await tool.run(guarded, { ...sourcesFor(call), owners, offset });

    // A source is asked for these owners' notes alone, and is not trusted to have listened.
    const readable = (note: Note | undefined): Note | undefined =>
      note && (asked.owner ?? owners).includes(note.owner) ? redacted(note) : undefined;
    const page =
      'note' in output
        ? notePage(readable(output.note), asked.section, offset, output.anchor)
        : listing(
            { ...output, notes: output.notes.map(readable) },
            { offset, limit, terms: asked.query, limitWasSent: Boolean(call.arguments.limit) },
          );
    confirm(page.version);
    const result = pageResult(
      page,
      page.next === undefined ? undefined : writeCursor(request, page.next, page.version),
    );
    return { ...result, details: { ...result.details, ...searchDetails(page, call.arguments) } };
  }

  return (tool) => async (call) => {
    const { principal } = call.caller;
    const owners = grantedTo(principal);
    if (owners.length === 0) {
      const remedy = `Ask ${contact} to grant ${principal.id} access to a team's notes, then sign in again.`;
      throw new Failure('forbidden', 'no notes are granted to you', { hint: `${remedy} ${groupsRead(principal)}` });
    }
    const guarded = tool.guard(call.arguments, { queryRule, redact, maxResults, owners });
    return { run: () => run(tool, call, guarded, owners) };
  };
}
