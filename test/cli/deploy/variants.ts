import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectCopy, run, SERVERLESS } from '../../support/processes.ts';
import { EVERYTHING, projectWithEverything, SECRETS } from './everything.ts';

const ISSUER = { NOTES_ISSUER: 'https://issuer.example', NOTES_PROVIDER: 'okta' };

/** Between them, these use every branch of the template. `params` go on the command line, and `inFile` in serverless.yml. */
export const VARIANTS = {
  sandbox: { stage: 'sandbox', params: {} },
  assertion: { stage: 'prod', params: { NOTES_API_URL: 'https://api.example', NOTES_OWNER_ALLOWLIST: 'sre,Payments' } },
  exchange: {
    stage: 'prod',
    params: {
      ...ISSUER,
      NOTES_API_URL: 'https://api.example',
      NOTES_SIGN_IN_CLIENT_ID: 'notes-sign-in',
      NOTES_SIGN_IN_SECRET_PARAMETER: '/notes-mcp/sign-in',
      NOTES_API_CREDENTIAL: 'exchange',
      NOTES_EXCHANGE_ISSUER: 'https://issuer.example',
      NOTES_EXCHANGE_CLIENT_ID: 'notes-mcp',
      NOTES_EXCHANGE_SECRET_PARAMETER: '/notes-mcp/secret',
    },
  },
  job: {
    stage: 'team',
    inFile: {
      NOTES_PUBLIC_URL: 'https://notes.example/notes/mcp',
      NOTES_CLIENT_IDS: 'added',
      NOTES_GRANTS: ['service:added=platform', 'sre=oncall'],
      NOTES_IMPORT_SUBJECTS: ['repo:acme/docs:ref:refs/heads/main', 'repo:acme@12/wiki@34:environment:notes'],
    },
    params: {},
  },
  domain: {
    stage: 'staging',
    params: {
      ...ISSUER,
      NOTES_PUBLIC_URL: 'https://notes.example/notes/mcp',
      NOTES_ALLOWED_ORIGINS: 'https://app.example',
      NOTES_XRAY: 'true',
    },
  },
};

/** What a developer's shell might hold. None of it may reach a template. */
const SHELL = {
  ...SECRETS,
  NOTES_OPEN: 'true',
  NOTES_PUBLIC_URL: 'http://127.0.0.1:8090/notes/mcp',
  NOTES_CONTACT: 'from-the-shell',
};

export function slsPackage(cwd, { stage, params }, flags = []) {
  const given = Object.entries(params).map(([name, value]) => `--param=${name}=${value}`);
  return run([...SERVERLESS, 'package', '--stage', stage, ...given, ...flags], { cwd, env: SHELL });
}

async function packageIn(project, variants) {
  const packaged = {};
  for (const [name, variant] of Object.entries(variants)) {
    const folder = join(project.path, `packaged-${name}`);
    const { code, stdout, stderr } = await slsPackage(project.path, variant, ['--package', folder]);
    if (code !== 0 || /warning/i.test(stdout + stderr)) throw new Error(`${name}: ${stdout}${stderr}`);
    const file = join(folder, 'cloudformation-template-update-stack.json');
    packaged[name] = { folder, file, template: JSON.parse(readFileSync(file, 'utf8')) };
  }
  return packaged;
}

/** Zipping a model takes longer than all the rest. */
function checkoutWithNoModel() {
  const copy = projectCopy();
  const config = join(copy.path, 'notes-mcp.config.ts');
  writeFileSync(config, readFileSync(config, 'utf8').replace('{ meaning: true }', ''));
  const yml = join(copy.path, 'serverless.yml');
  const { stage, inFile } = VARIANTS.job;
  writeFileSync(yml, readFileSync(yml, 'utf8').replace('\nparams:\n', `$&  ${stage}: ${JSON.stringify(inFile)}\n`));
  return copy;
}

/** Runs `sls package` for every variant, and for the project with everything. A run writes into its project's folder. */
export async function packageVariants() {
  const { assertion, ...others } = VARIANTS;
  const projects = [projectCopy(), checkoutWithNoModel(), await projectWithEverything()];
  const shares = [{ assertion }, others, { everything: EVERYTHING }];
  const packaged = await Promise.all(projects.map((project, at) => packageIn(project, shares[at])));
  return { packaged: Object.assign({}, ...packaged), stop: () => projects.map((project) => project.stop()) };
}
