import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { fakeBrowser } from '../../support/browser.ts';
import { CLIENTS, PERSON, startServer, unpacked } from './provider.ts';

const SCOPES = ['openid', 'notes:read'];

function settings(folder, port) {
  const modules = (kind) => unpacked('usr/lib/glewlwyd', kind);
  const values = {
    port,
    bind_address: '127.0.0.1',
    external_url: `http://127.0.0.1:${port}`,
    api_prefix: 'api',
    login_url: 'login.html',
    static_files_path: unpacked('usr/share/glewlwyd/webapp'),
    cookie_secure: 0,
    session_key: 'glewlwyd',
    admin_scope: 'g_admin',
    profile_scope: 'g_profile',
    hash_algorithm: 'SHA512',
    log_mode: 'console',
    log_level: 'INFO',
    user_module_path: modules('user'),
    client_module_path: modules('client'),
    plugin_module_path: modules('plugin'),
    user_auth_scheme_module_path: modules('scheme'),
    user_middleware_module_path: mkdtempSync(join(folder, 'no-middleware-')),
  };
  const lines = Object.entries(values).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return [...lines, 'database={type="sqlite3" path="data.db"}', ''].join('\n');
}

function prepare(folder, port) {
  const schema = gunzipSync(readFileSync(unpacked('usr/share/doc/glewlwyd/database/init.sqlite3.sql.gz')));
  const keepGroups = `UPDATE g_user_module_instance SET gumi_parameters =
    json_set(gumi_parameters, '$.data-format.groups', json('{"multiple":true,"read":true,"write":true}'));`;
  execFileSync('sqlite3', [join(folder, 'data.db')], { input: `PRAGMA synchronous=OFF;\n${schema}\n${keepGroups}` });
  writeFileSync(join(folder, 'glewlwyd.conf'), settings(folder, port));
  const libraries = readdirSync(unpacked('usr/lib')).map((name) => unpacked('usr/lib', name));
  return {
    command: [unpacked('usr/bin/glewlwyd'), '--config-file', 'glewlwyd.conf'],
    env: { LD_LIBRARY_PATH: libraries.join(':') },
  };
}

function openIdPlugin(iss, mcpUrls) {
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
  const flows = { code: true, refresh: true, client: true, token: false, 'id-token': false, none: false };
  return {
    iss,
    ...Object.fromEntries(Object.entries(flows).map(([flow, on]) => [`auth-type-${flow}-enabled`, on])),
    'auth-type-password-enabled': false,
    'allow-non-oidc': true,
    'pkce-allowed': true,
    'jwks-show': true,
    'jwks-private': JSON.stringify({ keys: [{ ...key, kid: 'key', alg: 'RS256' }] }),
    'default-kid': 'key',
    'code-duration': 600,
    'access-token-duration': 3600,
    'refresh-token-duration': 86_400,
    'refresh-token-rolling': true,
    'subject-type': 'public',
    'allowed-scope': SCOPES,
    'resource-allowed': true,
    'resource-scope': { 'notes:read': mcpUrls },
    'additional-parameters': [
      { 'user-parameter': 'groups', 'token-parameter': 'groups' },
      { 'user-parameter': 'username', 'token-parameter': 'preferred_username' },
    ],
  };
}

/** A real Glewlwyd that knows `PERSON` and `CLIENTS`. `logIn` answers its sign-in page as that page's script does. */
export async function startGlewlwyd(mcpUrls, redirects) {
  const server = await startServer(prepare);
  const issuer = `${server.origin}/api/oidc`;

  async function session(username, password) {
    let cookie = '';
    async function api(path, body, method = 'POST') {
      const headers = { cookie, 'content-type': 'application/json' };
      const reply = await fetch(`${server.origin}/api/${path}`, { method, headers, body: JSON.stringify(body) });
      if (!reply.ok) throw new Error(`Glewlwyd answered ${path} with ${reply.status}: ${await reply.text()}`);
      cookie = reply.headers.get('set-cookie')?.split(';')[0] ?? cookie;
    }
    await api('auth/', { username, password });
    return { api, cookie };
  }

  const { api } = await session('admin', 'password');
  await api('scope/', { name: 'notes:read', password_required: true, scheme: {} });
  await api('user/', { username: PERSON, password: PERSON, scope: SCOPES, groups: ['oncall', 'platform'] });
  const forPeople = { authorization_type: ['code', 'refresh_token'], scope: [] };
  await api('client/', { ...forPeople, client_id: CLIENTS.assistants, confidential: false, redirect_uri: redirects });
  await api('client/', {
    ...forPeople,
    client_id: CLIENTS.gateway,
    confidential: true,
    password: CLIENTS.secret,
    token_endpoint_auth_method: ['client_secret_basic', 'client_secret_post'],
    redirect_uri: [new URL('/oauth/callback', mcpUrls[0])],
  });
  await api('mod/plugin/', { module: 'oidc', name: 'oidc', parameters: openIdPlugin(issuer, mcpUrls) });

  async function logIn(start) {
    const page = await fakeBrowser().request(start);
    if (page.next?.pathname !== '/login.html') return page;
    const asked = Object.fromEntries(page.next.searchParams);
    const { api, cookie } = await session(PERSON, PERSON);
    await api(`auth/grant/${asked.client_id}`, { scope: asked.scope }, 'PUT');
    return fakeBrowser().request(`${asked.callback_url}&g_continue`, undefined, { cookie });
  }

  return { ...server, issuer, logIn };
}
