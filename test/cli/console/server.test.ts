import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startConsole } from '../../../cli/console/server.ts';
import { csvLine } from '../../../cli/console/views/audit.ts';
import { localTables } from '../../../cli/local/tables.ts';
import { send } from '../../../lib/platform/http/send.ts';
import { jsonLines } from '../../support/processes.ts';
import { oldRecord, storeAll } from '../../support/records.ts';
import { startTableProxy } from '../../support/table-proxy.ts';
import { own, SEEDED, shared, sharedStack } from '../../support/use.ts';

const stack = sharedStack();
const served = shared(async () => {
  const trail = Array.from({ length: 100 }, (_, n) => oldRecord(n + 1, { name: '=1+1', noteIds: [`note-${n % 2}`] }));
  await storeAll(stack.tables, trail);
  return startConsole(stack.target);
});

function request(path, { method = 'GET', headers = {}, body, link = served.link } = {}) {
  return send(new URL(path, link), { method, headers, body, timeoutMs: 30_000, maxBytes: 2 ** 24 });
}

/** A console whose tables are behind a proxy, which may delay a call or answer in its place. */
async function consoleBehind(before) {
  const proxy = await own(startTableProxy(stack.parts.dynamodb.url, before));
  return { ...(await own(startConsole({ ...stack.target, tables: localTables(proxy.url) }))), calls: proxy.calls };
}

test('every request is refused without the key, from another origin, or for another host', async () => {
  const { port, origin } = new URL(served.link);
  const revoke = { method: 'POST', body: '{"id":"person:a"}' };
  for (const [path, options] of [[''], ['main.js'], ['api/callers'], ['api/audit.csv'], ['api/revoke', revoke]]) {
    const withHeaders = (headers) => request(path, { ...options, headers });
    const replies = await Promise.all([
      request(`/${path}`, options),
      withHeaders({ host: `localhost:${port}` }),
      withHeaders({ origin: 'http://127.0.0.1:1' }),
      withHeaders({ origin: 'null' }),
    ]);
    expect(replies.map(({ status }) => status)).toEqual([403, 403, 403, 403]);
  }
  expect(await stack.audit({ tool: 'revoke' })).toEqual([]);
  expect((await request('api/revoke', { ...revoke, headers: { origin } })).status).toBe(200);
});

test('no near miss of the key is taken for it', async () => {
  const key = new URL(served.link).pathname.slice(1, -1);
  const property = fc.asyncProperty(
    fc.nat(key.length),
    fc.nat(2),
    fc.string({ maxLength: 2 }),
    async (at, cut, put) => {
      const near = key.slice(0, at) + encodeURIComponent(put) + key.slice(at + cut);
      fc.pre(near !== key);
      expect((await request(`/${near}/api/callers`)).status).toBe(403);
    },
  );
  await fc.assert(property, { ...SEEDED, numRuns: 50 });
});

test('a page may load nothing from elsewhere, cannot be framed, and keeps its key out of referrers', async () => {
  const { headers } = await fetch(served.link);
  expect(headers.get('content-security-policy')).toMatch(/default-src 'self'.*frame-ancestors 'none'/);
  expect([headers.get('referrer-policy'), headers.get('cache-control')]).toEqual(['no-referrer', 'no-store']);
});

test.each([
  ['api/revoke', '{"id":"bob"}', 400, "not a principal's id"],
  ['api/revoke', '{"id":', 400, 'the body'],
  ['api/revoke', JSON.stringify({ id: 'x'.repeat(5000) }), 413, '4096 bytes'],
  ['api/rollback', '{"source":"a"}', 400, 'to:'],
  ['api/rollback', '{"source":"a","to":1}', 404, 'no source a'],
  ['api/overview?since=soon', undefined, 400, 'not a time'],
  [`api/audit?note=${'x'.repeat(2000)}`, undefined, 400, '1024 bytes'],
])('bad input %# is refused with its cause', async (path, body, status, cause) => {
  const reply = await request(path, { method: body ? 'POST' : 'GET', body });
  expect([reply.status, JSON.parse(reply.body).error]).toEqual([status, expect.stringContaining(cause)]);
});

test('a port that is taken is named', async () => {
  const port = Number(new URL(served.link).port);
  await expect(startConsole(stack.target, { port })).rejects.toThrow(`port ${port} is already in use`);
});

test('the CSV holds every matching record, and no formula', async () => {
  const [heading, ...rows] = (await (await fetch(`${served.link}api/audit.csv?note=note-1`)).text())
    .trim()
    .split('\r\n');
  expect(heading).toMatch(/^"time","principal","name","client","service"/);
  expect(rows).toEqual(Array(50).fill(expect.stringContaining(`"person:a","'=1+1","editor","notes"`)));
});

test('the audit can be asked for errors and unknown outcomes together, as the overview counts them', async () => {
  const principal = 'person:writer';
  const outcomes = ['ok', 'error', 'refused', 'unknown'];
  await storeAll(
    stack.tables,
    outcomes.map((outcome, n) => oldRecord(n + 1, { principal, outcome })),
  );
  const { value } = await (await fetch(`${served.link}api/audit?principal=${principal}&outcome=error,unknown`)).json();
  expect(value.records.map(({ outcome }) => outcome).sort()).toEqual(['error', 'unknown']);
});

test('whatever its text, a value is one cell on one line, and does not begin like a formula', () => {
  const texts = fc.string({ unit: fc.constantFrom(...'=+-@＝\t\r\n ",;a\u202e\u00a0') });
  const property = fc.property(texts, (text) => {
    expect(csvLine([text, 1])).toMatch(/^(?:"(?![\s=+@＝-])(?:[^"\p{Cc}\p{Cf}]|"")+")?,"1"\r\n$/u);
  });
  fc.assert(property, SEEDED);
});

test('a table that fails midway breaks the download with one line of cause, and ends the overview with it', async () => {
  const { link } = await consoleBehind(
    ({ input }) => input.ExclusiveStartKey && { status: 500, body: { message: 'down' } },
  );
  const [stderr, traces] = [vi.spyOn(process.stderr, 'write').mockReturnValue(true), vi.spyOn(console, 'error')];
  onTestFinished(() => void vi.restoreAllMocks());
  await expect(fetch(`${link}api/audit.csv`).then((reply) => reply.text())).rejects.toThrow();
  expect(stderr.mock.calls).toEqual([[expect.stringMatching(/^notes-mcp: the CSV export failed: .*down.*\n$/)]]);
  expect(traces).not.toHaveBeenCalled();
  const lines = jsonLines(await (await fetch(`${link}api/overview`)).text());
  expect([lines[0], lines.at(-1)]).toMatchObject([
    { progress: { records: 1 } },
    { error: expect.stringContaining('down') },
  ]);
});

test('the reading stops when the page that asked for it is closed', async () => {
  const controller = new AbortController();
  const { link, calls } = await consoleBehind(({ input }) => {
    if (!input.ExclusiveStartKey) return undefined;
    controller.abort();
    return sleep(200);
  });
  await expect(fetch(`${link}api/audit?note=none&principal=person:a`, controller)).rejects.toThrow();
  const furtherReads = () => calls.filter(({ input }) => input.ExclusiveStartKey);
  await vi.waitFor(() => expect(furtherReads()[0].scanned).toBe(8), 30_000);
  await sleep(100);
  expect(furtherReads()).toHaveLength(1);
});
