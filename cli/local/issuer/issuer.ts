import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { listen, type StandIn } from '../../terminal/loopback-server.ts';
import { configuration, type IssuerOptions } from './configuration.ts';
import { offerExchange } from './exchange.ts';
import { chooseAccount, repeatableReturn } from './sign-in.ts';
import { issuerKey } from './tokens.ts';

/** An OIDC provider with the sample accounts. */
export async function startIssuer(port: number, options: IssuerOptions): Promise<StandIn> {
  const key = await issuerKey(options.data);
  const server = createServer();
  const standIn = await listen(server, port);
  const provider = new Provider(standIn.url, configuration(options, key));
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
