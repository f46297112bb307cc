import { jwtVerify } from 'jose';
import { errors, type Provider } from 'oidc-provider';
import { ACCESS_TOKEN_TYPE, EXCHANGE_GRANT } from '../../../lib/identity/credentials/exchange.ts';
import { EXCHANGE_CLIENT } from './accounts.ts';
import { type IssuerOptions, isEndpointUrl } from './configuration.ts';
import { type IssuerKey, signAccessToken } from './tokens.ts';

const LIFE_SECONDS = 300;

/** RFC 8693, which oidc-provider leaves to its host: a token for the gateway becomes one for one of `apis`. */
export function offerExchange(
  provider: Provider,
  key: IssuerKey,
  { resource, audience: gateway, apis }: IssuerOptions,
): void {
  provider.registerGrantType(
    EXCHANGE_GRANT,
    async (context) => {
      const { subject_token: token, audience } = context.oidc.params ?? {};
      if (context.oidc.client?.clientId !== EXCHANGE_CLIENT) throw new errors.UnauthorizedClient('not for this client');
      if (typeof audience !== 'string' || !apis.includes(audience)) throw new errors.InvalidTarget('unknown audience');
      const payload = (
        await jwtVerify(String(token), key.publicKey, { issuer: provider.issuer }).catch(() => undefined)
      )?.payload;
      if (!payload || !(payload.aud === gateway || isEndpointUrl(String(payload.aud), resource))) {
        throw new errors.InvalidRequest('the subject token is not valid');
      }
      const { iss, sub, client_id, groups } = payload;
      const claims = { iss, sub, client_id, groups, aud: audience, act: { sub: EXCHANGE_CLIENT } };
      context.body = {
        access_token: await signAccessToken(key, claims, LIFE_SECONDS),
        issued_token_type: ACCESS_TOKEN_TYPE,
        token_type: 'Bearer',
        expires_in: LIFE_SECONDS,
      };
    },
    ['subject_token', 'subject_token_type', 'audience', 'scope'],
  );
}
