import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../../cli/project/package-root.ts';
import { startGitea as startEmptyGitea } from '../../examples/incident/servers/gitea.ts';
import { GITEA_PASSWORD } from '../../examples/incident/servers/tickets.ts';
import { freePorts, tempFolder } from './processes.ts';

/** Where .ci/run installs conda-forge's build. */
export const INSTALLED = process.env.GITEA ?? packagePath('.ci/tools/gitea/bin/gitea');

export const ISSUES = [
  { title: 'Replica lag on the billing database', body: 'The replica is 40 minutes behind.' },
  { title: 'Disk full on the build runner', body: 'Old images fill /var/lib/docker.' },
  { title: 'Promote the replica in the second region', body: 'Planned for Tuesday.' },
];

/**
 * A real Gitea, whose repository acme/ops holds `ISSUES`. `url` is its API's, `token` the value of an `authorization`
 * header, and `spec` the path of its own Swagger document. `api` calls it directly.
 */
export async function startGitea() {
  const folder = tempFolder();
  const gitea = await startEmptyGitea(INSTALLED, folder.path, await freePorts());
  const stop = () => gitea.stop().finally(folder.stop);
  const spec = join(folder.path, 'gitea.json');
  try {
    writeFileSync(spec, await (await fetch(new URL('/swagger.v1.json', gitea.url))).text());
    await gitea.api('/user/repos', { name: 'ops', private: true });
    for (const issue of ISSUES) await gitea.api('/repos/acme/ops/issues', issue);
  } catch (error) {
    await stop();
    throw error;
  }
  return { ...gitea, spec, stop };
}

/** What a person does at Gitea's own pages, in a real browser, from our Connect button until they are back. */
export async function agreeAtGitea(page, username) {
  await page.locator('#user_name').fill(username);
  await page.locator('#password').fill(GITEA_PASSWORD);
  await page.getByRole('button', { name: 'Sign In', exact: true }).click();
  await page.getByRole('button', { name: 'Authorize Application' }).click();
  await page.getByRole('heading', { name: /is connected$/ }).waitFor();
}

/** Writes the config that docs/openapi.md begins with, beside the document of `gitea` and with its address. */
export function writeManualConfig({ url, spec }) {
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(packagePath('docs/openapi.md'), 'utf8'));
  const path = join(dirname(spec), 'notes-mcp.config.ts');
  writeFileSync(path, example.replace('https://git.example.com/api/v1', url));
  return path;
}
