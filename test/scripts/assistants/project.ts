import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { decideAt } from '../../approval/approver.ts';
import { fakeBrowser } from '../../support/browser.ts';
import { NOTES_MCP, run, tempFolder } from '../../support/processes.ts';
import { startModel } from './model.ts';

const config = (url, approval) => `
import { defineConfig, hosted, notes, tool } from 'notes-mcp';
import * as z from 'zod';

const page = tool({
  name: 'page',
  description: 'Page the backup.',
  input: z.object({ text: z.string() }),
  writes: true,
  approval: '${approval}',
  run: (body, { api }) => api.post({ path: ['pages'], body }),
});
const pager = hosted({ allow: ['oncall'], api: { url: '${url}', credential: 'none' }, tools: [page] });
export default defineConfig({ services: { notes: notes(), pager } });
`;

/** A project with the notes and one tool that writes. `pages` holds what reached that tool's API. */
export async function startProject(approval) {
  const pages = [];
  const api = await serve(0, ({ body }) => {
    pages.push(JSON.parse(body));
    return { status: 200, body: { paged: true } };
  });
  const folder = tempFolder();
  writeFileSync(join(folder.path, 'notes-mcp.config.ts'), config(api.url, approval));
  const locked = await run([...NOTES_MCP, 'lock'], { cwd: folder.path });
  assert.equal(locked.code, 0, locked.stderr);
  return { path: folder.path, pages, stop: () => api.stop().then(folder.stop) };
}

/** A new browser, in which the person opens `link`, signs in at the real provider and approves. */
async function approve(provider, link) {
  const browser = fakeBrowser();
  const { next: atProvider } = await browser.request(link);
  assert.equal(atProvider?.origin, provider.origin, 'the link alone must show nothing');
  const { next: back } = await provider.logIn(atProvider);
  await browser.request(back);
  assert.equal((await decideAt(link, { browser })).title, 'Approved');
}

/** `prompt(url)` has an assistant take one turn with the model at `url`, and gives what it told the user. */
export async function writesOnceApproved({ pages }, provider, prompt) {
  const args = { text: `Please look at ${randomUUID()}` };
  const model = await startModel({ tool: 'pager_page', args });
  const sent = () => pages.filter(({ text }) => text === args.text);
  try {
    const asked = await prompt(model.url);
    const [link] = /http:\S+\/oauth\/approval\/[\w-]+/.exec(asked) ?? assert.fail(`no link in: ${asked}`);
    assert.deepEqual(sent(), []);
    await approve(provider, link);
    assert.match(await prompt(model.url), /"paged": ?true/);
    assert.deepEqual(sent(), [args]);
  } finally {
    await model.stop();
  }
}
