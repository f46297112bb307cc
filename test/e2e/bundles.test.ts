// What a cold start rests on and a clock is not needed for: the size of each bundle, and what is in it.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildBundles } from '../../cli/project/bundles.ts';
import { buildLock } from '../../cli/project/lock-file.ts';
import { packagePath } from '../../cli/project/package-root.ts';
import { loadProject } from '../../cli/project/project.ts';
import { buildPlan } from '../../lib/config/plan.ts';
import { notes, remote } from '../../lib/index.ts';
import { tempFolder } from '../support/processes.ts';
import { remoteOptions } from '../support/remote-server.ts';
import { own } from '../support/use.ts';

test("the bundles stay small, and the gateway's holds no code of a service or of the config", async () => {
  const { path } = await own(tempFolder());
  const project = await loadProject(packagePath());
  const plan = buildPlan(project.config, { name: 'sandbox', isLocal: false });
  const built = await buildBundles(project, plan, buildLock(project.config), path);
  const kilobytes = (name) => statSync(join(path, `${name}.mjs`)).size / 1024;
  // Of each, 112 KB are the YAML parser, which runs only when a text needs it.
  expect(kilobytes('gateway')).toBeLessThan(420);
  expect(kilobytes('mcp')).toBeLessThan(860);

  const ofServices = (name) =>
    Object.keys(built[name].inputs).filter((file) => /^build\/lib\/(services|server)\/|^notes-mcp\.config/.test(file));
  const ofSignIn = (name) =>
    Object.keys(built[name].inputs).filter((file) => /lib\/sign-in\/|oidc-provider/.test(file));
  expect([...ofSignIn('gateway'), ...ofSignIn('mcp')]).toEqual([]);
  expect(kilobytes('sign-in')).toBeLessThan(1220);
  expect(ofServices('gateway')).toEqual([]);
  expect(ofServices('mcp')).toContain('build/lib/services/notes/run.js');
});

test('only a project with a remote service, or with rules, has the code for them in its gateway', async () => {
  const { path } = await own(tempFolder());
  async function gatewayOf(services) {
    const project = { root: packagePath(), config: { services } };
    const plan = buildPlan(project.config, { name: 'sandbox', isLocal: false });
    const { inputs } = (await buildBundles(project, plan, buildLock(project.config), path)).gateway;
    return { files: Object.keys(inputs).join(' '), kilobytes: statSync(join(path, 'gateway.mjs')).size / 1024 };
  }
  expect((await gatewayOf({ notes: notes() })).files).not.toMatch(/stores\/approval|upstream\/remote|@cfworker/);
  const { files, kilobytes } = await gatewayOf({ db: remote(remoteOptions({ url: 'https://db.example/mcp' })) });
  expect(files).toContain('@cfworker');
  expect(files).not.toMatch(/lib\/services|cel-js/);
  expect(kilobytes).toBeLessThan(490);
  const tools = { echo: { writes: false, rules: [{ require: 'true', message: 'Never.' }] } };
  const ruled = remote({ ...remoteOptions({ url: 'https://db.example/mcp' }), tools });
  expect((await gatewayOf({ db: ruled })).files).toContain('cel-js');
});
