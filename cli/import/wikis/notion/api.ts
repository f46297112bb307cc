import { Client, isHTTPResponseError } from '@notionhq/client';
import { Failure } from '../../../../lib/core/failure.ts';
import type { NotionOptions } from '../../../../lib/services/notes/declaration.ts';
import { allResults, patientRequester, tokenFromEnvironment, wikiFault } from '../requests.ts';

/** The first that serves a page as Markdown. */
const API_VERSION = '2026-03-11';
/** The requester has its own limits, and may wait for minutes. */
const NO_TIME_LIMIT = 2 ** 31 - 1;

interface Part<Result> {
  results: Result[];
  has_more: boolean;
  next_cursor: string | null;
  request_status?: { type: string };
}

/** Notion's own client, which sends through the requester that every wiki uses. */
export function notionClient({ site, token }: NotionOptions): Client {
  const request = patientRequester('Notion', token);
  return new Client({
    auth: tokenFromEnvironment(token),
    ...(site && { baseUrl: site.replace(/(?:\/v1)?\/?$/, '') }),
    notionVersion: API_VERSION,
    timeoutMs: NO_TIME_LIMIT,
    retry: false,
    logger() {},
    async fetch(url, { method, headers, body } = {}) {
      const { status, text } = await request(new URL(url), { method, headers, body: body as string | undefined });
      return { status, ok: status === 200, headers: {}, text: async () => text };
    },
  });
}

export function notionFault(error: unknown): never {
  if (error instanceof Failure) throw error;
  if (!isHTTPResponseError(error)) throw wikiFault(`Notion's answer could not be read (${(error as Error).name})`);
  const hint = 'Check that the integration may read content, and is connected to the pages.';
  throw wikiFault(`Notion answered HTTP ${error.status} (${error.message})`, hint);
}

/** For a `catch`. Notion answers 404 alike for what is deleted and for what is not shared. */
export function unlessHidden(error: unknown): undefined {
  if (isHTTPResponseError(error) && error.code === 'object_not_found') return undefined;
  throw error;
}

/** Notion answers 400 when it is asked for a database as a page, or for a linked view as a database. */
export function unlessOtherKind(error: unknown): undefined {
  if (isHTTPResponseError(error) && error.code === 'validation_error') return undefined;
  throw error;
}

/** The client's own pager takes a listing that was cut short for a whole one. */
export function wholeListing<Result>(
  getPart: (paging: { start_cursor?: string; page_size: number }) => Promise<Part<Result>>,
): Promise<Result[]> {
  return allResults('Notion', async (cursor) => {
    const { results, has_more, next_cursor, request_status } = await getPart({ start_cursor: cursor, page_size: 100 });
    if ((has_more !== false && !next_cursor) || request_status?.type === 'incomplete') {
      throw wikiFault("Notion's listing broke off", 'If it lasts, connect the integration to fewer pages.');
    }
    return { results, next: next_cursor ?? undefined };
  });
}
