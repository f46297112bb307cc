import { createServer } from 'node:http';
import { jwtVerify } from 'jose';
import Provider, { errors } from 'oidc-provider';
import { ACCESS_TOKEN_TYPE, EXCHANGE_GRANT } from '../../../lib/identity/credentials/exchange.ts';
import { listen, type StandIn } from '../../terminal/loopback-server.ts';
import { EXCHANGE_CLIENT } from './accounts.ts';
import { type IssuerOptions, isEndpointUrl, issuerConfiguration } from './configuration.ts';
import { chooseAccount, repeatableReturn } from './sign-in.ts';
import { type IssuerKey, issuerKey, signAccessToken } from './tokens.ts';

const LIFE_SECONDS = 300;

/** RFC 8693, which oidc-provider leaves to its host: a token for the gateway becomes one for one of `apis`. */
function offerExchange(provider: Provider, key: IssuerKey, { resource, audience: gateway, apis }: IssuerOptions): void {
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

/** An OIDC provider with the sample accounts. */
export async function startIssuer(port: number, options: IssuerOptions): Promise<StandIn> {
  const key = await issuerKey(options.data);
  const server = createServer();
  const standIn = await listen(server, port);
  const provider = new Provider(standIn.url, issuerConfiguration(options, key));
  offerExchange(provider, key, options);
  provider.use(chooseAccount(provider));
  provider.use(repeatableReturn);

  const answer = provider.callback();
  server.on('request', (request, response) => {
    // With no session to come back to, every sign-in offers the choice of account.
    request.headers.cookie = request.headers.cookie?.replace(/(?:^|;\s*)_session[^;]*/g, '') ?? '';
    answer(request, response);
  });
  return standIn;
}
