import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, copyFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Running, startServer } from './program.ts';

const NOBODY = 65_534;

/** The update check, avatars and SSH are off, so it listens on loopback alone and calls nobody. */
const settings = (port: number): string => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

export interface Gitea extends Running {
  /** Its API's. */
  url: string;
  /** The `authorization` header of its administrator, acme. */
  token: string;
  /** Calls the API as acme. */
  api(path: string, body?: object, method?: string): Promise<unknown>;
}

/** Runs the Gitea at `installed`, with all its state in the empty `folder`. */
export async function startGitea(installed: string, folder: string, port: number): Promise<Gitea> {
  // Gitea refuses to run as root, and another user may be unable to reach the place where it is installed.
  const isRoot = process.getuid?.() === 0;
  const program = isRoot ? join(folder, 'gitea') : installed;
  const ini = join(folder, 'app.ini');
  writeFileSync(ini, settings(port));
  if (isRoot) {
    copyFileSync(installed, program);
    chmodSync(program, 0o755);
    for (const path of [folder, ini]) chownSync(path, NOBODY, NOBODY);
  }
  const env = { PATH: `/usr/bin:/bin:${dirname(installed)}`, HOME: folder };
  const options = { ...(isRoot && { uid: NOBODY, gid: NOBODY }), cwd: folder, env };
  const flags = (line: string) => [...line.split(' '), '--work-path', folder, '--config', ini];
  const gitea = (line: string) => execFileSync(program, flags(line), { ...options, encoding: 'utf8' }).trim();

  gitea('migrate');
  gitea(
    'admin user create --admin --username acme --email acme@example.com --random-password --must-change-password=false',
  );
  const token = `token ${gitea('admin user generate-access-token --username acme --scopes all --raw')}`;

  const url = `http://127.0.0.1:${port}/api/v1`;
  async function api(path: string, body?: object, method = body ? 'POST' : 'GET'): Promise<unknown> {
    const headers = { authorization: token, 'content-type': 'application/json' };
    const reply = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`Gitea answered ${path} with ${reply.status}: ${await reply.text()}`);
    return reply.status === 204 ? undefined : reply.json();
  }
  const { stop } = await startServer([program, ...flags('web')], () => api('/version').then(Boolean), options);
  return { url, token, api, stop };
}
