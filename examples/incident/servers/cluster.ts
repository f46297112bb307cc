import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { freePort, type Running, startServer } from './program.ts';

const CONTROLLERS =
  'deployment,replicaset,statefulset,daemonset,serviceaccount,garbagecollector,clusterrole-aggregation';

export interface Cluster extends Running {
  url: string;
  /** In PEM. `ca` holds the server's certificate and its authority. */
  ca: string;
  key: string;
  /** Of the user `admin`, who may do anything, and of the user `notes-mcp`, who has no right until one is bound. */
  tokens: { admin: string; 'notes-mcp': string };
  /** The path of a file with which kubectl acts as `admin`. */
  kubeconfig: string;
  /** The server's own audit log of writes, a line of JSON for each. */
  auditLog: string;
  /** Calls the API as `admin`. A PATCH is a merge patch. */
  api<Reply = unknown>(path: string, body?: object, method?: string): Promise<Reply>;
  /** The reply as a stream, for a watch. */
  open(path: string): Promise<IncomingMessage>;
}

/** The path of each program. */
export type ClusterPrograms = Record<'etcd' | 'kube-apiserver' | 'kube-controller-manager', string>;

/** A real control plane on loopback, with all its state in the empty `folder`. It has no node: see `kubelet.ts`. */
export async function startCluster(programs: ClusterPrograms, folder: string, port: number): Promise<Cluster> {
  function file(name: string, content: string | Buffer | object): string {
    const isText = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isText ? content : JSON.stringify(content), { mode: 0o600 });
    return join(folder, name);
  }
  const url = `https://127.0.0.1:${port}`;
  const tokens = { admin: randomUUID(), 'notes-mcp': randomUUID() };
  const [caFile, keyFile] = [join(folder, 'apiserver.crt'), join(folder, 'apiserver.key')];
  const auditLog = join(folder, 'audit.log');

  async function open(path: string, body?: object, method = body ? 'POST' : 'GET'): Promise<IncomingMessage> {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${tokens.admin}`, 'content-type': type };
    const sent = request(url + path, { method, headers, ca: readFileSync(caFile) }).end(JSON.stringify(body));
    const [reply] = (await once(sent, 'response')) as [IncomingMessage];
    if (Number(reply.statusCode) < 300) return reply;
    throw new Error(`Kubernetes answered ${method} ${path} with ${reply.statusCode}: ${await text(reply)}`);
  }
  const api: Cluster['api'] = async (...call) => JSON.parse(await text(await open(...call)));

  const running: Running[] = [];
  async function run(name: keyof ClusterPrograms, flags: object, isReady: () => Promise<unknown>): Promise<void> {
    const line = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    running.push(await startServer([programs[name], ...line], () => isReady().then(Boolean), { env: {} }));
  }
  const stop = async (): Promise<void> => void (await Promise.all(running.map((server) => server.stop())));

  const [etcd, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const etcdFlags = {
    'data-dir': join(folder, 'etcd'),
    'unsafe-no-fsync': true,
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
  };

  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signingKey = file('accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
  const users = `${tokens.admin},admin,admin,system:masters\n${tokens['notes-mcp']},notes-mcp,notes-mcp\n`;
  const audited = [{ level: 'Metadata', verbs: ['patch', 'update'], users: ['notes-mcp'] }];
  const serverFlags = {
    'etcd-servers': etcd,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': port,
    'cert-dir': folder,
    'endpoint-reconciler-type': 'none',
    'service-cluster-ip-range': '10.96.0.0/24',
    'authorization-mode': 'RBAC',
    'token-auth-file': file('tokens.csv', users),
    'service-account-issuer': url,
    'service-account-key-file': signingKey,
    'service-account-signing-key-file': signingKey,
    'kubelet-preferred-address-types': 'InternalIP',
    'audit-log-path': auditLog,
    'audit-policy-file': file('audit.json', { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: audited }),
  };

  const kubeconfig = file('kubeconfig', {
    clusters: [{ name: 'local', cluster: { server: url, 'certificate-authority': caFile } }],
    users: [{ name: 'admin', user: { token: tokens.admin } }],
    contexts: [{ name: 'local', context: { cluster: 'local', user: 'admin' } }],
    'current-context': 'local',
  });
  const controllerFlags = { kubeconfig, 'secure-port': 0, 'leader-elect': false, controllers: CONTROLLERS };

  try {
    await run('etcd', etcdFlags, async () => (await fetch(`${etcd}/health`)).ok);
    await run('kube-apiserver', serverFlags, async () => text(await open('/readyz')));
    await run('kube-controller-manager', controllerFlags, () =>
      api('/api/v1/namespaces/default/serviceaccounts/default'),
    );
  } catch (error) {
    await stop();
    throw error;
  }
  const [ca, key] = [readFileSync(caFile, 'utf8'), readFileSync(keyFile, 'utf8')];
  return { url, ca, key, tokens, kubeconfig, auditLog, api, open, stop };
}
