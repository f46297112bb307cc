import { setTimeout as sleep } from 'node:timers/promises';
import type { Secret } from '../../../lib/core/api.ts';
import { Failure } from '../../../lib/core/failure.ts';
import { PAUSES } from '../../../lib/core/timeouts.ts';
import { type Outgoing, SendError, send } from '../../../lib/platform/http/send.ts';
import { warn } from '../../terminal/output.ts';

const LIMITS = { timeoutMs: 60_000, maxBytes: 32 * 2 ** 20 };
/** Notion allows three requests a second. */
const AT_ONCE = 3;
const MAX_WAIT_SECONDS = 300;
const TRIES_WHEN_LIMITED = 10;
const TRIES_WHEN_FAILING = 3;
const CAUSES = {
  unreachable: 'could not be reached, or broke off',
  timeout: 'did not answer in 60 s',
  too_large: 'sent over 32 MB',
};

export type Requester = (url: URL, request: Pick<Outgoing, 'method' | 'headers' | 'body'>) => Promise<WikiReply>;
export interface WikiReply {
  status: number;
  text: string;
}

/** No fault of a wiki's may pass for pages that were deleted. */
export function wikiFault(cause: string, hint = 'Try again later.'): Failure {
  return new Failure('unavailable', `${cause}, so nothing was published`, { hint });
}

export function tokenFromEnvironment({ secret }: Secret): string {
  const token = process.env[secret]?.trim();
  if (!token) throw wikiFault(`the environment variable ${secret} is not set`, "Set it to the wiki's token.");
  if (/[^!-~]/.test(token)) throw wikiFault(`${secret} holds a space or a line break`, 'Set it to the token alone.');
  return token;
}

/**
 * Sends requests that only read, and repeats them. While one is told to wait, the others wait too.
 * @param otherCause why else the wiki may refuse a token
 */
export function patientRequester(wiki: string, token: Secret, otherCause = ''): Requester {
  let resumeAt = 0;
  return async (url, request) => {
    for (let tries = 1; ; tries++) {
      while (resumeAt > Date.now()) await sleep(resumeAt - Date.now());
      const reply = await send(url, { ...request, ...LIMITS }).catch((error: unknown) => {
        if (!(error instanceof SendError)) throw error;
        if (error.reason === 'unreachable' && tries < TRIES_WHEN_FAILING) return undefined;
        const code = (error.cause as NodeJS.ErrnoException | undefined)?.code;
        throw wikiFault(`${wiki} at ${url.host} ${CAUSES[error.reason]}${code ? ` (${code})` : ''}`);
      });
      const status = reply?.status ?? 503;
      const answered = `${wiki} answered HTTP ${status} for ${url.pathname}`;
      if (status === 401) {
        const hint = `Check ${token.secret}, which may have expired. ${otherCause}`.trim();
        throw wikiFault(`${wiki} refused the token (HTTP 401) for ${url.pathname}`, hint);
      }
      if (status >= 300 && status < 400) throw wikiFault(`${answered}, a redirect`, "Check the source's `site`.");
      if (reply && status !== 429 && status < 500) return { status, text: reply.body.toString() };

      const isLimited = status === 429 || status === 529;
      if (tries >= (isLimited ? TRIES_WHEN_LIMITED : TRIES_WHEN_FAILING))
        throw wikiFault(`${answered}, ${tries} times`);
      const waitMs = askedWait(reply?.headers['retry-after']) ?? PAUSES.wiki * 2 ** (tries - 1);
      const seconds = Math.ceil(waitMs / 1000);
      if (seconds > MAX_WAIT_SECONDS) throw wikiFault(`${answered}, and asks for a wait of ${seconds} s`);
      if (isLimited && seconds > 0 && resumeAt <= Date.now()) warn(`  ${wiki} limits requests: waiting ${seconds} s`);
      resumeAt = Math.max(resumeAt, Date.now() + waitMs);
    }
  };
}

/** RFC 9110, 10.2.3: seconds, or a date. */
function askedWait(header = ''): number | undefined {
  const waitMs = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(waitMs) ? undefined : waitMs;
}

/** Runs `work` on a few items at a time, and on any that it adds to `items`. After a failure it starts no more. */
export async function inTurns<Item>(items: readonly Item[], work: (item: Item) => Promise<void>): Promise<void> {
  let next = 0;
  const failures: unknown[] = [];
  async function takeTurns(): Promise<void> {
    while (next < items.length && failures.length === 0) {
      await work(items[next++] as Item).catch((error: unknown) => failures.push(error));
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, takeTurns));
  if (failures.length > 0) throw failures[0];
}

/** Follows a listing's cursors to its end. */
export async function allResults<Result>(
  wiki: string,
  getPart: (cursor: string | undefined) => Promise<{ results: Result[]; next: string | undefined }>,
): Promise<Result[]> {
  const all: Result[] = [];
  const cursors = new Set<string | undefined>();
  for (let cursor: string | undefined; !cursors.has(cursor); ) {
    cursors.add(cursor);
    const { results, next } = await getPart(cursor);
    all.push(...results);
    if (!next) return all;
    if (cursors.size % 10 === 0) warn(`  listed ${all.length}`);
    cursor = next;
  }
  throw wikiFault(`${wiki}'s listing runs in a circle`);
}

/** Asks for a thing once, however many pages need it. */
export function once<Value>(asked: Map<string, Promise<Value>>, id: string, ask: () => Promise<Value>): Promise<Value> {
  const value = asked.get(id) ?? ask();
  asked.set(id, value);
  return value;
}
