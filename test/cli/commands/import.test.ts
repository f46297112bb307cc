import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { importNotes } from '../../../cli/import/import.ts';
import { notes } from '../../../lib/index.ts';
import { partKey } from '../../../lib/stores/notes/format.ts';
import { readHead, readParts } from '../../../lib/stores/notes/read.ts';
import { command, commandIn } from '../../support/command.ts';
import { printed } from '../../support/printed.ts';
import { own } from '../../support/use.ts';
import { startWithCommand } from '../../support/with-command.ts';
import { folderOf } from '../import/files/folders.ts';

const stack = await startWithCommand();
const table = stack.tables.notes;
const FORMER = { 'oncall/kept.md': 'Same', 'oncall/edited.md': 'Before', 'oncall/gone.md': 'Old' };
const NEXT = { 'oncall/kept.md': 'Same', 'oncall/edited.md': 'After', 'platform/new.md': 'New' };

async function run(files, options = {}, target = {}) {
  const output = await printed(() => importNotes(folderOf(files), options, { ...stack.target, ...target }));
  stack.handlers.mcp = stack.newMcp();
  return output;
}

const served = async () => (await stack.call('list_notes_tool', {})).value.map(({ id, body }) => `${id} ${body}`);

const live = async () => (await readHead(table)).sources[0].live;

beforeEach(() => run(FORMER));
afterAll(() => stack.stop());

it('shows progress, then what it added, changed and removed, and the tools serve the result', async () => {
  const { out, err } = await run(NEXT);
  expect(err).toMatch(/^Reading 3 files.*\nIndexing and publishing 3 notes/);
  expect(out).toMatch(/^added +platform\/new\nchanged +oncall\/edited\nremoved +oncall\/gone\n/);
  expect(out).toContain('Published 3 notes: 1 added, 1 changed, 1 removed, 1 unchanged');
  expect(await served()).toEqual(['oncall/edited After', 'oncall/kept Same', 'platform/new New']);
  expect(await stack.audit()).toContainEqual(
    expect.objectContaining({ tool: 'import', arguments: expect.objectContaining({ added: 1, removed: 1 }) }),
  );
});

it('publishes a link between two formats as one that get_note_tool follows to its section', async () => {
  await run({
    'oncall/a.md': '[[Point in time#Step 2]]',
    'oncall/db/Point in time.rst': 'Step 1\n===\nA\n\nStep 2\n===\nB',
  });
  const body = async (note_id) => (await stack.call('get_note_tool', { note_id })).value.body;
  const [, destination] = /\]\((.*)\)/.exec(await body('oncall/a'));
  expect((await body(destination)).trim()).toBe('# Step 2\n\nB');
});

it('writes nothing on a dry run, and only the time of the check when nothing has changed', async () => {
  const before = await table('Scan', {});
  expect(JSON.parse((await run(NEXT, { dryRun: true, json: true })).out)).toMatchObject({
    published: false,
    added: ['platform/new'],
    changed: ['oncall/edited'],
    removed: ['oncall/gone'],
  });
  expect(await table('Scan', {})).toEqual(before);
  expect((await run(FORMER)).out).toContain('Already published');
  const withoutChecks = ({ Items }) => Items.filter(({ sk }) => sk.S !== 'check');
  expect(withoutChecks(await table('Scan', {}))).toEqual(withoutChecks(before));
});

it.each([
  ['one file is faulty', { ...NEXT, 'oncall/bad.md': Buffer.of(0xff) }, /oncall\/bad\.md.*Nothing was published/],
  ['the folder is empty', {}, /holds no notes/],
  ['the folder holds only clutter', { 'oncall/a.png': 'x', 'oncall/blank.md': '' }, /holds no notes/],
  ['nobody could read any note', { 'docs/a.md': 'Text' }, /no note .* has an owner on the allowlist/],
])('leaves the published notes alone when %s', async (_, files, cause) => {
  const before = await table('Scan', {});
  await expect(run(files)).rejects.toThrow(cause);
  expect(await table('Scan', {})).toEqual(before);
});

it('reports an owner that is not on the allowlist, with the remedy, and serves none of its notes', async () => {
  const { err } = await run({ 'oncall/a.md': 'Text', 'finance/pay.md': 'Text' });
  expect(err).toMatch(/owner "finance" is not on the allowlist.*finance\/pay.*NOTES_OWNER_ALLOWLIST/);
  expect(await served()).toEqual(['oncall/a Text']);
});

it('names a file that holds a secret, and neither stores, shows nor finds its value', async () => {
  const value = 'qzvkw7xjrt'.repeat(4).slice(0, 36);
  const { out, err } = await run({ 'oncall/ci.md': `# Builds\nSign in with ${'ghp'}_${value} first.` });
  expect(err).toMatch(/oncall\/ci\.md: redacted github-token at line 2/);
  expect(await served()).toEqual(['oncall/ci # Builds\nSign in with [redacted: github-token] first.']);
  const index = await readParts(table, await live(), 'index');
  expect([out, err, index].join()).not.toContain(value.slice(0, 10));
  for (const query of [`${'ghp'}_${value}`, value, value.slice(0, 10)]) {
    expect((await stack.call('search_notes_tool', { query })).value).toEqual([]);
  }
});

it('says so when NOTES_REDACT has changed, and publishes the same notes again', async () => {
  const { out, err } = await run(FORMER, {}, { redactKinds: [] });
  expect(err).toContain('imported with NOTES_REDACT=email,phone, but it is now none');
  expect(out).toContain('Published 3 notes');
  await served();
  expect(stack.logs).toContainEqual(
    expect.objectContaining({ level: 'warn', message: expect.stringMatching(/NOTES_REDACT=none.*import them again/) }),
  );
});

it.each(['notes', 'index'] as const)('mends a set whose %s are damaged', async (blob) => {
  await table('PutItem', { Item: { ...partKey((await live()).set, blob, 0), data: { B: 'AAAA' } } });
  await run(FORMER);
  expect(await served()).toHaveLength(3);
});

it('publishes nothing past --max-removed, on a dry run too', async () => {
  const before = await table('Scan', {});
  for (const dryRun of [true, false]) {
    await expect(run(NEXT, { maxRemoved: 0, dryRun })).rejects.toThrow('would remove 1 of the 3 notes');
  }
  expect(await table('Scan', {})).toEqual(before);
  expect((await run(NEXT, { maxRemoved: 1 })).out).toContain('1 removed');
});

it('with --skip-bad, keeps the published copy of a faulty file under the id that it had', async () => {
  await run({ ...FORMER, 'oncall/edited.md': '---\nid: own\n---\nBefore' });
  const bad = Buffer.of(0x41, 0xff);
  const { out, err } = await run(
    { ...NEXT, 'oncall/edited.md': bad, 'oncall/b.md': bad },
    { skipBad: true, json: true },
  );
  expect(err).toContain('warning: oncall/edited.md: skipped');
  expect(JSON.parse(out)).toMatchObject({ removed: ['oncall/gone'], skipped: ['oncall/b.md', 'oncall/edited.md'] });
  expect(await served()).toEqual(['oncall/kept Same', 'own Before', 'platform/new New']);
});

it('records the git commit of its folder', async () => {
  const root = folderOf(NEXT);
  const git = (...args) => execFileSync('git', ['-C', root, ...args], { encoding: 'utf8' }).trim();
  git('init', '-q');
  git('add', '.');
  git('-c', 'user.name=A', '-c', 'user.email=a@example.com', '-c', 'commit.gpgsign=false', 'commit', '-qm', 'Add');
  await printed(() => importNotes(root, {}, stack.target));
  const commit = git('rev-parse', 'HEAD');
  expect(await live()).toMatchObject({ commit });
  expect((await stack.audit({ tool: 'import' }))[0].arguments).toMatchObject({ commit });
});

it('publishes nothing that it cannot audit', async () => {
  const tables = { ...stack.tables, audit: () => Promise.reject(new Error('denied')) };
  await expect(run(NEXT, {}, { tables })).rejects.toThrow(/nothing was published.*audit record.*denied/);
  expect(await served()).toContain('oncall/gone Old');
});

it('with --check, reports on a folder with no stack, and fails on a faulty file', async () => {
  const check = (files) => command('import', folderOf(files), '--check', '--data', folderOf({}));
  const [good, bad] = await Promise.all([check(NEXT), check({ ...NEXT, 'oncall/bad.md': Buffer.of(0x41, 0xff) })]);
  expect(good).toMatchObject({ code: 0, stdout: expect.stringMatching(/3 notes.*2 for oncall, 1 for platform/) });
  expect(bad).toMatchObject({ code: 1, stderr: expect.stringContaining('oncall/bad.md') });
});

it('runs as `notes-mcp import`, and exits 1 with the cause on one line', async () => {
  const root = folderOf({ 'a.md': 'Text' });
  expect(await stack.cli('import', root, '--owner', 'OnCall')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/added +a\n/),
  });
  expect(await stack.cli('import', join(root, 'missing'))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^notes-mcp: .*missing is not a folder.*\n$/),
  });
});

it("keeps what the stack's config keeps, from a handbook that has no config", async () => {
  const config = { services: { notes: notes() }, redact: { keep: ['*@vendor.example'] } };
  const keeping = await own(startWithCommand({ config }));
  const handbook = folderOf({ 'oncall/help.md': 'Write to help@vendor.example, not ana@example.com.' });
  expect(await commandIn(handbook, 'import', '.', '--data', keeping.data)).toMatchObject({ code: 0 });
  expect((await keeping.call('list_notes_tool', {})).value).toMatchObject([
    { body: 'Write to help@vendor.example, not [redacted: email].' },
  ]);
});
