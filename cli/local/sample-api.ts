import { posix } from 'node:path';
import { createRemoteJWKSet, decodeJwt, jwtVerify } from 'jose';
import type { Answer } from '../../lib/core/http.ts';
import { JWKS_PATH } from '../../lib/identity/credentials/assertion.ts';
import { SAMPLE_NOTES } from '../../lib/services/notes/sources/sample.ts';
import type { Note } from '../../lib/stores/notes/note.ts';
import type { StandIn } from '../terminal/loopback-server.ts';
import { type LocalRequest, serve } from '../terminal/loopback-server.ts';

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
function matches(note: Note, query: string): boolean {
  return query
    .replace(/\bNOT +/gi, '-')
    .split(/(?:^| )OR(?= |$)/i)
    .some((alternative) => (alternative.match(/\S+/g) ?? []).every((clause) => clauseMatches(note, clause)));
}

/** The API's own permissions. They owe nothing to what a credential claims. */
const READERS = new Map([
  ['person:oncall-dev', ['oncall']],
  ['person:platform-dev', ['oncall', 'platform']],
  ['service:nightly-job', ['oncall']],
  ['anonymous', ['oncall', 'platform']],
]);

const TICKETS: Note[] = [
  { id: 'OPS-1', owner: 'oncall', title: 'Pager fires twice', body: 'Duplicate pages. Reported by desk@example.com' },
  { id: 'OPS-2', owner: 'platform', title: 'Bastion is slow', body: 'Logins take a minute since the pager test' },
];

export interface SampleApiOptions {
  /** Whose exchanged tokens it trusts. */
  issuer: string;
  /** Whose signed assertions it trusts: the gateway's origin. */
  gateway: string;
  log(entry: { caller: string | null; path: string; query: string; status: number }): void;
}

function route(path: string, query: URLSearchParams, readable: string[]): Answer {
  const asked = query.getAll('owner');
  const select = (records: readonly Note[]): Note[] =>
    records.filter(({ owner }) => readable.includes(owner) && (asked.length === 0 || asked.includes(owner)));
  const found = (records: readonly Note[]): Note[] =>
    select(records).filter((note) => matches(note, query.get('q') ?? ''));
  const offset = Number(query.get('offset') ?? 0);
  const page = (all: Note[]): Note[] => all.slice(offset, offset + Number(query.get('limit') ?? 20));

  if (path === '/notes' || path === '/search') {
    const notes = found(SAMPLE_NOTES);
    return { status: 200, body: { notes: page(notes), total: notes.length } };
  }
  if (path === '/tickets') {
    const tickets = found(TICKETS);
    const items = page(tickets).map(({ id, owner, title, body }) => ({
      key: id,
      team: owner,
      summary: title,
      text: body,
    }));
    return { status: 200, body: { items, count: tickets.length } };
  }
  const note = select(SAMPLE_NOTES).find(({ id }) => path === `/notes/${id}`);
  return note ? { status: 200, body: note } : { status: 404, body: { message: 'not found' } };
}

/** A notes API as a team might run one. Its audience is its own URL. */
export async function startSampleApi(port: number, { issuer, gateway, log }: SampleApiOptions): Promise<StandIn> {
  const keys = new Map([
    [issuer, createRemoteJWKSet(new URL('/jwks', issuer))],
    [gateway, createRemoteJWKSet(new URL(JWKS_PATH, gateway))],
  ]);

  async function verifyCaller({ headers }: LocalRequest): Promise<string | null> {
    const token = headers.authorization?.replace(/^Bearer /i, '') ?? '';
    const { iss = '' } = decodeJwt(token);
    const key = keys.get(iss);
    if (!key) return null;
    const { sub, client_id } = (await jwtVerify(token, key, { issuer: iss, audience: standIn.url })).payload;
    return iss === gateway ? String(sub) : `${sub === client_id ? 'service' : 'person'}:${sub}`;
  }

  const standIn: StandIn = await serve(port, async (request) => {
    const url = new URL(request.target, standIn.url);
    // As many real servers do, it decodes a path before it resolves `..`.
    const path = posix.normalize(decodeURIComponent(url.pathname));
    const caller = await verifyCaller(request).catch(() => null);
    const readable = caller && READERS.get(caller);
    const refusal = { status: caller ? 403 : 401, body: { message: 'not allowed' } };
    const answer = readable ? route(path, url.searchParams, readable) : refusal;
    log({ caller, path, query: url.searchParams.toString(), status: answer.status });
    return answer;
  });
  return standIn;
}
