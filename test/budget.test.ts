// What speed rests on and a clock is not needed for: the size of each bundle, and the calls that a warm search makes.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { packagePath } from '../cli/package-root.ts';
import { buildBundles } from '../cli/project/bundles.ts';
import { buildLock } from '../cli/project/lock-file.ts';
import { loadProject } from '../cli/project/project.ts';
import { buildPlan } from '../lib/config/plan.ts';
import { notes, remote } from '../lib/index.ts';
import { SAMPLE_NOTES } from '../lib/services/notes/sources/sample.ts';
import { startMockIssuer } from './support/mock-issuer.ts';
import { tempFolder } from './support/processes.ts';
import { remoteOptions } from './support/remote-server.ts';
import { startTableProxy } from './support/table-proxy.ts';
import { ids, own, ownStack } from './support/use.ts';

test("the bundles stay small, and the gateway's holds no code of a service or of the config", async () => {
  const { path } = await own(tempFolder());
  const project = await loadProject(packagePath());
  const plan = buildPlan(project.config, { name: 'sandbox', isLocal: false });
  const built = await buildBundles(project, plan, buildLock(project.config), path);
  const kilobytes = (name) => statSync(join(path, `${name}.mjs`)).size / 1024;
  expect(kilobytes('gateway')).toBeLessThan(250);
  expect(kilobytes('mcp')).toBeLessThan(750);

  const ofServices = (name) =>
    Object.keys(built[name].inputs).filter((file) => /^lib\/(services|server|tools)\/|^notes-mcp\.config/.test(file));
  const ofSignIn = (name) =>
    Object.keys(built[name].inputs).filter((file) => /lib\/sign-in\/|oidc-provider/.test(file));
  expect([...ofSignIn('gateway'), ...ofSignIn('mcp')]).toEqual([]);
  expect(kilobytes('sign-in')).toBeLessThan(1100);
  expect(ofServices('gateway')).toEqual([]);
  expect(ofServices('mcp')).toContain('lib/services/notes/run.ts');
});

test('only a project with a remote service, or with rules, has the code for them in its gateway', async () => {
  const { path } = await own(tempFolder());
  async function gatewayOf(services) {
    const project = { root: packagePath(), config: { services } };
    const plan = buildPlan(project.config, { name: 'sandbox', isLocal: false });
    const { inputs } = (await buildBundles(project, plan, buildLock(project.config), path)).gateway;
    return { files: Object.keys(inputs).join(' '), kilobytes: statSync(join(path, 'gateway.mjs')).size / 1024 };
  }
  expect((await gatewayOf({ notes: notes() })).files).not.toMatch(/stores\/approval|gateway\/remote|@cfworker/);
  const { files, kilobytes } = await gatewayOf({ db: remote(remoteOptions({ url: 'https://db.example/mcp' })) });
  expect(files).toContain('@cfworker');
  expect(files).not.toMatch(/lib\/services|cel-js/);
  expect(kilobytes).toBeLessThan(340);
  const tools = { echo: { rules: [{ require: 'true', message: 'Never.' }] } };
  const ruled = remote({ ...remoteOptions({ url: 'https://db.example/mcp' }), tools });
  expect((await gatewayOf({ db: ruled })).files).toContain('cel-js');
});

test("a warm search makes three table calls, reads the notes' version once in 10 s, and asks the issuer nothing", async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: Math.floor(Date.now() / 60_000) * 60_000 });
  onTestFinished(() => vi.useRealTimers());
  const issuer = await own(startMockIssuer());
  const stack = await ownStack({ notes: SAMPLE_NOTES, settings: { NOTES_ISSUER: issuer.url } });
  const proxy = await own(startTableProxy(stack.parts.dynamodb.url));
  const watched = { AWS_ENDPOINT_URL_DYNAMODB: proxy.url };
  Object.assign(stack.handlers, { gateway: stack.newGateway(watched), mcp: stack.newMcp(watched) });
  const token = await issuer.sign({
    aud: stack.url,
    sub: 'a',
    client_id: 'b',
    scope: 'notes:read',
    groups: ['oncall'],
  });

  async function callsOfSearch(afterMs) {
    vi.advanceTimersByTime(afterMs);
    proxy.calls.length = 0;
    issuer.requests.length = 0;
    expect(ids(await stack.call('search_notes_tool', { query: 'deploy' }, { token }))).toEqual(['n2']);
    return [
      ...proxy.calls.map(
        ({ operation, input }) => `${input.TableName ?? Object.keys(input.RequestItems)} ${operation}`,
      ),
      ...issuer.requests,
    ].sort();
  }

  // The two calls to `callers` are one wait, as test/callers shows; the audit record is the other.
  const warm = ['audit PutItem', 'callers BatchGetItem', 'callers UpdateItem'];
  expect(await callsOfSearch(0)).toContain('/keys');
  expect(await callsOfSearch(0)).toEqual(warm);
  expect(await callsOfSearch(9999)).toEqual(warm);
  expect(await callsOfSearch(1)).toEqual([...warm, 'notes GetItem']);
  expect(await callsOfSearch(9999)).toEqual(warm);
});
