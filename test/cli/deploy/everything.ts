// A project, as `init` writes it, with every feature that needs a right of AWS. features.ts uses each of them.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { packagePath } from '../../../cli/project/package-root.ts';
import { NOTES_MCP, run, tempFolder } from '../../support/processes.ts';
import { startRemoteServer } from '../../support/remote-server.ts';

export const SECRETS = Object.fromEntries(
  ['ROTA_KEY', 'ROTA_TENANT', 'BILLING_SECRET', 'DB_KEY', 'APP_SECRET', 'LOCK_TOKEN_PAGER'].map((name) => [
    name,
    `value-of-${name}`,
  ]),
);

export const EVERYTHING = {
  stage: 'prod',
  params: { NOTES_XRAY: 'true', NOTES_IMPORT_SUBJECTS: 'repo:acme@12/wiki@34:ref:refs/heads/main' },
};

const configFor = (local) => `import { defineConfig, hosted, notes, remote, secret, tool } from 'notes-mcp';
const tools = [tool({ name: 'who', description: 'Who is on call.', rate: 60, run: async (_, { api }) => [await api.get({ path: ['who'] }), 'code of the tool'] })];
const [allow, url, server] = [['oncall'], 'https://api.example', { local: '${local}', default: 'https://remote.example/mcp' }];
const key = (name) => ({ header: 'x-key', value: secret(name) });
const clientCredentials = { tokenUrl: 'https://machine.example/token', clientId: 'gateway', secret: secret('BILLING_SECRET') };
const personal = { authorizeUrl: 'https://party.example/authorize', tokenUrl: 'https://party.example/token', clientId: 'our-app', secret: secret('APP_SECRET') };
export default defineConfig({ services: {
  notes: notes({ meaning: true }),
  rota: hosted({ allow, api: { url, credential: key('ROTA_KEY'), headers: { 'x-tenant': secret('ROTA_TENANT') } }, tools }),
  named: hosted({ allow, api: { url, credential: 'caller' }, tools }),
  billing: hosted({ allow, api: { url, credential: { clientCredentials } }, tools }),
  db: remote({ allow, api: { url: server, credential: key('DB_KEY') }, tools: { echo: { writes: false }, count: { writes: true, approval: { by: ['oncall'], notify: { slack: secret('HOOK') }, breakGlass: true } } } }),
  logs: remote({ allow, api: { url: server, credential: 'caller' }, tools: { echo: { writes: false } } }),
  tickets: hosted({ allow, api: { url: 'https://party.example/api', credential: { personal } }, tools }),
  pager: remote({ allow, api: { url: { ...server, default: 'https://party.example/mcp' }, credential: { personal: {} } }, tools: { echo: { writes: false } } }),
} });`;

/** The YAML example of the manual that holds this word. */
function exampleWith(page, word) {
  const examples = readFileSync(packagePath(`docs/${page}`), 'utf8').matchAll(/```yaml\n(.*?)```/gs);
  return parse([...examples].find(([, text]) => text.includes(word))[1]);
}

function withExamples(yml) {
  const { functions, provider } = yml;
  const inVpc = exampleWith('deploy.md', 'subnetIds');
  Object.assign(provider, inVpc.provider);
  Object.assign(functions.signIn, inVpc.functions.signIn);
  functions.mcp.environment = { TEAM: 'ops' };
  return { ...yml, ...exampleWith('operate.md', 'KinesisStreamSpecification') };
}

export async function projectWithEverything() {
  const project = tempFolder();
  const [cwd, yml] = [project.path, join(project.path, 'serverless.yml')];
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packagePath(), join(cwd, 'node_modules/notes-mcp'));
  await run([...NOTES_MCP, 'init'], { cwd });
  writeFileSync(yml, JSON.stringify(withExamples(parse(readFileSync(yml, 'utf8')))));

  const server = await startRemoteServer('sessions');
  writeFileSync(join(cwd, 'notes-mcp.config.ts'), configFor(server.url));
  const { code, stderr } = await run([...NOTES_MCP, 'lock'], { cwd, env: SECRETS }).finally(server.stop);
  if (code !== 0) throw new Error(stderr);
  return project;
}
