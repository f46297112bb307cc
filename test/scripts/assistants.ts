// The real assistants sign in through real providers, with what `connect` prints, and list the tools.
// Those that can take a scripted model then make a write that needs the person's approval.
// Words on the command line choose among the runs: npm run test:assistants -- codex Glewlwyd
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { redirectUris } from '../../cli/project/assistants.ts';
import { print } from '../../cli/terminal/output.ts';
import { SHARED_SERVER_NAME } from '../../lib/core/shared-names.ts';
import { fakeBrowser } from '../support/browser.ts';
import { freePorts, launch, NOTES_MCP, startStack, tempFolder } from '../support/processes.ts';
import { startGlewlwyd } from './assistants/glewlwyd.ts';
import { startLemonLdap } from './assistants/lemonldap.ts';
import { computer, PROGRAMS, PROMPTS } from './assistants/programs.ts';
import { startProject, writesOnceApproved } from './assistants/project.ts';
import { CLIENTS } from './assistants/provider.ts';

const NOTES_TOOLS = ['list_notes_tool', 'get_note_tool', 'search_notes_tool'];
const ONE_URL = { path: '/mcp', flags: ['--all'], server: SHARED_SERVER_NAME, tools: [...NOTES_TOOLS, 'pager_page'] };
const NOTES_URL = { path: '/notes/mcp', flags: [], server: 'notes', tools: NOTES_TOOLS };
/** Each way of signing in meets both endpoints, and so does each provider. */
const ENDPOINTS = {
  Glewlwyd: { gateway: NOTES_URL, issuer: ONE_URL },
  LemonLDAP: { gateway: ONE_URL, issuer: NOTES_URL },
};
const PROVIDERS = { Glewlwyd: startGlewlwyd, LemonLDAP: startLemonLdap };
const MODES = {
  gateway: {
    env: {
      NOTES_SIGN_IN_CLIENT_ID: CLIENTS.gateway,
      NOTES_SIGN_IN_SECRET_PARAMETER: '/test/SECRET',
      SECRET: CLIENTS.secret,
    },
    flags: [],
  },
  issuer: { env: { NOTES_SIGN_IN: 'issuer' }, flags: ['--client-id', CLIENTS.assistants] },
};

function chosen(table) {
  const named = Object.entries(table).filter(([name]) => process.argv.includes(name));
  return named.length > 0 ? named : Object.entries(table);
}

/** Does what a person would, from the address that an assistant opens until the assistant has its answer. */
async function browse(provider, start) {
  const browser = fakeBrowser();
  const home = new URL(new URL(start).searchParams.get('redirect_uri'));
  const { url } = await browser.follow(start, { stopAt: ({ origin }) => origin === provider.origin });
  assert.equal(url.origin, provider.origin, `${start} did not lead to the provider`);
  let page = await provider.logIn(url);
  for (let hop = 0; page.next && page.next.origin !== home.origin && hop < 5; hop++)
    page = await browser.request(page.next);
  assert(page.next?.searchParams.has('code'), `${start} ended at ${page.next ?? page.url}: ${page.text.slice(-1500)}`);
  assert((await browser.request(page.next)).status < 400, `nothing answers at ${home}`);
}

async function listsTools(name, own, stack, endpoint, flags) {
  const { stdout: setUp } = await stack.cli('connect', name, ...endpoint.flags, ...flags);
  if (flags.length === 0) assert.doesNotMatch(setUp, /client|callback|scope/i);
  const listing = await PROGRAMS[name](own, setUp, endpoint.server);
  for (const tool of endpoint.tools) assert(listing.includes(tool), `${tool} is not in ${listing}`);
}

/** Without its person, `check` gets as far as the provider's page. With them, it gets all the way. */
async function checks(provider, stack, flags) {
  assert.match((await stack.cli('check', ...flags)).stdout, /^ok +person +a person reaches the sign-in page/m);
  const { child, ended } = launch([...NOTES_MCP, 'check', '--login', '--data', stack.data, ...flags]);
  const [said] = await once(child.stderr, 'data');
  await browse(provider, /http\S+/.exec(said)[0]);
  assert.match((await ended).stdout, /^ok +person .* signed in.*\n(?:ok .*\n)+e2e: passed/m);
}

async function attempt(title, run) {
  const error = await run().catch((thrown) => thrown);
  print(`${error ? 'FAIL' : 'ok  '}  ${title}`);
  if (!error) return;
  console.error(error);
  process.exitCode = 1;
}

for (const [providerName, startProvider] of chosen(PROVIDERS)) {
  const port = await freePorts();
  const urls = [NOTES_URL, ONE_URL].map(({ path }) => `http://127.0.0.1:${port}${path}`);
  const provider = await startProvider(urls, redirectUris(urls));
  for (const [mode, { env, flags }] of chosen(MODES)) {
    const endpoint = ENDPOINTS[providerName][mode];
    const approval = mode === 'gateway' ? 'caller' : 'none';
    const project = await startProject(approval);
    const settings = { NOTES_ISSUER: provider.issuer, ...provider.env, ...env };
    const stack = await startStack({ port, cwd: project.path, env: settings });
    const where = `${providerName}, ${mode}, ${endpoint.path}`;
    await attempt(`check, ${where}`, () => checks(provider, stack, [...endpoint.flags, ...flags]));
    for (const [name] of chosen(PROGRAMS)) {
      const own = computer(tempFolder().path, (url) => browse(provider, url));
      await attempt(`${name} lists the tools, ${where}`, () => listsTools(name, own, stack, endpoint, flags));
      if (endpoint === ONE_URL && approval === 'caller' && PROMPTS[name]) {
        const prompt = (model) => PROMPTS[name](own, model, endpoint.server);
        await attempt(`${name} writes once approved, ${where}`, () => writesOnceApproved(project, provider, prompt));
      }
      own.stop();
    }
    if (process.exitCode) console.error(stack.output.stderr, provider.output.stderr);
    await stack.stop();
    await project.stop();
  }
  await provider.stop();
}
process.exit();
