import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { packagePath } from '../../cli/project/package-root.ts';
import { kubernetes, secret } from '../../lib/index.ts';
import { startCluster } from '../support/cluster.ts';
import { shared } from '../support/use.ts';
import { startWith } from './stack.ts';

const PASSWORD = 'swordfish-prod';
const KEY_LINE = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj';
const numbered = (count, line) => Array.from({ length: count }, (_, at) => line(at));
const spelt = (number) => String(number).replace(/\d/g, (digit) => 'abcdefghij'[digit]);
const CONDUCT = {
  crashing: { exitCode: 1, lines: ['starting', 'FATAL: no such table'] },
  greedy: { exitCode: 137 },
  chatty: {
    lines: [
      ...numbered(6000, (at) => `GET /cart/${at} ${at === 5000 ? 503 : 200} in ${at % 97}ms`),
      ...[`-----BEGIN PRIVATE${' '}KEY-----`, KEY_LINE, KEY_LINE, `-----END PRIVATE${' '}KEY-----`],
      'panic: out of range',
      ...numbered(200, (at) => `\t/app/handlers/checkout.go:${at}`),
    ],
  },
  wordy: { lines: [...numbered(3000, (at) => `${spelt(at)} ${'long '.repeat(400)}`), 'the last words'] },
};

const cluster = shared(() => startCluster(({ image }) => CONDUCT[image] ?? {}));
const create = (namespace, plural, body) =>
  cluster.api(
    `/api${/^(deploy|stateful|daemon)/.test(plural) ? 's/apps' : ''}/v1/namespaces/${namespace}/${plural}`,
    body,
  );
const pathOf = (name, plural = 'deployments') => `/apis/apps/v1/namespaces/shop/${plural}/${name}`;
const pod = (name, image, spec) => ({ metadata: { name }, spec: { containers: [{ name: 'app', image }], ...spec } });
const template = (app, container) => ({
  metadata: { labels: { app } },
  spec: { containers: [{ name: 'app', ...container }] },
});
const until = (check) => vi.waitFor(check, { timeout: 80_000, interval: 300 });

function settled(name, plural) {
  return until(async () => {
    const { metadata, status } = await cluster.api(pathOf(name, plural));
    expect(status.observedGeneration).toBe(metadata.generation);
    expect(status.updatedReplicas ?? status.updatedNumberScheduled).toBeGreaterThan(0);
  });
}

async function deploy(name, container, { plural = 'deployments', ...spec } = {}) {
  const selector = { matchLabels: { app: name } };
  await create('shop', plural, {
    metadata: { name },
    spec: { selector, template: template(name, container), ...spec },
  });
  await settled(name, plural);
}

async function redeploy(name, container, plural) {
  const annotations = { 'kubernetes.io/change-cause': `release ${container.image}` };
  await cluster.api(
    pathOf(name, plural),
    { metadata: { annotations }, spec: { template: template(name, container) } },
    'PATCH',
  );
  await settled(name, plural);
}

/** The rights are exactly the manual's, applied with the real kubectl. */
function followManual() {
  const manual = readFileSync(packagePath('docs/systems.md'), 'utf8');
  const folder = dirname(cluster.kubeconfig);
  writeFileSync(join(folder, 'role.yaml'), /```yaml\n(apiVersion.*?)```/s.exec(manual)[1]);
  const commands = [
    'kubectl create -f role.yaml',
    /```sh\n(kubectl.*?)```/s.exec(manual)[1],
    'kubectl create clusterrolebinding platform --clusterrole cluster-admin --group notes-mcp:platform',
  ];
  const PATH = [packagePath('.ci/tools/kubernetes/bin'), '/bin'].join(delimiter);
  execSync(`set -e\n${commands.join('\n')}`, {
    cwd: folder,
    env: { PATH, HOME: folder, KUBECONFIG: cluster.kubeconfig },
  });
}

const stack = shared(async () => {
  for (const name of ['shop', 'bank', 'logs', 'crowd', 'empty']) {
    await cluster.api('/api/v1/namespaces', { metadata: { name } });
    await until(() => cluster.api(`/api/v1/namespaces/${name}/serviceaccounts/default`));
  }
  followManual();
  await deploy('web', { image: 'fine' });
  const api = {
    url: cluster.url,
    credential: { header: 'authorization', value: secret('TOKEN') },
    tls: { ca: cluster.ca },
  };
  const options = { allow: ['oncall', 'platform'], api };
  const rules = [{ require: "args.name != 'till'", message: 'Never the till.' }];
  const services = {
    cluster: kubernetes({ ...options, actions: { restart: {}, scale: {}, rollback: {} } }),
    narrow: kubernetes({
      ...options,
      namespaces: ['shop', 'empty'],
      actions: { restart: { rules, approval: 'none' } },
    }),
    shared: kubernetes({ ...options, impersonate: false }),
  };
  return startWith(services, { TOKEN: `Bearer ${cluster.tokens['notes-mcp']}` });
});
const asAdmin = (tool, args) => stack.use(tool, args, 'platform-dev');

describe('who is calling', () => {
  test("two people get different answers from the cluster's own RBAC", async () => {
    await create('bank', 'pods', pod('vault', 'fine'));
    const asked = { kind: 'pods', namespace: 'bank' };
    expect((await asAdmin('cluster_list', asked)).table[1]).toMatch(/^vault /);
    expect((await stack.use('cluster_list', asked)).error).toMatch(
      /User "notes-mcp:person:oncall-dev" cannot list resource "pods"/,
    );
    expect((await stack.use('cluster_problems')).hint).toMatch(/^Name a namespace/);
  });

  test('what a person may not read is named, and the rest is answered', async () => {
    expect((await stack.use('narrow_problems')).notChecked).toMatch(
      /you may not list .*pods.* in empty; you may not list nodes$/,
    );
  });

  test('without impersonation the cluster sees the credential, which may read nothing', async () => {
    expect((await asAdmin('shared_list', { kind: 'pods', namespace: 'shop' })).error).toMatch(
      /User "notes-mcp" cannot list/,
    );
  });

  test.each([
    ['problems', {}],
    ['changes', {}],
    ['list', { kind: 'pods' }],
    ['describe', { kind: 'pod', name: 'vault' }],
    ['logs', { pod: 'vault' }],
    ['restart', { name: 'vault' }],
    ['list', { kind: 'namespaces' }],
    ['describe', { kind: 'ns', name: 'bank' }],
  ])('namespaces keeps %s %j from an administrator', async (tool, args) => {
    expect((await asAdmin(`narrow_${tool}`, { ...args, namespace: 'bank' })).error).toMatch(
      /out of this service's reach/,
    );
  });

  test('namespaces also narrows a list that names none', async () => {
    expect(JSON.stringify(await asAdmin('cluster_list', { kind: 'sa' }))).toContain('bank');
    expect((await asAdmin('narrow_list', { kind: 'sa' })).table.map((row) => row.split(' ')[0])).toEqual([
      'NAMESPACE',
      'empty',
      'shop',
    ]);
  });
});

describe('list and describe', () => {
  test.each(['no', 'Node', 'nodes', 'nodes.v1.'])('the kind %s is read as kubectl reads it', async (kind) => {
    expect((await asAdmin('cluster_list', { kind })).table).toEqual([
      expect.stringMatching(/^NAME +STATUS/),
      expect.stringMatching(/^node-1 +Ready/),
    ]);
  });

  test('a custom resource has its own names and columns', async () => {
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const additionalPrinterColumns = [{ name: 'Depth', type: 'integer', jsonPath: '.spec.depth' }];
    await cluster.api('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
      metadata: { name: 'queues.example.com' },
      spec: {
        group: 'example.com',
        scope: 'Namespaced',
        names: { plural: 'queues', kind: 'Queue', shortNames: ['q'] },
        versions: [{ name: 'v2', served: true, storage: true, schema, additionalPrinterColumns }],
      },
    });
    const queue = { apiVersion: 'example.com/v2', kind: 'Queue', metadata: { name: 'mail' }, spec: { depth: 7 } };
    await until(() => cluster.api('/apis/example.com/v2/namespaces/bank/queues', queue));
    for (const kind of ['q', 'Queue', 'queues.example.com', 'queues.v2.example.com'])
      await until(async () =>
        expect((await asAdmin('cluster_list', { kind })).table).toEqual(['NAMESPACE  NAME  DEPTH', 'bank  mail  7']),
      );
    expect((await asAdmin('cluster_describe', { kind: 'q', namespace: 'bank', name: 'queue/mail' })).spec).toEqual({
      depth: 7,
    });
    expect((await asAdmin('cluster_list', { kind: 'all', namespace: 'bank' })).table).toContain('# pods');
    expect((await asAdmin('cluster_list', { kind: 'po,q', namespace: 'bank' })).found).toBe('1 pod, 1 queue in bank');
  });

  test('an empty answer tells an unknown name from no data', async () => {
    expect(await asAdmin('cluster_list', { kind: 'pods', namespace: 'empty' })).toMatchObject({
      found: '0 pods in empty',
      table: [],
    });
    for (const [tool, args] of [
      ['list', { kind: 'pods' }],
      ['problems', {}],
      ['changes', {}],
    ])
      expect((await asAdmin(`cluster_${tool}`, { ...args, namespace: 'shoop' })).error).toMatch(
        /namespaces "shoop" not found/,
      );
    expect((await asAdmin('cluster_list', { kind: 'deploymnts' })).hint).toMatch(/^The nearest: deployments/);
  });

  test.each([
    { kind: 'pods/exec', name: 'vault' },
    { kind: 'pods', name: 'vault/exec' },
    { kind: 'pods', name: 'pods/vault/log' },
    { kind: 'pods', name: '../secrets/db' },
    { kind: 'pods', name: 'secret/db' },
    { kind: 'nodes', name: 'node/node-1/proxy' },
  ])('%j reaches no other path', async (args) => {
    expect((await asAdmin('cluster_describe', { ...args, namespace: 'bank' })).error).toMatch(
      /has no kind|part of a path|one kind/,
    );
  });

  test("a Secret's values leave by no tool", async () => {
    const annotations = {
      'kubectl.kubernetes.io/last-applied-configuration': '{"x":"plainvalue"}',
      copy: 'plainvalue',
    };
    await create('bank', 'secrets', { metadata: { name: 'db', annotations }, stringData: { colour: 'plainvalue' } });
    const answers = [];
    for (const kind of ['secret', 'Secrets', 'secrets.v1.']) {
      answers.push(
        await asAdmin('cluster_describe', { kind, namespace: 'bank', name: 'db' }),
        await asAdmin('cluster_list', { kind }),
      );
    }
    expect(answers[0]).toMatchObject({ kind: 'Secret', name: 'db', holds: ['colour'] });
    expect(answers[1].table[1]).toMatch(/^bank +db +Opaque +1 /);
    expect(JSON.stringify(answers)).not.toMatch(new RegExp(`plainvalue|${btoa('plainvalue').slice(0, 12)}`));
  });

  test('an object comes with its events, and without bookkeeping', async () => {
    await until(async () => {
      const described = await stack.use('cluster_describe', { kind: 'deploy', namespace: 'shop', name: 'web' });
      expect(described).toMatchObject({
        spec: { replicas: 1 },
        status: { readyReplicas: 1 },
        events: [expect.stringMatching(/Scaled up/)],
      });
      expect(JSON.stringify(described)).not.toMatch(/managedFields|resourceVersion|terminationMessage/);
    });
    expect((await asAdmin('cluster_describe', { kind: 'pod', namespace: 'bank', name: 'vault' })).spec.nodeName).toBe(
      'node-1',
    );
  });
});

describe('logs', () => {
  async function logs(image, args) {
    await create('logs', 'pods', pod(image, image)).catch(() => undefined);
    await until(async () =>
      expect((await cluster.api(`/api/v1/namespaces/logs/pods/${image}`)).status.phase).toBe('Running'),
    );
    return asAdmin('cluster_logs', { namespace: 'logs', pod: image, ...args });
  }

  test('the last line stays, and so does the panic above a long stack', async () => {
    const { lines, checked } = await logs('chatty');
    expect(lines.at(-1)).toBe('\t/app/handlers/checkout.go:199');
    expect(lines.slice(0, 2)).toEqual(['panic: out of range', expect.stringMatching(/^\[cut: \d+ earlier lines/)]);
    expect(checked).toMatch(/^the newest 499\d lines, from/);
  });

  test('repeats are folded, and one failure among them is not', async () => {
    expect((await logs('chatty', { contains: 'get /CART' })).lines).toEqual([
      'GET /cart/5000 503 in 53ms',
      '(5999 like this) GET /cart/5999 200 in 82ms',
    ]);
  });

  test('contains finds no line of a private key', async () => {
    expect(await logs('chatty', { contains: KEY_LINE.slice(0, 8) })).toMatchObject({
      lines: [],
      checked: expect.stringMatching(/0 hold that text/),
    });
  });

  test('a log that is larger than a reply may be keeps its end', async () => {
    expect((await logs('wordy')).lines.at(-1)).toBe('the last words');
    expect((await logs('wordy', { since: '10s' })).checked).toMatch(/^all 1[01] lines/);
  });

  test('what is missing is named', async () => {
    expect((await logs('fine')).checked).toBe('the container logged nothing');
    expect((await logs('fine', { previous: true })).error).toMatch(/previous terminated container "app"/);
    expect(await logs('fine', { container: 'ap' })).toEqual({
      error: 'fine has no container ap',
      hint: 'It has: app.',
    });
  });
});

describe('a bad deploy', () => {
  const env = (password) => [{ name: 'DB_PASSWORD', value: password }];
  const names = { namespace: 'shop', name: 'cart' };

  test('problems, logs and changes tell it, and no password', async () => {
    await deploy('cart', { image: 'fine', env: env(PASSWORD), args: ['--password', PASSWORD] }, { replicas: 2 });
    await redeploy('cart', { image: 'crashing', env: env(`${PASSWORD}2`) });
    await until(async () =>
      expect((await stack.use('cluster_problems', { namespace: 'shop' })).problems).toMatchObject([
        {
          name: 'deployment/cart',
          pods: [{ count: 1, reason: 'CrashLoopBackOff', detail: expect.stringContaining('exit code 1') }],
        },
      ]),
    );
    expect(await stack.use('cluster_logs', { namespace: 'shop', pod: 'deploy/cart', previous: true })).toMatchObject({
      lines: expect.arrayContaining(['FATAL: no such table']),
      notChecked: expect.stringMatching(/^the other pods of deploy\/cart: cart-/),
    });
    const { rollouts } = await stack.use('cluster_changes', { namespace: 'shop' });
    const last = rollouts.findLast(({ name }) => name === 'deployment/cart');
    expect(last).toMatchObject({ revision: 2, cause: 'release crashing' });
    expect(last.changed[0]).toEqual({ name: 'app.image', from: 'fine', to: 'crashing' });
    expect(last.changed.map(({ name }) => name)).toContain('app.env.DB_PASSWORD');
    expect(JSON.stringify(rollouts)).not.toContain(PASSWORD);
  });

  test("a rollback brings back the very template, in the person's name", async () => {
    const before = await cluster.api(pathOf('cart'));
    const { page, ...result } = await stack.approved('cluster_rollback', names);
    expect(result.done).toBe('Roll shop/cart back from revision 2 to 1');
    expect(page + JSON.stringify(result)).not.toContain(PASSWORD);
    const { spec } = await cluster.api(pathOf('cart'));
    expect(spec.template).toMatchObject(
      template('cart', { image: 'fine', env: env(PASSWORD), args: ['--password', PASSWORD] }),
    );
    expect({ ...spec, template: 0 }).toEqual({ ...before.spec, template: 0 });
    await until(async () => expect((await stack.use('cluster_problems', { namespace: 'shop' })).problems).toEqual([]));
    expect((await stack.use('cluster_changes', { namespace: 'shop' })).rollouts.at(-1)).toMatchObject({
      revision: 3,
      note: expect.stringMatching(/^back to revision 1/),
    });
    expect(JSON.parse(readFileSync(cluster.auditLog, 'utf8').trim().split('\n').at(-1))).toMatchObject({
      verb: 'patch',
      impersonatedUser: {
        username: 'notes-mcp:person:oncall-dev',
        groups: expect.arrayContaining(['notes-mcp:oncall']),
      },
    });
  });

  test.each([
    ['rollback', { revision: 9 }, 'shop/cart has no revision 9'],
    ['rollback', { revision: 1 }, 'shop/cart already runs revision 1'],
    ['rollback', { name: 'web' }, 'shop/web has no earlier revision'],
    ['scale', { replicas: 2 }, 'shop/cart already has 2 replicas'],
    ['restart', { name: 'nothing' }, 'Kubernetes says: deployments.apps "nothing" not found'],
    ['restart', { name: 'pod/cart' }, 'this tool takes no pod'],
  ])('nobody is asked to approve %s %j', async (tool, args, error) => {
    expect((await stack.use(`cluster_${tool}`, { ...names, ...args })).error).toBe(error);
  });

  test('scale and restart change only what they name', async () => {
    const { spec } = await cluster.api(pathOf('cart'));
    expect((await stack.approved('cluster_scale', { ...names, replicas: 3 })).done).toBe('Scale shop/cart from 2 to 3');
    expect((await cluster.api(pathOf('cart'))).spec).toEqual({ ...spec, replicas: 3 });
    await stack.approved('cluster_restart', names);
    spec.template.metadata.annotations = { 'kubectl.kubernetes.io/restartedAt': expect.any(String) };
    expect((await cluster.api(pathOf('cart'))).spec).toEqual({ ...spec, replicas: 3 });
  });

  test.each([
    ['statefulsets', 'sts/db', 'statefulset/db'],
    ['daemonsets', 'daemonset.apps/db', 'daemonset/db'],
  ])('one of the %s is rolled back too', async (plural, name, plain) => {
    await deploy('db', { image: 'one' }, { plural });
    await redeploy('db', { image: 'two', env: [{ name: 'MODE', value: 'fast' }] }, plural);
    expect((await stack.approved('cluster_rollback', { namespace: 'shop', name })).done).toBe(
      `Roll shop/${plain} back from revision 2 to 1`,
    );
    const [container] = (await cluster.api(pathOf('db', plural))).spec.template.spec.containers;
    expect([container.image, container.env]).toEqual(['one', undefined]);
    await cluster.api(pathOf('db', plural), undefined, 'DELETE');
  });

  test('no other spelling of a name gets round a rule', async () => {
    await deploy('till', { image: 'fine' });
    for (const name of ['till', 'deployment/till', 'Deploy/till'])
      expect((await stack.use('narrow_restart', { namespace: 'shop', name })).error).toMatch(
        /Never the till|one spelling/,
      );
    expect((await cluster.api(pathOf('till'))).metadata.generation).toBe(1);
  });
});

test('problems tells of nodes, claims, jobs and pods that never ran, the node first', async () => {
  const setStatus = (path, status) => cluster.api(`${path}/status`, { status }, 'PATCH');
  const conditions = [{ type: 'Ready', status: 'Unknown', reason: 'NodeStatusUnknown' }];
  await cluster.api('/api/v1/nodes', { metadata: { name: 'node-2' }, status: { conditions } });
  onTestFinished(() => cluster.api('/api/v1/nodes/node-2', undefined, 'DELETE'));
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  await create('bank', 'persistentvolumeclaims', { metadata: { name: 'data' }, spec });
  const involvedObject = { kind: 'PersistentVolumeClaim', namespace: 'bank', name: 'data' };
  await create('bank', 'events', {
    metadata: { name: 'data.1' },
    involvedObject,
    type: 'Warning',
    reason: 'ProvisioningFailed',
  });
  const jobs = '/apis/batch/v1/namespaces/bank/jobs';
  await cluster.api(jobs, {
    metadata: { name: 'backup' },
    spec: { template: pod('backup', 'fine', { restartPolicy: 'Never' }) },
  });
  const failed = ['FailureTarget', 'Failed'].map((type) => ({ type, status: 'True', reason: 'BackoffLimitExceeded' }));
  await setStatus(`${jobs}/backup`, { startTime: new Date().toISOString(), conditions: failed });
  const waiting = { reason: 'ImagePullBackOff', message: 'no such image' };
  const statuses = {
    big: {
      conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: 'Insufficient cpu' }],
    },
    typo: {
      containerStatuses: [
        { name: 'app', image: 'fine', imageID: '', ready: false, restartCount: 0, state: { waiting } },
      ],
    },
  };
  for (const [name, status] of Object.entries(statuses)) {
    await create('bank', 'pods', pod(name, 'fine', { nodeSelector: { gpu: 'yes' } }));
    await setStatus(`/api/v1/namespaces/bank/pods/${name}`, status);
  }
  expect((await asAdmin('cluster_problems', { namespace: 'bank' })).problems).toMatchObject([
    { name: 'node/node-2', why: 'NotReady (NodeStatusUnknown)' },
    { name: 'persistentvolumeclaim/data', why: 'Pending', warning: expect.stringContaining('ProvisioningFailed') },
    { name: 'pod/big', pods: [{ reason: 'Unschedulable', detail: 'Insufficient cpu' }] },
    { name: 'pod/typo', pods: [{ reason: 'ImagePullBackOff', detail: 'no such image' }] },
    { name: 'job/backup', why: 'BackoffLimitExceeded' },
  ]);
});

test('among 2,000 pods, problems finds the three that are broken, and list shows them first', {
  timeout: 600_000,
}, async () => {
  const broken = { 7: 'crashing', 1000: 'greedy' };
  const env = numbered(40, (at) => ({ name: `SETTING_${at}`, value: 'x'.repeat(20) }));
  const make = (at) => ({
    metadata: { name: `pod-${String(at).padStart(4, '0')}` },
    spec: {
      containers: [{ name: 'app', image: broken[at] ?? 'fine', env }],
      ...(at === 1999 ? { nodeSelector: { gpu: 'yes' } } : { nodeName: 'node-1' }),
    },
  });
  for (let from = 0; from < 2000; from += 20)
    await Promise.all(numbered(20, (at) => create('crowd', 'pods', make(from + at))));
  const pending = '/api/v1/namespaces/crowd/pods?fieldSelector=status.phase=Pending&limit=2';
  const isLastOne = async () => expect((await cluster.api(pending)).items).toHaveLength(1);
  await vi.waitFor(isLastOne, { timeout: 400_000, interval: 3000 });

  const { checked, problems, notChecked } = await asAdmin('cluster_problems', { namespace: 'crowd' });
  expect([checked, notChecked]).toEqual(['2000 pods, 1 node, in crowd', undefined]);
  expect(problems).toMatchObject([
    { name: 'pod/pod-0007', pods: [{ reason: 'CrashLoopBackOff' }] },
    { name: 'pod/pod-1000', pods: [{ detail: expect.stringContaining('OOMKilled') }] },
    { name: 'pod/pod-1999', pods: [{ reason: 'Pending' }] },
  ]);
  const { table, leftOut } = await asAdmin('cluster_list', { kind: 'pods', namespace: 'crowd' });
  expect(
    table
      .slice(1, 4)
      .map((row) => row.slice(0, 8))
      .sort(),
  ).toEqual(['pod-0007', 'pod-1000', 'pod-1999']);
  expect(leftOut).toContain(`${2001 - table.length} pods (${2001 - table.length} Running)`);
});
