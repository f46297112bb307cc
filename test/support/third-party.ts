import { createHash, randomUUID } from 'node:crypto';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { fakeBrowser } from './browser.ts';

export const THEIR_CLIENT = { id: 'our-app', secret: 'words-for-our-app' };

/**
 * A strict third party: it wants PKCE, rotates refresh tokens, and ends a grant whose refresh token is used twice. It has
 * an API at /api and, with `mcp`, stands in front of that server at /mcp. A test changes it through `state`, where
 * `instead(path, form)` answers in its place by returning something.
 */
export async function startThirdParty(mcp) {
  const state = {};
  const requests = [];
  const [codes, grants, clients] = [new Map(), [], new Map()];
  const refuse = (error, status = 400) => ({ status, body: { error } });

  function issue(grant) {
    Object.assign(grant, { access: `at+${randomUUID()}`, refresh: state.refreshes && `rt-${randomUUID()}` });
    grant.issued.push(grant.access, grant.refresh);
    const tokens = { access_token: grant.access, refresh_token: grant.refresh || undefined, id_token: 'unasked' };
    return { status: 200, body: { ...tokens, expires_in: state.seconds } };
  }

  function token(form) {
    if (!clients.has(form.client_id) || clients.get(form.client_id) !== form.client_secret) {
      return refuse('invalid_client', 401);
    }
    if (form.grant_type === 'refresh_token') {
      const grant = grants.find(({ issued }) => issued.includes(form.refresh_token));
      grant.ended ||= grant.refresh !== form.refresh_token;
      return grant.ended ? refuse('invalid_grant') : issue(grant);
    }
    const asked = codes.get(form.code);
    const challenge = createHash('sha256').update(form.code_verifier).digest('base64url');
    const fits =
      asked?.code_challenge === challenge && ['redirect_uri', 'resource'].every((key) => asked[key] === form[key]);
    if (!codes.delete(form.code) || !fits) return refuse('invalid_grant');
    grants.push({ user: asked.user, issued: [] });
    return issue(grants.at(-1));
  }

  function authorize(query) {
    if (!clients.has(query.client_id)) return refuse('invalid_client');
    const code = randomUUID();
    codes.set(code, { ...query, user: state.user });
    const answer = new URLSearchParams({ code, state: query.state, iss: server.url });
    return { status: 302, headers: { location: `${query.redirect_uri}?${answer}` } };
  }

  function register() {
    const client_id = randomUUID();
    clients.set(client_id, undefined);
    return { status: 201, body: { client_id } };
  }

  function revoke(form) {
    grants.find(({ issued }) => issued.includes(form.token)).ended = true;
    return { status: 200 };
  }

  async function guarded(path, { method, headers, body }) {
    const grant = grants.find(({ access, ended }) => !ended && headers.authorization === `Bearer ${access}`);
    const challenge = `Bearer resource_metadata="${server.url}/about", scope="tools"`;
    if (!grant) return { status: 401, headers: { 'www-authenticate': challenge } };
    if (path !== '/mcp') return { status: 200, body: { user: grant.user, echo: `was ${grant.access}` } };
    const { host: _, authorization: __, 'content-length': ___, connection: ____, ...passed } = headers;
    const reply = await fetch(mcp.url, { method, headers: passed, body: method === 'POST' ? body : undefined });
    const session = reply.headers.get('mcp-session-id');
    return { status: reply.status, headers: session ? { 'mcp-session-id': session } : {}, body: await reply.text() };
  }

  function documents({ url }) {
    const endpoints = Object.entries({
      authorization: 'authorize',
      token: 'token',
      revocation: 'revoke',
      registration: 'register',
    });
    const named = Object.fromEntries(endpoints.map(([name, path]) => [`${name}_endpoint`, `${url}/${path}`]));
    return {
      '/about': { resource: `${url}/mcp`, authorization_servers: [url], ...state.about },
      '/.well-known/oauth-authorization-server': {
        issuer: url,
        ...named,
        code_challenge_methods_supported: ['S256'],
        ...state.metadata,
      },
    };
  }

  const server = await serve(0, async (request) => {
    const { pathname: path, searchParams } = new URL(request.target, 'http://127.0.0.1');
    const form = Object.fromEntries(request.method === 'GET' ? searchParams : new URLSearchParams(`${request.body}`));
    requests.push({ path, form, ...request });
    const route = { '/authorize': authorize, '/token': token, '/register': register, '/revoke': revoke }[path];
    const document = documents(server)[path];
    const answer =
      (await state.instead?.(path, form)) ?? route?.(form) ?? (document && { status: 200, body: document });
    return answer ?? (/^\/(?:api|mcp)/.test(path) ? guarded(path, request) : { status: 404 });
  });

  function reset() {
    const changed = { instead: undefined, about: {}, metadata: {} };
    Object.assign(state, { user: 'kim', seconds: 300, refreshes: true, ...changed });
    clients.set(THEIR_CLIENT.id, THEIR_CLIENT.secret);
    requests.length = 0;
  }
  reset();
  const received = (path) => requests.filter((request) => request.path === path);
  return { ...server, state, grants, clients, received, reset };
}

/** A sample person's browser, which signs in when it is asked to, and presses a button of our pages on request. */
export function browserAs(account) {
  const { request } = fakeBrowser();

  /** The page where the redirects end, or the first address that `stopAt` picks. */
  async function open(url, form, stopAt = () => false) {
    let page = await request(url, form);
    while (page.next || page.text.includes('name="account"')) {
      if (page.next && stopAt(page.next)) return { url: page.next };
      page = await (page.next ? request(page.next) : request(page.url, { account }));
    }
    return { ...page, title: /<h1>(.*?)<\/h1>/.exec(page.text)?.[1] };
  }

  function press(page, name, stopAt) {
    const field = (key) => new RegExp(`name="${key}" value="([^"]*)"`).exec(page.text)[1];
    return open(page.url, { proof: field('proof'), [name]: field(name) }, stopAt);
  }

  return { open, press, connect: async (url, stopAt) => press(await open(url), 'decision', stopAt) };
}
