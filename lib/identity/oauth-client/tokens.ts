import * as z from 'zod';
import { Failure } from '../../core/failure.ts';
import { isObject, type JsonObject, parseJson } from '../../core/json.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import type { StoredSecret } from '../../platform/aws/secrets.ts';
import { callFault, DO_NOT_RETRY, statusFault } from '../../platform/http/faults.ts';
import { alsoPublic } from '../../platform/http/pem.ts';
import { type Outgoing, type Received, send } from '../../platform/http/send.ts';
import type { StoredTls } from '../credentials/tls.ts';

/** A token is renewed this long before it expires, or a tenth of its life if that is less. */
const MARGIN_MS = 30_000;
/** The last two are GitHub's and Slack's words for the first. */
const CLIENT_REFUSED = ['invalid_client', 'unauthorized_client', 'incorrect_client_credentials', 'bad_client_secret'];

/** Whoever gives us tokens: the team's provider, a third party or, for a command, the gateway. It is never stored. */
export interface Party {
  /** Such as "the sign-in provider". */
  who: string;
  /** The address that the operator gave. It decides which others we may call. */
  url: string;
  plaintext?: boolean;
  secret?: StoredSecret | undefined;
  tls?: StoredTls | undefined;
  timeoutMs?: number;
}

/** Who we are there. A secret from the config is never in it, so that it can be rotated. */
export interface Registration {
  id: string;
  secret?: string | undefined;
  /** The ways to show the secret that the server takes, if they are known. */
  authMethods?: readonly string[] | undefined;
  /** We registered by ourselves, so the server may forget us. */
  isDynamic?: boolean;
}

export interface Tokens {
  access: string;
  refresh?: string | undefined;
  id?: string | undefined;
  /** In milliseconds. A token that names no end has neither time. */
  renewAt?: number;
  expiresAt?: number;
}

export interface OAuthReply extends Received {
  /** Empty unless the server sent a JSON object or a form. */
  json: JsonObject;
  /** OAuth's error code. GitHub sends it under HTTP 200. */
  error: string | undefined;
}

/** The token endpoint answered, and gave no tokens. */
export class NoTokens extends Failure {
  readonly reply: Omit<OAuthReply, 'body' | 'json'>;

  constructor({ code, message, hint }: Failure, { status, headers, error }: OAuthReply) {
    super(code, message, { hint });
    this.reply = { status, headers, error };
  }
}

const tokenReply = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  refresh_token: z.string().min(1).optional().catch(undefined),
  token_type: z.string().toLowerCase().optional().catch(undefined),
  id_token: z.string().optional().catch(undefined),
  expires_in: z.coerce.number().positive().optional().catch(undefined),
});

/** One request, which throws only if no answer came. OAuth libraries need `fetch`, which is a sixth of a cold start. */
export async function askParty(
  { who, tls, timeoutMs = TIMEOUTS.tokenEndpoint }: Omit<Party, 'url'>,
  url: string,
  outgoing: Partial<Outgoing> = {},
): Promise<OAuthReply> {
  const limits = { timeoutMs, maxBytes: 256 * 1024, tls: alsoPublic(await tls?.read()) };
  const headers = { accept: 'application/json', ...outgoing.headers };
  const received = await send(new URL(url), { ...limits, ...outgoing, headers }).catch((cause: unknown) => {
    throw callFault(who, cause);
  });
  const text = new TextDecoder().decode(received.body);
  // GitHub answers with a form unless the request's Accept header gets through.
  const isForm = received.headers['content-type']?.includes('x-www-form-urlencoded');
  const value = isForm ? Object.fromEntries(new URLSearchParams(text)) : parseJson(text);
  const json = isObject(value) ? value : {};
  const error = typeof json.error === 'string' ? json.error.replace(/[^\w.-]/g, ' ').slice(0, 64) : undefined;
  return { ...received, json, error };
}

export function formPost(form: Record<string, string> | URLSearchParams, authorization?: string): Partial<Outgoing> {
  const headers = { 'content-type': 'application/x-www-form-urlencoded', authorization };
  return { method: 'POST', headers, body: String(new URLSearchParams(form)) };
}

export function jsonPost(value: unknown, more?: Record<string, string>): Partial<Outgoing> {
  return { method: 'POST', headers: { 'content-type': 'application/json', ...more }, body: JSON.stringify(value) };
}

/** A parameter of a reply's `WWW-Authenticate`. */
export function challengeParameter({ headers }: Received, name: string): string | undefined {
  const found = new RegExp(`[ ,]${name}=(?:"([^"]*)"|([^\\s,]+))`, 'i').exec(headers['www-authenticate'] ?? '');
  return found?.slice(1).find(Boolean);
}

export function refusesClient({ status, error }: NoTokens['reply']): boolean {
  return error ? CLIENT_REFUSED.includes(error) : status === 401;
}

/**
 * Servers disagree on how Basic is encoded, so the secret goes in the form first. A server that says nothing of its
 * ways and refuses the client has spent no code or token, so it is then asked with Basic.
 */
export async function postAsClient(
  party: Party,
  url: string,
  { id, secret: own, authMethods }: Registration,
  form: Record<string, string>,
): Promise<[reply: OAuthReply, authMethod: string]> {
  const secret = own ?? (await party.secret?.read());
  if (!secret) return [await askParty(party, url, formPost({ ...form, client_id: id })), 'none'];
  if (!authMethods || authMethods.includes('client_secret_post')) {
    const reply = await askParty(party, url, formPost({ ...form, client_id: id, client_secret: secret }));
    if (authMethods || !refusesClient(reply)) return [reply, 'client_secret_post'];
  }
  const basic = `Basic ${btoa([id, secret].map(encodeURIComponent).join(':'))}`;
  return [await askParty(party, url, formPost(form, basic)), 'client_secret_basic'];
}

/** One grant of any type. It also gives the client as it was accepted, which spares the next request a second try. */
export async function requestTokens(
  party: Party,
  tokenUrl: string,
  client: Registration,
  form: Record<string, string>,
): Promise<{ client: Registration; tokens: Tokens }> {
  const asked = Date.now();
  const [reply, authMethod] = await postAsClient(party, tokenUrl, client, form);
  const { status, error, json } = reply;
  // Slack's own fields hold its bot's token, and a person's is under `authed_user`.
  const data = tokenReply.safeParse(json.authed_user).data ?? tokenReply.safeParse(json).data;
  if (status >= 300 || !data) {
    // The secret may have been rotated: read it again next time.
    party.secret?.forget();
    const message = `${party.who} refused the client ${client.id} (${error})`;
    const refusal = error && status < 429 && new Failure('bad_upstream', message, { hint: DO_NOT_RETRY });
    throw new NoTokens(refusal || statusFault(party.who, status), reply);
  }
  if (data.token_type === 'bot' && form.grant_type !== 'client_credentials') {
    const message = `${party.who} gave a bot's token and none for you, so the config's authorizeUrl needs user_scope`;
    throw new Failure('forbidden', message, { hint: DO_NOT_RETRY });
  }
  const life = data.expires_in && data.expires_in * 1000;
  const times = life && { expiresAt: asked + life, renewAt: asked + life - Math.min(life / 10, MARGIN_MS) };
  const refresh = data.refresh_token ?? form.refresh_token;
  const tokens = { access: data.access_token, refresh, id: data.id_token, ...times };
  return { client: { ...client, authMethods: [authMethod] }, tokens };
}

/** RFC 6749 §4.4: a token in the client's own name. */
export async function machineTokens(party: Party, client: Registration, scopes: readonly string[]): Promise<Tokens> {
  const form = { grant_type: 'client_credentials', ...(scopes.length > 0 && { scope: scopes.join(' ') }) };
  return (await requestTokens(party, party.url, client, form)).tokens;
}
