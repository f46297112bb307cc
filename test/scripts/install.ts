// Installs the package in an empty folder, from its tarball and from a git URL (so from the last commit), and follows
// docs/project.md and docs/hosted.md there. With a folder of runbooks as its argument, it also searches those.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../../cli/project/package-root.ts';
import { print } from '../../cli/terminal/output.ts';
import { toolCall } from '../support/events.ts';
import { post, run, startConsoleCommand, startStack, tempFolder } from '../support/processes.ts';

const NOTES_MCP = ['npx', '--no', 'notes-mcp'];
const SLS = ['npx', '--no', 'sls'];
const INSTALL = ['npm', 'install', '--no-audit', '--no-fund'];
const HOSTED_EXAMPLE = /```ts\n(.*?)```/s.exec(readFileSync(packagePath('docs/hosted.md'), 'utf8'))[1];
const runbooks = process.argv[2] && resolve(process.argv[2]);

async function succeed(command, cwd) {
  const { code, stdout, stderr } = await run(command, { cwd });
  assert.equal(code, 0, `${command.join(' ')}\n${stdout}${stderr}`);
  return stdout;
}

function filesOf(folder) {
  return readdirSync(folder, { recursive: true }).map((name) => `${name} ${statSync(join(folder, name)).mtimeMs}`);
}

/** Starts a stack, and gives `use` a way to call a tool. */
async function withStack(cwd, options, use) {
  const stack = await startStack({ command: [...NOTES_MCP, 'start'], cwd, data: '.notes-mcp', ...options });
  async function call(service, name, args, account = 'oncall-dev') {
    const token = await succeed([...NOTES_MCP, 'token', account, '--service', service], cwd);
    return (await post(new URL(`/${service}/mcp`, stack.url), toolCall(name, args), token.trim())).value;
  }
  await use(call).finally(stack.stop);
}

async function assertConsoleServes(cwd) {
  const notesMcp = [process.execPath, join(cwd, 'node_modules/.bin/notes-mcp')];
  const { link, stop } = await startConsoleCommand([], { cwd, notesMcp });
  const read = async (path) => (await fetch(link + path)).text();
  const [script, services] = await Promise.all([read('main.js'), read('api/services')]).finally(stop);
  assert.match(script, /Most read notes/);
  assert.doesNotMatch(script, /React\.createElement/, "the page's JSX was not built for Preact");
  assert.match(services, /who_is_on_call/);
}

async function asProject(cwd) {
  await succeed([...NOTES_MCP, 'init'], cwd);
  await succeed(INSTALL, cwd);
  assert.match(await succeed(['npm', 'test', '--', '--no-color'], cwd), /Tests +1 passed/);
  await withStack(cwd, {}, async (call) => {
    assert.equal((await call('notes', 'search_notes_tool', { query: 'deploy on Friday' }))[0].title, 'Deploy window');
  });

  writeFileSync(join(cwd, 'notes-mcp.config.ts'), HOSTED_EXAMPLE);
  const typecheck = [packagePath('node_modules/.bin/tsc')];
  await succeed(typecheck, cwd);
  writeFileSync(join(cwd, 'wrong.ts'), HOSTED_EXAMPLE.replace('HOLDERS[tier]', 'tier.toFixed()'));
  assert.match((await run(typecheck, { cwd })).stdout, /toFixed/, "the declarations do not type a tool's input");

  assert.match((await run([...SLS, 'package'], { cwd })).stderr, /tools.lock.json is stale/);
  await succeed([...NOTES_MCP, 'lock'], cwd);
  await succeed([...SLS, 'package'], cwd);
  assert.match(
    readFileSync(join(cwd, '.serverless/cloudformation-template-update-stack.json'), 'utf8'),
    /ANY \/rota\/mcp/,
  );

  const offline = {
    command: [...SLS, 'offline'],
    portFlag: '--httpPort',
    flags: runbooks ? ['--notes', runbooks] : [],
  };
  await withStack(cwd, offline, async (call) => {
    assert.deepEqual(await call('rota', 'who_is_on_call', { tier: 'backup' }), {
      tier: 'backup',
      holder: 'platform-dev',
    });
    assert.match(await succeed([...NOTES_MCP, 'check', '--service', 'rota'], cwd), /\ne2e: passed\n$/);
    await assertConsoleServes(cwd);
    if (!runbooks) return;
    const [first] = await call('notes', 'search_notes_tool', { query: 'etcd no leader' }, 'platform-dev');
    assert.match(first.id, /etcdNoLeader/);
  });
}

async function prove(source) {
  const { path: cwd, stop } = tempFolder();
  try {
    writeFileSync(join(cwd, 'package.json'), '{}');
    await succeed([...INSTALL, source], cwd);
    const installed = join(cwd, 'node_modules/notes-mcp');
    const before = filesOf(installed);
    await withStack(cwd, {}, async () => assert.match(await succeed([...NOTES_MCP, 'check'], cwd), /\ne2e: passed\n$/));
    await asProject(cwd);
    assert.deepEqual(filesOf(installed), before, 'running it wrote inside the package');
  } finally {
    stop();
  }
}

const packed = tempFolder();
try {
  await succeed(['npm', 'pack', '--pack-destination', packed.path], packagePath());
  await prove(join(packed.path, readdirSync(packed.path)[0]));
  print('from the tarball: it runs with no config, and as a project');
  await prove(`git+${pathToFileURL(packagePath())}`);
  print('from a git URL: it runs with no config, and as a project');
} finally {
  packed.stop();
}
