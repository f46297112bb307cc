import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { defineConfig, openapi, secret } from '../../../lib/index.ts';
import { startCluster } from '../../support/cluster.ts';
import { rpc } from '../../support/events.ts';
import { startInProcess } from '../../support/in-process.ts';
import { tempFolder } from '../../support/processes.ts';
import { shared } from '../../support/use.ts';

// Tools made from the documents that a real API server publishes, with no code of their own.

const SHOP = '/api/v1/namespaces/default';
const LINES = [...Array.from({ length: 499 }, (_, at) => `request ${at} served ${'.'.repeat(100)}`), 'panic: nil map'];
const fixed = { namespace: 'default' };
const writes = { writes: true, approval: 'none' };
const tools = {
  pods: {
    operation: 'listCoreV1NamespacedPod',
    fixed,
    arguments: ['limit', 'continue'],
    fields: ['items.metadata.name'],
  },
  pod: { operation: 'readCoreV1NamespacedPod', fixed, arguments: ['name'] },
  patch: { operation: 'patchCoreV1NamespacedPod', fixed, arguments: ['name', 'body'], ...writes },
  log: { operation: 'readCoreV1NamespacedPodLog', fixed, arguments: ['name', 'container', 'tailLines'] },
  secrets: { operation: 'listCoreV1NamespacedSecret', fixed },
  values: { operation: 'listCoreV1NamespacedSecret', fixed, fields: ['items.data'] },
};
const env = [{ name: 'DB_PASSWORD', value: 'swordfish' }];
const containers = [
  { name: 'app', image: 'shop:1', env, args: ['--password', 'swordfish'] },
  { name: 'proxy', image: 'proxy:1' },
];

const folder = shared(tempFolder);
const cluster = shared(async () => {
  const started = await startCluster(() => ({ lines: LINES }));
  await started.api(`${SHOP}/secrets`, { metadata: { name: 'db' }, stringData: { host: 'db1.internal' } });
  for (const name of ['a', 'b', 'c']) await started.api(`${SHOP}/pods`, { metadata: { name }, spec: { containers } });
  return started;
});

describe.each(['/openapi/v2', '/openapi/v3/api/v1'])('from %s', (address) => {
  const stack = shared(async () => {
    const [spec, ca] = [join(folder.path, 'spec.json'), join(folder.path, 'ca.pem')];
    writeFileSync(spec, JSON.stringify(await cluster.api(address)));
    writeFileSync(ca, cluster.ca);
    const api = { url: cluster.url, tls: { ca }, credential: { header: 'authorization', value: secret('TOKEN') } };
    const config = defineConfig({ services: { cluster: openapi({ allow: ['platform'], spec, api, tools }) } });
    return startInProcess({ config, secrets: { TOKEN: `Bearer ${cluster.tokens.admin}` } });
  });
  async function text(name, args = {}) {
    const { result } = (await stack.send(rpc('tools/call', { name, arguments: args }), { service: 'cluster' })).json;
    return result.content[0].text;
  }
  const value = async (name, args) => JSON.parse(await text(name, args));

  test('pods are listed page by page', async () => {
    const first = await value('pods', { limit: 2 });
    const last = await value('pods', { limit: 2, ...JSON.parse(/\{.*\}/.exec(first._next)[0]) });
    expect([...first.items, ...last.items].map(({ metadata }) => metadata.name)).toEqual(['a', 'b', 'c']);
    expect(last._next).toBeUndefined();
  });

  test('a pod is read with nothing changed but its two passwords, and a missing one is not found', async () => {
    await expect
      .poll(async () => (await cluster.api(`${SHOP}/pods/a`)).status.phase, { timeout: 30_000 })
      .toBe('Running');
    const stored = JSON.stringify(await cluster.api(`${SHOP}/pods/a`));
    expect(await text('pod', { name: 'a' })).toBe(stored.replaceAll('swordfish', '[redacted: password]'));
    expect((await value('pod', { name: 'z' })).error).toMatch(/found nothing/);
  });

  test('an object patches one container and spares the other, and a list is applied as JSON Patch', async () => {
    const images = async (body) =>
      (await value('patch', { name: 'b', body })).spec.containers.map(({ image }) => image);
    expect(await images({ spec: { containers: [{ name: 'app', image: 'shop:2' }] } })).toEqual(['shop:2', 'proxy:1']);
    expect(await images([{ op: 'replace', path: '/spec/containers/0/image', value: 'shop:3' }])).toEqual([
      'shop:3',
      'proxy:1',
    ]);
  });

  test('a log is text, and keeps its panic', async () => {
    const log = (more) => text('log', { name: 'a', container: 'app', ...more });
    expect(await log({ tailLines: 1 })).toBe('panic: nil map\n');
    expect(await log()).toMatch(/^request 0 .*\n\[cut: .*\npanic: nil map\n$/s);
  });

  test.each(['secrets', 'values'])('%s shows the keys of a Secret, and no value', async (tool) => {
    expect((await value(tool)).items.map(({ data }) => data)).toEqual([{ host: '[redacted: secret]' }]);
  });
});
