import { validateHeaderName, validateHeaderValue } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { ApiAccess, Secret } from '../../core/api.ts';
import { clip } from '../../core/clip.ts';
import { beforeSending, Failure } from '../../core/failure.ts';
import type { Caller } from '../../core/principal.ts';
import type { StoredSecret } from '../../platform/aws/secrets.ts';
import type { AwsAccess } from '../../platform/aws/signed.ts';
import { type Outgoing, type Received, SendError, send } from '../../platform/http/send.ts';
import { marker } from '../../safety/marks.ts';
import { challengeParameter } from '../oauth-client/tokens.ts';
import { clientCredentials } from './client-credentials.ts';
import { awsProof, eksProof, keyProof, NO_PROOF, type Proof } from './proof.ts';
import { type StoredTls, storedTls } from './tls.ts';

/** A shorter text would turn up by chance. */
const MIN_HIDDEN_LENGTH = 8;

/** A pattern for a sign: as it is, or escaped for a URL, or for JSON, which may itself be inside JSON. */
function spellings(sign: string): string {
  const hex = sign.charCodeAt(0).toString(16);
  return `(?:\\\\{0,3}\\x${hex}|\\\\{1,2}u00${hex}|%${hex})`;
}

const patterns = new LRUCache<string, RegExp>({
  max: 100,
  memoMethod: (key) => new RegExp(key.replace(/\W/g, spellings), 'gi'),
});

function hideOne(reply: string, secret: string): string {
  // The key may come back without its scheme, as in `token KEY`.
  const key = secret.slice(secret.lastIndexOf(' ') + 1);
  if (key.length < MIN_HIDDEN_LENGTH) return reply;
  // Nothing escapes these, so a signed token, which is long and ever new, costs no pattern.
  return reply.replaceAll(/^[\w.-]+$/.test(key) ? key : patterns.memo(key), marker('secret'));
}

/** A reply, less the secrets that it echoes. */
function hideSecrets(reply: string, secrets: readonly string[]): string {
  return secrets.reduce(hideOne, reply);
}

/** An API that sees one account can still log who asked. It is a claim that the API cannot verify. */
const PRINCIPAL_HEADER = 'x-notes-principal';

/** One caller's way to one API or remote server. Every request to a service's upstream goes through one. */
export interface Channel {
  /**
   * Sends a request with the config's headers, TLS and credential. It follows no redirect. Only a request that
   * `mayRepeat` is ever sent twice, and only after a 401 for a token that could be renewed.
   */
  send(url: URL, outgoing: Outgoing, mayRepeat?: boolean): Promise<Received>;
  /** A reply, less the secrets that it echoes. */
  hide(reply: string): string;
  /** For when the upstream refuses the credential: the next call reads it again. */
  forget(): void;
  /** Whether a token that meets a 401 is replaced at once. */
  renews: boolean;
  /** Tells one connection of a person's own account from the next. */
  account: string | undefined;
}

export type OpenChannel<Who = Caller> = (caller: Who) => Promise<Channel>;

/** Where credentials come from: a Lambda has other sources than `lock` has. */
export interface CredentialSources<Who> {
  secretNamed(secret: Secret): StoredSecret;
  aws(): Promise<AwsAccess>;
  /** For a credential that differs from caller to caller. */
  ownProof(caller: Who): Promise<Proof>;
}

/** The proof that all callers share, if the credential is of such a kind. */
function sharedProof<Who>(
  { credential, url }: ApiAccess,
  { secretNamed, aws }: CredentialSources<Who>,
  tls: StoredTls,
): (() => Promise<Proof>) | undefined {
  if (typeof credential === 'string') return credential === 'none' ? async () => NO_PROOF : undefined;
  if ('personal' in credential) return undefined;
  if ('aws' in credential) return async () => awsProof(credential.aws, await aws());
  if ('eks' in credential) return async () => eksProof(credential.eks, new URL(url), await aws());
  if ('clientCredentials' in credential) {
    const client = credential.clientCredentials;
    return clientCredentials(client, secretNamed(client.secret), tls);
  }
  const key = secretNamed(credential.value);
  return () => keyProof(credential.header, key);
}

function naming({ principal }: Caller): Record<string, string> {
  return { [PRINCIPAL_HEADER]: principal.id.toWellFormed().replace(/[^!-$&-~]+/gu, encodeURIComponent) };
}

/** In lower case, so that no other spelling of a name can outlast the config's. */
function checkedHeaders(headers: Outgoing['headers'] = {}): Record<string, string | string[]> {
  const given = Object.entries(headers).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, String(value));
    } catch {
      const hint = 'A header holds one line of Latin-1 text. Nothing was sent.';
      const message = `the header ${JSON.stringify(clip(name, 64))} holds a character that cannot be sent`;
      throw new Failure('invalid_input', message, { hint, notDone: true });
    }
  }
  return Object.fromEntries(
    given.map(([name, value]) => [name.toLowerCase(), Array.isArray(value) ? value : String(value)]),
  );
}

/** They reach a model and a page, so only what looks like a scope is kept. */
function missingScopes(received: Received): string[] | undefined {
  if (received.status !== 403 || challengeParameter(received, 'error') !== 'insufficient_scope') return undefined;
  const named = challengeParameter(received, 'scope')?.split(' ') ?? [];
  return named.filter((scope) => /^[\w:./@*+-]{1,200}$/.test(scope)).slice(0, 20);
}

export function channelTo<Who extends Caller | undefined>(
  api: ApiAccess,
  sources: CredentialSources<Who>,
): OpenChannel<Who> {
  const storedOptions = storedTls(api.tls, sources.secretNamed);
  const shared = sharedProof(api, sources, storedOptions);
  const configured = Object.entries(api.headers ?? {}).map(([name, value]): (() => Promise<Proof>) => {
    if (typeof value === 'string') return async () => ({ headers: { [name.toLowerCase()]: value }, secrets: [] });
    const secret = sources.secretNamed(value);
    return () => keyProof(name, secret);
  });

  return async (caller) => {
    const [first, tls, ...others] = await Promise.all([
      shared ? shared() : sources.ownProof(caller),
      storedOptions.read(),
      ...configured.map((prove) => prove()),
    ]).catch(beforeSending);
    let proof = first;
    const fixed = Object.assign({}, shared && caller && naming(caller), ...others.map(({ headers }) => headers));
    const secrets = [proof, ...others].flatMap((one) => one.secrets);

    function forget(): void {
      for (const one of [proof, ...others]) one.forget?.();
    }

    async function sendOnce(url: URL, outgoing: Outgoing): Promise<Received> {
      const headers = { ...checkedHeaders(outgoing.headers), ...fixed, ...proof.headers };
      const received = await (proof.send ?? send)(url, { ...outgoing, headers, tls }).catch((error: unknown) => {
        if (error instanceof SendError && error.tls) storedOptions.forget();
        throw error;
      });
      const missing = missingScopes(received);
      if (missing && proof.lacks) throw await proof.lacks(missing).catch(beforeSending);
      return received;
    }

    return {
      async send(url, outgoing, mayRepeat = false) {
        const received = await sendOnce(url, outgoing);
        if (received.status !== 401) return received;
        forget();
        if (!proof.renew) return received;
        proof = await proof.renew().catch(beforeSending);
        secrets.push(...proof.secrets);
        return mayRepeat ? sendOnce(url, outgoing) : received;
      },
      hide: (reply) => hideSecrets(reply, secrets),
      forget,
      renews: proof.renew !== undefined,
      account: proof.account,
    };
  };
}
