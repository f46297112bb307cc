import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serve } from '../../cli/local/serve.ts';
import { packagePath } from '../../cli/package-root.ts';
import { decideAt, openPage } from '../approval/approver.ts';
import { assistantWithId } from '../sign-in/assistant.ts';
import { toolCall } from '../support/events.ts';
import { jsonLines, post, projectCopy, run, startStack } from '../support/processes.ts';
import { seededKey } from '../support/seeded-key.ts';
import { own } from '../support/use.ts';

const third = (file) => packagePath(`test/fixtures/release-3/${file}`);
const readThird = (file) => readFileSync(third(file), 'utf8');

test("release 3's vectors, connected account, pending approval and switch all hold", async () => {
  const { path: cwd, notesMcp } = await own(projectCopy());
  const data = join(cwd, '.notes-mcp');
  cpSync(third('project'), cwd, { recursive: true });
  cpSync(third('data'), data, { recursive: true });
  for (const file of ['issuer-key.pem', 'kms-key.pem', 'sign-in-key.pem'])
    writeFileSync(join(data, file), seededKey(file));
  const { port, ticketsPort, client_id, refresh_token, approval } = JSON.parse(readThird('assistant.json'));
  // The stored access token has run out there, so the call needs the stored refresh token too.
  const tickets = await own(
    serve(ticketsPort, ({ target, headers, body }) => {
      if (target === '/token' && String(body).includes('refresh_token=renews-kim'))
        return { status: 200, body: { token_type: 'Bearer', access_token: 'second-of-kim' } };
      return headers.authorization === 'Bearer second-of-kim'
        ? { status: 200, body: { user: 'kim' } }
        : { status: 401 };
    }),
  );
  const env = { TICKETS_URL: tickets.url, TICKETS_SECRET: 'words-for-our-app' };
  expect(await run([...notesMcp, 'lock'], { cwd, env })).toMatchObject({ code: 0 });
  const stack = await own(startStack({ command: [...notesMcp, 'start'], cwd, data, port, env }));

  const audit = jsonLines((await stack.cli('audit', '--json')).stdout);
  expect(audit).toEqual(expect.arrayContaining(jsonLines(readThird('audit.jsonl'))));
  const principals = JSON.parse((await stack.cli('principals', 'list', '--json')).stdout);
  expect(principals).toMatchObject(JSON.parse(readThird('principals.json')));

  const { access_token } = await assistantWithId(stack, client_id).refresh({ refresh_token });
  const call = async (name, args = {}) =>
    (await post(new URL('/mcp', stack.url), toolCall(name, args), access_token)).value;
  expect(await call('search_notes_tool', { query: 'timepiece' })).toMatchObject([{ id: 'oncall/skew' }]);
  expect(await call('tickets_me')).toEqual({ user: 'kim' });
  expect(await call('alerts_expire')).toMatchObject({
    error: 'switched off',
    hint: expect.stringContaining('It ends too much'),
  });

  expect((await call('alerts_silence', { alert: 'DiskFull' })).url).toBe(approval);
  const page = await openPage(approval, { account: 'oncall-dev' });
  expect(page.text).toContain('DiskFull');
  await decideAt(approval, { browser: page.browser });
  expect(await call('alerts_silence', { alert: 'DiskFull' })).toEqual({ alert: 'DiskFull', hours: 1 });
});
