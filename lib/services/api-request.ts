import { stringifyJson } from '../core/json.ts';

/** Servers decode `%2F`, `%2e` and `;` each in their own way, so a segment that could mean another path is not sent. */
const SAFE_SEGMENT = /^(?![. ]+$)[^/\\%?#;\p{Cc}\p{Cs}]+$/u;

export const PATH_RULE = 'It cannot be empty or only dots, or hold / \\ % ? # or ;';

export const METHODS = ['GET', 'HEAD', 'OPTIONS', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;
export type Method = (typeof METHODS)[number];

type Scalar = string | number | bigint | boolean;

export interface ApiRequest {
  /** Below the API's URL, a segment an entry. */
  path: readonly (string | number | bigint)[];
  /** An array repeats its parameter, and `undefined` or `null` leaves it out. */
  query?: Record<string, Scalar | readonly Scalar[] | null | undefined>;
  /** An array repeats its header. */
  headers?: Record<string, string | string[]>;
  /** Sent as JSON. */
  body?: unknown;
}

/** A request as it is sent, but for its credential. */
export interface EncodedRequest {
  method: Method;
  /** The path and query below the API's URL, from the first slash on. */
  target: string;
  headers?: ApiRequest['headers'];
  body?: { type: string; text: string } | undefined;
}

export function isSafePath(path: ApiRequest['path']): boolean {
  // A missing argument must not become the segment "undefined". Some servers fold full-width dots and slashes to ASCII.
  return path.every(
    (segment) =>
      ['string', 'number', 'bigint'].includes(typeof segment) && SAFE_SEGMENT.test(String(segment).normalize('NFKC')),
  );
}

export function encodeRequest(method: Method, { path, query = {}, headers, body }: ApiRequest): EncodedRequest {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) search.append(name, String(value));
  }
  const target = `/${path.map(String).map(encodeURIComponent).join('/')}${search.size > 0 ? `?${search}` : ''}`;
  const json = body === undefined ? undefined : { type: 'application/json', text: stringifyJson(body) };
  return { method, target, headers, body: json };
}
