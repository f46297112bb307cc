import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { rpc, toolCall } from '../support/events.ts';
import { NOTES_MCP, post, run, startStack, tempFolder } from '../support/processes.ts';
import { chooseAccount, oauthProvider, searchWith, signedInClient } from '../support/sign-in.ts';
import { own, shared } from '../support/use.ts';

const config = (more = '') => `import { hosted, notes, secret, tool } from 'notes-mcp';
import { who } from './tools/who.ts';
export default { services: {
  notes: notes({ meaning: true, sources: { book: { path: 'book', owner: 'oncall' } } }),
  rota: hosted({ allow: ['oncall'], tools: [who] }),
  ${more}
} };`;

const toolFile = (body, description = 'Says who is on call.') => `import { tool } from 'notes-mcp';
export const who = tool({
  name: 'who', description: '${description}', writes: true, approval: 'none',
  async run() {
    ${body}
  },
});`;

const project = shared(async () => {
  const folder = tempFolder();
  /** As editors do it, by a rename. */
  function save(file, text) {
    const path = join(folder.path, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}~`, text);
    renameSync(`${path}~`, path);
  }
  const lock = () => run([...NOTES_MCP, 'lock'], { cwd: folder.path });
  save('notes-mcp.config.ts', config());
  save('tools/who.ts', toolFile("return { name: 'Ada' };"));
  save('book/queue.md', '# Queue stalled\n\nRestart the consumer of the automobile.\n');
  expect(await lock()).toMatchObject({ code: 0 });
  return { ...folder, save, lock };
});

const stack = shared(async () => {
  const started = await startStack({ cwd: project.path, env: { PAGER_KEY: 'the-key' } });
  const token = async (service) => (await started.cli('token', 'oncall-dev', '--service', service)).stdout.trim();
  const call = (service, message, bearer) => post(started.url.replace('/notes/', `/${service}/`), message, bearer);
  const bearer = await token('rota');
  return { ...started, token, call, ask: (message = toolCall('who', {})) => call('rota', message, bearer) };
});

const until = (check) => vi.waitFor(check, { timeout: 80_000, interval: 100 });

/** Does `change`, and waits for the terminal to say `said`. */
async function after(change, said = /^Reloaded/m) {
  const [out, err] = [stack.output.stdout.length, stack.output.stderr.length];
  const printed = () => `${stack.output.stdout.slice(out)}\n${stack.output.stderr.slice(err)}`;
  await change();
  await until(() => expect(printed()).toMatch(said));
  return printed();
}
const saveTool = (body, said) => after(() => project.save('tools/who.ts', toolFile(body)), said);

test('a saved tool and a saved note are served, by meaning too, and nobody is signed out', async () => {
  const assistant = oauthProvider();
  await (await signedInClient(stack.url, assistant, { browse: chooseAccount('oncall-dev') })).close();
  const search = async (query) => searchWith(await signedInClient(stack.url, assistant), query);
  assistant.kept.tokens.access_token = 'spent';
  await saveTool("return { name: 'Grace' };");
  expect((await stack.ask()).value).toEqual({ name: 'Grace' });

  expect(await search('vault')).toEqual([]);
  await after(() => project.save('book/deep/vault.md', '# Vault is sealed\n\nUnseal it.\n'), /Published 2 notes/);
  expect(await search('vault')).toEqual(['book/deep/vault']);
  expect(await search('motorcar')).toEqual(['book/queue']);
  await after(() => rmSync(join(project.path, 'book/deep'), { recursive: true }), /1 removed/);
  expect(await search('vault')).toEqual([]);
}, 180_000);

test('a broken edit names its place and leaves the last good version running, until it is mended', async () => {
  const kept = /last good version keeps running/;
  await saveTool("return { name: 'Edsger' };");
  expect(await saveTool('return { name: ;', kept)).toContain('tools/who.ts:5:');
  expect(await saveTool('}, x: null.boom, y() {', kept)).toMatch(/TypeError.*\(at tools\/who.ts:5:\d+\)/);
  expect(await saveTool('}, x: process.exit(), y() {', kept)).toContain('ended its process');
  expect(await saveTool("return (await import('./later.ts')).default;", kept)).toContain('later.ts');
  expect(await after(() => rmSync(join(project.path, 'notes-mcp.config.ts')), kept)).toContain('is gone');
  await after(() => project.save('notes-mcp.config.ts', config()), kept);
  expect((await stack.ask()).value).toEqual({ name: 'Edsger' });
  await after(() => project.save('tools/later.ts', "export default { name: 'Barbara' };"));
  expect((await stack.ask()).value).toEqual({ name: 'Barbara' });
}, 180_000);

test("a write that throws leaves the user's own file and line in the log", async () => {
  await saveTool("\n\n    throw new Error('boom');");
  expect((await stack.ask()).value.error).toContain('the outcome is unknown');
  await until(() => expect(stack.output.stderr).toMatch(/tool failed.*boom.*\n +at .*\btools\/who.ts:7:11/));
});

test('a changed definition is refused until it is locked, and the terminal says so', async () => {
  const changed = toolFile("return { name: 'Ada' };", 'Names the person on call.');
  expect(await after(() => project.save('tools/who.ts', changed))).toMatch(/rota\/who is changed.*notes-mcp lock/);
  expect((await stack.ask()).json.error.message).toContain('differs from its pin');
  await after(project.lock);
  expect((await stack.ask(rpc('tools/list'))).json.result.tools).toMatchObject([
    { description: 'Names the person on call.' },
  ]);
}, 180_000);

test('a new service gets its route and its secret, and a call that has begun outlasts a reload', async () => {
  const [arrived, released] = [{}, {}].map((one) =>
    Object.assign(one, { promise: new Promise((resolve) => Object.assign(one, { resolve })) }),
  );
  const api = await own(
    serve(0, async ({ headers }) => {
      arrived.resolve();
      await released.promise;
      return { status: 200, body: { key: headers['x-key'] === 'the-key' } };
    }),
  );
  const pager = `pager: hosted({
    allow: ['oncall'],
    api: { url: '${api.url}', credential: { header: 'x-key', value: secret('PAGER_KEY') } },
    tools: [tool({ name: 'ping', description: 'Asks the pager.', run: (_, { api }) => api.get({ path: ['ping'] }) })],
  }),`;
  const said = await after(() => project.save('notes-mcp.config.ts', config(pager)));
  expect(said).toMatch(/pager is at \S+\d\/mcp, and alone at \S+\/pager\/mcp/);
  expect(stack.output.stderr).not.toContain('sample notes');
  await after(project.lock);

  const calling = stack.call('pager', toolCall('ping', {}), await stack.token('pager'));
  await Promise.race([arrived.promise, calling]);
  await after(async () => {
    project.save('notes-mcp.config.ts', config(pager).replace("['oncall']", "['oncall', 'late']"));
    // Unless the machine is so slow that the call would time out, it is released only once the new version is built.
    const isBuilt = () => expect(readFileSync(join(stack.data, 'running.json'), 'utf8')).toContain('"late"');
    await vi.waitFor(isBuilt, 8000).catch(() => undefined);
    released.resolve();
  });
  expect((await calling).value).toEqual({ key: true });
}, 180_000);

test('with --no-watch, a save changes nothing', async () => {
  const still = await own(startStack({ cwd: project.path, flags: ['--no-watch', '--open'] }));
  await after(() => project.save('book/late.md', '# Late\n\nToo late.\n'), /Published 2 notes/);
  expect((await post(still.url, toolCall('list_notes_tool', {}))).value).toHaveLength(1);
}, 180_000);
