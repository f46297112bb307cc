import { Sha256 } from '@aws-crypto/sha256-js';
import { SignatureV4 } from '@smithy/signature-v4';
import type { LocalRequest } from '../terminal/loopback-server.ts';
import { LOCAL_AWS } from './credentials.ts';

const MAX_SKEW_MS = 5 * 60_000;

/** Signs the request again with AWS's own signer, which the Lambdas do not use, and compares. */
export async function isSignedFor(service: string, { method, target, headers, body }: LocalRequest): Promise<boolean> {
  const signed = /SignedHeaders=([^,]+)/.exec(headers.authorization ?? '')?.[1]?.split(';') ?? [];
  const date = headers['x-amz-date']?.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z$/, '$1-$2-$3T$4:$5:$6Z');
  const signingDate = new Date(date ?? Number.NaN);
  const isFresh = Math.abs(Date.now() - signingDate.getTime()) <= MAX_SKEW_MS;
  if (!isFresh || !signed.includes('host')) return false;
  if (headers['x-amz-security-token'] !== LOCAL_AWS.credentials.sessionToken) return false;

  const { hostname, pathname: path, searchParams } = new URL(target, 'http://127.0.0.1');
  const request = {
    method,
    protocol: 'http:',
    hostname,
    path,
    query: Object.fromEntries(searchParams),
    headers: Object.fromEntries(signed.map((name) => [name, headers[name] ?? ''])),
    body,
  };
  const signer = new SignatureV4({ ...LOCAL_AWS, service, sha256: Sha256, applyChecksum: false });
  const again = await signer.sign(request, { signingDate, signableHeaders: new Set(signed) });
  return again.headers.authorization === headers.authorization;
}
