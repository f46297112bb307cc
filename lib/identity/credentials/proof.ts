import { Failure } from '../../core/failure.ts';
import type { Caller } from '../../core/principal.ts';
import type { StoredSecret } from '../../platform/aws/secrets.ts';
import { type AwsAccess, presigned, sendSigned } from '../../platform/aws/signed.ts';
import { DO_NOT_RETRY } from '../../platform/http/faults.ts';
import type { send } from '../../platform/http/send.ts';
import type { Credentials } from './cache.ts';

/** As in `aps-workspaces.eu-west-1.amazonaws.com`, `ID.eu-west-1.es.amazonaws.com` and `ID.lambda-url.eu-west-1.on.aws`. */
const REGION_IN_HOST = /\.([a-z]{2,4}(?:-[a-z]+)+-\d+)\.(?:[\w-]+\.)?(?:amazonaws\.com(?:\.cn)?|(?:on|api)\.aws)$/;

/** What shows an API who is calling. */
export interface Proof {
  /** By lower-case name. */
  headers: Record<string, string>;
  /** What no reply may show. */
  secrets: string[];
  /** For a person's own token: it changes when they connect anew, perhaps as someone else. */
  account?: string;
  /** For a proof that covers the request itself. */
  send?: typeof send;
  /** For when the API refuses it: the next call gets a new one. */
  forget?(): void;
  /** The same for a token that the API may end at any time, which gets its successor at once. */
  renew?(): Promise<Proof>;
  /** What the model is told when the API wants more scopes than the token has (RFC 6750 §3.1). */
  lacks?(scopes: string[]): Promise<Failure>;
}

export function scopesNeeded(scopes: string[], hint?: string): Failure {
  const named = scopes.join(', ');
  const message = named
    ? `the token lacks a scope: this call needs ${named}`
    : 'the token lacks a scope that this call needs';
  const advice =
    hint ?? 'Retrying will not help: the operator must add it to "scopes" in the credential of this service.';
  return new Failure('forbidden', message, { hint: advice, notDone: true, forModel: true });
}

export const NO_PROOF: Proof = { headers: {}, secrets: [] };

export function bearerProof(token: string): Proof {
  return { headers: { authorization: `Bearer ${token}` }, secrets: [token] };
}

/** The short-lived credential that names the caller. */
export async function callerProof(credentials: Credentials, caller: Caller, audience: string): Promise<Proof> {
  const token = await credentials.get(caller, audience);
  return { ...bearerProof(token), forget: () => credentials.forget(caller, audience) };
}

/** A secret in a header, the same for all callers. */
export async function keyProof(header: string, secret: StoredSecret): Promise<Proof> {
  const value = await secret.read();
  if (/^[ -~]+$/.test(value))
    return { headers: { [header.toLowerCase()]: value }, secrets: [value], forget: secret.forget };
  secret.forget();
  const message = `the secret for the ${header} header is not one line of ASCII`;
  throw new Failure('unavailable', message, { hint: DO_NOT_RETRY });
}

/** SigV4, for the region that the host names, or else for our own. */
export function awsProof(service: string, { region, credentials }: AwsAccess): Proof {
  return {
    headers: {},
    // AWS quotes the whole request, with this token, when it finds a signature wrong.
    secrets: credentials.sessionToken ? [credentials.sessionToken] : [],
    send: (url, outgoing) =>
      sendSigned({ credentials, region: REGION_IN_HOST.exec(url.hostname)?.[1] ?? region }, service, url, outgoing),
  };
}

/**
 * An EKS cluster's token is a request to STS, signed for that cluster alone. The cluster sends it, and so learns our
 * role. Making one takes no network and no right.
 */
export function eksProof(cluster: string, { hostname }: URL, { region: own, credentials }: AwsAccess): Proof {
  const region = REGION_IN_HOST.exec(hostname)?.[1] ?? own;
  const host = `sts.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  const request = new URL(`https://${host}/?Action=GetCallerIdentity&Version=2011-06-15&X-Amz-Expires=60`);
  const signed = presigned({ region, credentials }, 'sts', request, { 'x-k8s-aws-id': cluster });
  return bearerProof(`k8s-aws-v1.${Buffer.from(signed).toString('base64url')}`);
}
