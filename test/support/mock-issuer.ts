import { randomUUID } from 'node:crypto';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { remember } from '../../lib/core/remember.ts';

/** Making an RSA key is slow, so all that a process asks for are one, under different ids. */
const rsaPair = remember(() => generateKeyPair('RS256'));

export async function newKey(alg = 'ES256') {
  const { privateKey, publicKey } = await (alg === 'RS256' ? rsaPair() : generateKeyPair(alg));
  const kid = randomUUID();
  return { alg, kid, privateKey, jwk: { ...(await exportJWK(publicKey)), kid, alg } };
}

export function signWith({ alg, kid, privateKey }, iss, claims) {
  const standard = { iss, exp: Math.floor(Date.now() / 1000) + 600 };
  return new SignJWT({ ...standard, ...claims }).setProtectedHeader({ alg, kid }).sign(privateKey);
}

/** An issuer that signs any claims. A test may change its `keys` and `metadata`, and answer its token endpoint. */
export async function startMockIssuer({ path = '' } = {}) {
  const issuer = { keys: [await newKey()], metadata: {}, requests: [], onToken: () => ({ status: 404 }) };
  const standIn = await serve(0, (request) => {
    issuer.requests.push(request.target);
    if (request.target === '/keys') return { status: 200, body: { keys: issuer.keys.map(({ jwk }) => jwk) } };
    if (request.target.startsWith('/authorize?')) return { status: 200, body: 'Your password?' };
    if (request.target === '/token') return issuer.onToken(new URLSearchParams(request.body.toString()));
    if (request.target !== `${path.replace(/\/$/, '')}/.well-known/openid-configuration`) return { status: 404 };
    const body = {
      issuer: issuer.url,
      jwks_uri: `${standIn.url}/keys`,
      token_endpoint: `${standIn.url}/token`,
      authorization_endpoint: `${standIn.url}/authorize`,
      response_types_supported: ['code'],
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: ['RS256'],
      ...issuer.metadata,
    };
    return { status: 200, body };
  });

  const sign = (claims, key = issuer.keys[0]) => signWith(key, issuer.url, claims);
  return Object.assign(issuer, standIn, { url: standIn.url + path, sign });
}
