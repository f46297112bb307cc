import { Client, isFullPage, isHTTPResponseError, type QueryDataSourceResponse } from '@notionhq/client';
import { Failure } from '../../../../lib/core/failure.ts';
import type { NotionOptions } from '../../../../lib/services/notes/declaration.ts';
import { allResults, patientRequester, tokenFromEnvironment, wikiFault } from '../requests.ts';

/** The first that serves a page as Markdown. */
const API_VERSION = '2026-03-11';
/** The requester has its own limits, and may wait for minutes. */
const NO_TIME_LIMIT = 2 ** 31 - 1;

type Row = QueryDataSourceResponse['results'][number];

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

/** A listing's results, and whether Notion stopped at its cap of 10,000. The client's own pager does not tell. */
export async function listing<Result>(
  getPart: (paging: { start_cursor?: string; page_size: number }) => Promise<Part<Result>>,
): Promise<{ results: Result[]; isCapped: boolean }> {
  let isCapped = false;
  const results = await allResults('Notion', async (cursor) => {
    const { results, has_more, next_cursor, request_status } = await getPart({ start_cursor: cursor, page_size: 100 });
    if (has_more !== false && !next_cursor) throw wikiFault("Notion's listing broke off");
    isCapped ||= request_status?.type === 'incomplete';
    return { results, next: next_cursor ?? undefined };
  });
  return { results, isCapped };
}

/** Every row of a data source. The cap is on each query, so the next begins when the last row of one was created. */
export async function allRows(client: Client, data_source_id: string): Promise<Row[]> {
  const sorts = [{ timestamp: 'created_time', direction: 'ascending' } as const];
  let rows: Row[] = [];
  for (let since = ''; ; ) {
    const filter = since ? ({ timestamp: 'created_time', created_time: { on_or_after: since } } as const) : undefined;
    const query = { data_source_id, sorts, filter };
    const { results, isCapped } = await listing((paging) => client.dataSources.query({ ...query, ...paging }));
    rows = rows.concat(results);
    if (!isCapped) return rows;
    const last = results.findLast(isFullPage)?.created_time ?? '';
    if (last <= since)
      throw wikiFault(`Notion's listing of ${data_source_id} broke off`, 'Put its database in `exclude`.');
    since = last;
  }
}
