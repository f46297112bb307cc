import { guardSearch, MAX_PASTED_LENGTH, type Terms } from '../../../safety/query-guard.ts';
import { cursor, limit, owner, query } from './arguments.ts';
import { type Argument, defineTool } from './tool.ts';

/** Either will do, so this guards both, and gives the terms of both. */
const queryOrPasted: Argument<Terms> = {
  schema: query.schema,
  guard: (_, { queryRule, redact }, all) => guardSearch(all, queryRule, redact),
};

const pasted: Argument<undefined> = {
  schema: {
    type: 'string',
    description: 'An alert, an error, log lines or a whole question, as it is. Any characters.',
    maxLength: MAX_PASTED_LENGTH,
  },
  guard: () => undefined,
};

export const searchNotes = defineTool({
  name: 'search_notes_tool',
  title: 'Search notes',
  description:
    "Search the on-call team's notes and runbooks: alerts, symptoms, who holds the pager. Send a few plain words as query, an alert or log lines as pasted, or both. Best match first, each with its passage and section. weak marks a poor match; missing lists words that no note holds.",
  // Claude Code may otherwise hold the definition back until a model asks for it.
  _meta: { 'anthropic/alwaysLoad': true },
  arguments: { query: queryOrPasted, pasted, owner: owner(), limit, cursor },
  run: ({ query, owner, limit }, { notes, offset }) => notes.search(query, { owners: owner, offset, limit }),
});
