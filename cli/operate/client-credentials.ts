import * as oauth from 'oauth4webapi';
import { causeChain, Failure } from '../../lib/core/failure.ts';
import { isLoopback } from '../../lib/platform/http/loopback.ts';

/** Signs a service account in. */
export async function clientCredentials(
  tokenUrl: string,
  { id, secret }: { id: string; secret: string },
  scope: string | undefined,
): Promise<string> {
  const server = { issuer: new URL(tokenUrl).origin, token_endpoint: tokenUrl };
  const client = { client_id: id };
  const options = { [oauth.allowInsecureRequests]: isLoopback(tokenUrl), signal: AbortSignal.timeout(10_000) };
  try {
    const login = oauth.ClientSecretPost(secret);
    const response = await oauth.clientCredentialsGrantRequest(server, client, login, scope ? { scope } : {}, options);
    return (await oauth.processClientCredentialsResponse(server, client, response)).access_token;
  } catch (error) {
    const cause = error instanceof oauth.ResponseBodyError ? error.error : causeChain(error);
    throw new Failure('unavailable', `${tokenUrl} gave ${id} no token (${cause})`, {
      hint: 'A new Cognito domain can take a minute to answer: retry, or pass --token.',
    });
  }
}
