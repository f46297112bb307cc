// The fixtures hold what each release's own `sls package` wrote, of the resources that hold data or
// whose address people have saved.
import { cpSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { packagePath } from '../../../cli/project/package-root.ts';
import released from '../../fixtures/release-1/stateful-resources.json' with { type: 'json' };
import second from '../../fixtures/release-2/stateful-resources.json' with { type: 'json' };
import third from '../../fixtures/release-3/stateful-resources.json' with { type: 'json' };
import { projectCopy, run } from '../../support/processes.ts';
import { keepFirstStack, upgradeSecond } from '../../support/upgrade.ts';
import { own } from '../../support/use.ts';
import { slsPackage, VARIANTS } from './variants.ts';

const packaged = inject('packaged');

/** Only these may differ. Add one only if CloudFormation's reference says that its update needs no replacement. */
const UPDATED_IN_PLACE = {
  'AWS::Cognito::UserPoolClient': ['CallbackURLs', 'ExplicitAuthFlows', 'RefreshTokenRotation'],
};

function lastingPartOf({ Type, DeletionPolicy, UpdateReplacePolicy, Properties = {} } = {}) {
  const lasting = Object.entries(Properties).filter(([name]) => !UPDATED_IN_PLACE[Type]?.includes(name));
  return { Type, DeletionPolicy, UpdateReplacePolicy, Properties: Object.fromEntries(lasting) };
}

function expectToKeep({ resources, outputs }, { Resources, Outputs }) {
  const lastingIn = (all) => Object.fromEntries(Object.keys(resources).map((id) => [id, lastingPartOf(all[id])]));
  expect(lastingIn(Resources)).toEqual(lastingIn(resources));
  // Without the formats' outputs, an earlier release's command refuses to change what this one stores.
  expect(Object.keys(Outputs)).toEqual(expect.arrayContaining(outputs.filter((name) => !name.endsWith('Format'))));
}

// This stack had its key for NOTES_OTHER_APIS alone. A hosted tool takes that place, as in release 3's stack below.
delete released.job.resources.SigningKey;

test.each(Object.keys(released))("a deploy over release 1's %s stack replaces nothing that holds data", (name) => {
  expectToKeep(released[name], packaged[name].template);
});

test('a project that sets no memory keeps the sizes that release 2 gave it', () => {
  const { Resources } = packaged.sandbox.template;
  const sizes = ['Gateway', 'Mcp', 'SignIn'].map((name) => Resources[`${name}LambdaFunction`].Properties.MemorySize);
  expect(sizes).toEqual([512, 1024, 1024]);
});

test("a checkout that kept release 1's serverless.yml packages today's stack", async () => {
  const { path } = await own(projectCopy());
  keepFirstStack(path);
  const { code, stdout, stderr } = await slsPackage(path, VARIANTS.assertion);
  expect(code, stdout + stderr).toBe(0);

  // A zip's key holds the time of packaging.
  const read = (file) => JSON.parse(readFileSync(file, 'utf8'), (key, value) => (key === 'S3Key' ? '' : value));
  const [kept, todays] = [join(path, '.serverless', basename(packaged.assertion.file)), packaged.assertion.file].map(
    read,
  );
  expect(kept).toEqual(todays);
});

const PROD = { stage: 'prod', params: {} };
const templateIn = (path) =>
  JSON.parse(readFileSync(join(path, '.serverless/cloudformation-template-update-stack.json')));

test("release 2's project is not packaged until it is locked again, and its stack then keeps all that holds data", async () => {
  const { path, notesMcp } = await own(projectCopy());
  cpSync(packagePath('test/fixtures/release-2/project'), path, { recursive: true });
  upgradeSecond(path);
  const stale = await slsPackage(path, PROD);
  expect([stale.code, stale.stdout + stale.stderr]).toEqual([1, expect.stringMatching(/is stale.*notes-mcp lock/s)]);

  // With a service named, no other is asked, and the remote one keeps the definitions that the lock has.
  expect(await run([...notesMcp, 'lock', '--service', 'notes'], { cwd: path })).toMatchObject({ code: 0 });
  const { code, stdout, stderr } = await slsPackage(path, PROD);
  expect(code, stdout + stderr).toBe(0);
  expectToKeep(second, templateIn(path));
});

test("release 3's stack keeps all that holds data", async () => {
  const { path, notesMcp } = await own(projectCopy());
  cpSync(packagePath('test/fixtures/release-3/project'), path, { recursive: true });
  expect(await run([...notesMcp, 'lock'], { cwd: path })).toMatchObject({ code: 0 });
  const { code, stdout, stderr } = await slsPackage(path, PROD);
  expect(code, stdout + stderr).toBe(0);
  expectToKeep({ resources: third.resources, outputs: second.outputs }, templateIn(path));
});
