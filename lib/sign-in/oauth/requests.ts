import { Failure } from '../../core/failure.ts';
import { parseJson } from '../../core/json.ts';
import type { SignInOptions } from '../options.ts';
import { clientDescription } from './clients.ts';

/** Clients write a service's URL as the person typed it: with a final slash, a capital in the host, or a query. */
function tidyResources(parameters: URLSearchParams, { origin }: SignInOptions): void {
  const tidied = parameters.getAll('resource').map((text) => {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    return url?.origin === origin && !url.hash ? origin + url.pathname.replace(/\/$/, '') : text;
  });
  parameters.delete('resource');
  // The origin alone names no service, and so means the default.
  for (const resource of new Set(tidied)) if (resource !== origin) parameters.append('resource', resource);
}

/** Clients ask for no scope, for the provider's, or for all that are listed. There is one to give (RFC 6749 §3.3). */
export function authorizationQuery(text: string, options: SignInOptions): string {
  const query = new URLSearchParams(text);
  const wantsIdToken = query.get('scope')?.split(' ').includes('openid');
  if (!wantsIdToken) query.delete('nonce');
  // Every sign-in shows our page and then the provider's, so only a request for no page changes anything.
  if (query.get('prompt') !== 'none') query.delete('prompt');
  query.set('scope', wantsIdToken ? `openid ${options.scope}` : options.scope);
  tidyResources(query, options);
  return query.toString();
}

/** A client repeats at each refresh the scopes that it first asked for, not those that it got. */
export function tokenForm(text: string, options: SignInOptions): string {
  const form = new URLSearchParams(text);
  form.delete('scope');
  tidyResources(form, options);
  return form.toString();
}

/** An error with its OAuth code. */
export class OAuthRefusal extends Failure {
  readonly error: string;

  constructor(error: string, message: string) {
    super(error === 'invalid_client' ? 'unauthenticated' : 'invalid_request', message);
    this.error = error;
  }
}

export function registrationBody(text: string): string {
  const { data, error } = clientDescription.safeParse(parseJson(text));
  if (data) return JSON.stringify(data);
  const [{ path, message } = { path: [], message: '' }] = error.issues;
  const code = path[0] === 'redirect_uris' ? 'invalid_redirect_uri' : 'invalid_client_metadata';
  throw new OAuthRefusal(code, path.length > 0 ? `${path.join('.')}: ${message}` : 'the body must be a JSON object');
}
