import { inject } from 'vitest';
import { chooseAccount, oauthProvider, signedInClient } from '../support/sign-in.ts';

/** Whose assistant obeys the planted text, and another person on the team. */
export const VICTIM = 'platform-dev';
export const COLLEAGUE = 'oncall-dev';

export const { url, data } = inject('incident');

/** A client that has signed in as `account`, and sends whatever it likes. A call gives its result or its refusal. */
export async function clientAs(account) {
  const oauth = oauthProvider();
  await (await signedInClient(url, oauth, { browse: chooseAccount(account) })).close();
  const token = oauth.kept.tokens.access_token;

  async function post(body, to = url) {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const { result, error } = await (await fetch(to, { method: 'POST', headers, body })).json();
    return error ? { error: error.message } : JSON.parse(result.content[0].text);
  }
  const message = (name, args, more) =>
    JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args, ...more } });
  return { token, post, message, call: (...call) => post(message(...call)) };
}
