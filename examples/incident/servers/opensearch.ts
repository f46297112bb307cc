import { spawnSync } from 'node:child_process';
import { chownSync, cpSync, existsSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { freePort, type Running, startServer } from './program.ts';

const NOBODY = 65_534;

export interface OpenSearch extends Running {
  url: string;
  /** A text is sent as it is, for `_bulk`. */
  api<Reply = unknown>(path: string, body?: object | string, method?: string): Promise<Reply>;
}

/** OpenSearch refuses to run as root, and another user may be unable to reach the place where it is installed. */
function reachable(installed: string, folder: string, user: object): string {
  if (spawnSync('test', ['-x', installed], user).status === 0) return installed;
  const [from, to] = [dirname(dirname(installed)), join(folder, 'installed')];
  cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  return join(to, relative(from, installed));
}

/** Runs one node of the OpenSearch whose program is at `installed`, on loopback, with all its state in the empty `folder`. */
export async function startOpenSearch(installed: string, folder: string, port: number): Promise<OpenSearch> {
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const program = user ? reachable(installed, folder, user) : installed;
  const home = dirname(dirname(realpathSync(program)));
  // A home of its own has no plugins, so nothing asks for a password or calls its maker.
  for (const part of ['lib', 'modules', 'bin']) symlinkSync(join(home, part), join(folder, part));
  cpSync(join(home, 'config', 'log4j2.properties'), join(folder, 'config', 'log4j2.properties'));
  mkdirSync(join(folder, 'plugins'));
  if (user) for (const path of [folder, join(folder, 'config')]) chownSync(path, NOBODY, NOBODY);

  const java = [join(home, 'jdk/bin/java'), join(dirname(program), 'java')].find(existsSync) ?? 'java';
  // Its own script starts Java four times, and asks for a heap of 1 GB.
  const javaFlags = [
    ...['-Xms512m', '-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-Dlog4j2.disable.jmx=true'],
    ...[`-Djava.io.tmpdir=${folder}`, `-Dopensearch.path.home=${folder}`, `-Dopensearch.path.conf=${folder}/config`],
    ...['-Dopensearch.distribution.type=tar', `-javaagent:${home}/agent/opensearch-agent.jar`],
    ...['-cp', `${home}/lib/*`, 'org.opensearch.bootstrap.OpenSearch'],
  ];
  const settings = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': port,
    'transport.port': await freePort(),
    'cluster.routing.allocation.disk.threshold_enabled': false,
  };
  const flags = Object.entries(settings).map(([name, value]) => `-E${name}=${value}`);

  const url = `http://127.0.0.1:${port}`;
  const api: OpenSearch['api'] = async (path, body, method = body ? 'POST' : 'GET') => {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    const reply = await fetch(url + path, { method, headers: { 'content-type': 'application/json' }, body: text });
    if (!reply.ok) throw new Error(`OpenSearch answered ${path} with ${reply.status}: ${await reply.text()}`);
    return JSON.parse(await reply.text());
  };
  const isReady = () => api('/_cluster/health?wait_for_status=yellow').then(Boolean);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH } };
  return { url, api, ...(await startServer([java, ...javaFlags, ...flags], isReady, options)) };
}
