import * as z from 'zod';
import { madePreview } from '../approval.ts';
import { DEFAULT_SERVICE, endpointPath } from '../service.ts';

// What the two Lambdas tell each other besides MCP. None of it reaches a client, and a client's own copy is ignored.

/** SigV4 occupies `Authorization`, so the caller's token rides here. */
export const TOKEN_HEADER = 'x-notes-token';
/** The call came in at `/mcp`, so the token must be for that endpoint, and not for the service's own. */
export const SHARED_HEADER = 'x-notes-shared';
export const REQUEST_ID_HEADER = 'x-notes-request-id';
/** The digest of the called tool's pin. The MCP Lambda runs no tool whose definition has another. */
export const PIN_HEADER = 'x-notes-pin';

export function privatePath(service: string): string {
  return service === DEFAULT_SERVICE ? '/mcp' : endpointPath(service);
}

/** After a private path, it asks only what a call would do. A Lambda that did not know a header would run the call. */
export const PREVIEW_PATH = '/preview';

/** The key in a tool result's `_meta` that holds its `Report`. */
export const REPORT_KEY = 'notes-mcp/report';

export const reportSchema = z.object({
  outcome: z.enum(['ok', 'refused', 'error', 'unknown']),
  reason: z.string().nullable(),
  details: z.record(z.string(), z.unknown()).optional(),
  /** The tool's own code refused the arguments, and did nothing. */
  notBegun: z.boolean().optional(),
  /** The call failed, and is known to have changed nothing at the API. */
  notDone: z.boolean().optional(),
  /** What the tool ran on, where its own code made something else of the arguments. */
  input: z.unknown().optional(),
  /** Where the person can mend what stopped the call. */
  url: z.string().optional(),
  preview: madePreview.optional(),
});

/** How a tool call ended, for the audit record. */
export type Report = z.infer<typeof reportSchema>;
