// How the team's API is asked, and how its replies become notes. docs/notes-api.yaml is its contract.
import * as z from 'zod';
import { groupName } from '../../../core/principal.ts';
import type { Terms } from '../../../safety/query-guard.ts';
import type { Note } from '../../../stores/notes/note.ts';
import type { Api } from '../../api-client.ts';
import type { ApiRequest } from '../../api-request.ts';
import type { Found, NotesSource, Selection } from './source.ts';

function listRequest({ owners, offset, limit }: Selection): ApiRequest {
  return { path: ['notes'], query: { owner: owners, offset, limit } };
}

function getRequest(id: string): ApiRequest {
  return { path: ['notes', id] };
}

function searchRequest(terms: Terms, { owners, offset, limit }: Selection): ApiRequest {
  return { path: ['search'], query: { q: terms.join(' '), owner: owners, offset, limit } };
}

const optionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? undefined);

const noteReply: z.ZodType<Note> = z.object({
  id: z.union([z.string().min(1).max(512), z.int().transform(String)]),
  owner: z.string().transform(groupName),
  title: z.string(),
  body: z.string(),
  // An assistant shows it as a link.
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .catch(undefined),
  updated: optionalText,
});

/** One bad row costs only itself. A page with no good row means that the API is not the one that we expect. */
const pageReply: z.ZodType<Found> = z.object({
  notes: z.array(noteReply.optional().catch(undefined)).refine((rows) => rows.length === 0 || rows.some(Boolean)),
  total: z.int().min(0),
});

/** The team's own API, called as one caller. */
export function httpSource(api: Api): NotesSource {
  return {
    list: (selection) => api.get(listRequest(selection), pageReply),
    get: (id) => api.find(getRequest(id), noteReply),
    search: (terms, selection) => api.get(searchRequest(terms, selection), pageReply),
  };
}
