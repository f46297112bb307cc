import type { Cluster } from './cluster.ts';
import type { Conduct, Container } from './kubelet.ts';
import type { OpenSearch } from './opensearch.ts';
import { waitUntil } from './program.ts';

// A small shop, whose last deploy gave the checkout a time-out with no unit.

const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const DEPLOYMENTS = '/apis/apps/v1/namespaces/shop/deployments';
const CRASH = 'FATAL config: PAYMENT_TIMEOUT: missing unit in duration "30"';

const container = (name: string, version: string, env?: Container['env']): Container => ({
  name,
  image: `registry.example.com/shop/${name}:${version}`,
  env,
});
const GOOD = container('checkout', '1.4.2', [{ name: 'PAYMENT_TIMEOUT', value: '30s' }]);
const BAD = container('checkout', '1.5.0', [{ name: 'PAYMENT_TIMEOUT', value: '30' }]);

export function conduct({ name, image, env }: Container): Conduct {
  const start = [`INFO starting ${image}`, 'INFO connected to the database'];
  if (env?.some(({ value }) => value === '30')) return { exitCode: 1, lines: [...start, CRASH] };
  return {
    lines: [...start, ...Array.from({ length: 300 }, (_, at) => `INFO GET /${name}/${at} 200 ${10 + (at % 40)}ms`)],
  };
}

/** notes-mcp may only impersonate. The on-call team may read the shop and its nodes, and change its workloads. */
async function grantRights({ api }: Cluster): Promise<void> {
  const rule = (group: string, resources: string[], verbs: string[], resourceNames?: string[]) => ({
    apiGroups: [group],
    resources,
    verbs,
    resourceNames,
  });
  const roles = {
    'notes-mcp': [
      rule('', ['users'], ['impersonate']),
      rule('', ['groups'], ['impersonate'], ['notes-mcp:oncall', 'notes-mcp:platform']),
    ],
    nodes: [rule('', ['nodes'], ['get', 'list'])],
    act: [rule('apps', ['deployments', 'deployments/scale'], ['patch'])],
  };
  for (const [name, rules] of Object.entries(roles)) await api(`${RBAC}/clusterroles`, { metadata: { name }, rules });
  const bind = (where: string, name: string, subject: object) =>
    api(`${RBAC}/${where}`, { metadata: { name }, roleRef: { kind: 'ClusterRole', name }, subjects: [subject] });
  const oncall = { kind: 'Group', name: 'notes-mcp:oncall' };
  await bind('clusterrolebindings', 'notes-mcp', { kind: 'User', name: 'notes-mcp' });
  await bind('clusterrolebindings', 'nodes', oncall);
  for (const name of ['view', 'act']) await bind('namespaces/shop/rolebindings', name, oncall);
}

export async function crashingPods({ api }: Cluster): Promise<string[]> {
  type Pod = { metadata: { name: string }; status: { containerStatuses?: { ready: boolean }[] } };
  const { items } = await api<{ items: Pod[] }>('/api/v1/namespaces/shop/pods');
  return items
    .filter(({ status }) => status.containerStatuses?.some(({ ready }) => !ready))
    .map((pod) => pod.metadata.name);
}

/** Deploys the shop, and then the bad release, which leaves one of the checkout's three pods working. */
export async function deployShop(cluster: Cluster): Promise<void> {
  const { api } = cluster;
  await api('/api/v1/namespaces', { metadata: { name: 'shop' } });
  await grantRights(cluster);
  await waitUntil('the namespace', () => api('/api/v1/namespaces/shop/serviceaccounts/default').then(Boolean));
  for (const one of [container('storefront', '7.1.0'), container('cart', '2.0.3'), GOOD]) {
    const labels = { app: one.name };
    const template = { metadata: { labels }, spec: { containers: [one] } };
    const strategy = { rollingUpdate: { maxUnavailable: 2, maxSurge: 0 } };
    await api(DEPLOYMENTS, {
      metadata: { name: one.name },
      spec: { replicas: 3, selector: { matchLabels: labels }, strategy, template },
    });
  }
  type Deployment = { status: { readyReplicas?: number } };
  await waitUntil(
    'the shop',
    async () => (await api<Deployment>(`${DEPLOYMENTS}/checkout`)).status.readyReplicas === 3,
  );
  const annotations = { 'kubernetes.io/change-cause': 'Release 1.5.0: new settings for payments' };
  await api(
    `${DEPLOYMENTS}/checkout`,
    { metadata: { annotations }, spec: { template: { spec: { containers: [BAD] } } } },
    'PATCH',
  );
  await waitUntil('the bad deploy', async () => (await crashingPods(cluster)).length === 2);
}

/** Half an hour of ordinary lines, and errors from `deployedAt` on. */
export async function fillLogs({ api }: OpenSearch, deployedAt: number | undefined): Promise<void> {
  const now = Date.now();
  const line = (time: number, service: string, level: string, message: string) =>
    `{"index":{}}\n${JSON.stringify({ '@timestamp': new Date(time).toISOString(), service, level, message })}\n`;
  const lines = Array.from({ length: 1800 }, (_, at) =>
    line(now - at * 1000, at % 2 ? 'cart' : 'storefront', 'INFO', `GET /products/${at} 200 ${10 + (at % 40)}ms`),
  );
  for (let at = 0; deployedAt && at < 140; at++) {
    const time = deployedAt + ((now - deployedAt) * at) / 140;
    lines.push(line(time, 'storefront', 'ERROR', `POST /pay 503: checkout is overloaded, order ${48_100 + at}`));
    if (at % 14 === 0) lines.push(line(time, 'checkout', 'ERROR', CRASH));
  }
  await api('/logs-shop/_bulk?refresh=true', lines.join(''));
}
