import fc from 'fast-check';
import { expect, it } from 'vitest';
import { followLink } from '../../../../lib/services/notes/sources/link.ts';
import { SEEDED, sharedStack } from '../../../support/use.ts';

const BODY = [
  '# Restore',
  '## Step 1: stop the `api` (now!)\nStop.',
  '## Check\nFirst.',
  '## Check\nSecond.',
  '## Réplica {#standby}\nPromote.',
  '## 障害 対応\nCall.',
].join('\n\n');
const WIKI = 'https://acme.atlassian.net/wiki';
const HEX = '0123456789abcdef0123456789abcdef';
const note = (id, more = {}) => ({ id, owner: 'oncall', title: 'Title', body: 'Text', ...more });
const stack = sharedStack({
  notes: [
    note('oncall/db/restore', { body: BODY, status: 'deprecated', url: 'https://wiki.example/restore' }),
    note('oncall/db/index'),
    note('team/Page the DBA'),
    note('team/own-id', { path: 'guides/failover.mdx' }),
    note('team/C#/intro'),
    note('oncall/db/setup'),
    note('oncall/web/setup'),
    note('platform/setup', { owner: 'platform' }),
    note('platform/keys', { owner: 'platform', aliases: ['Plan'] }),
    note('team/pitr', { aliases: ['Point in time'], url: 'https://docs.example/db/point%20in%20time/' }),
    note('team/Rotate-Keys', { url: 'https://docs.example/all#rotate' }),
    note('team/revoke', { url: 'https://docs.example/all#revoke' }),
    note('wiki/98765', { title: 'Pager table', body: BODY, url: `${WIKI}/spaces/OPS/pages/98765/Pager+table` }),
    note('wiki/11', { url: `${WIKI}/spaces/OPS/overview` }),
    note('wiki/12', { owner: 'platform', url: `${WIKI}/spaces/OPS/pages/12/Keys` }),
    note('export/DNS_1002', { path: 'DNS_1002.html' }),
    note(`book/${HEX}`, { url: `https://www.notion.so/Paging-${HEX}` }),
    note(`export/Rota ${'b'.repeat(32)}`),
    note('books/kubernetes/KubePodCrashLooping', { title: 'A pod crash-loops', aliases: ['PodRestarts'] }),
    note('books/disk-full', {
      title: 'No space left',
      path: 'disk-full.md',
      url: 'https://git.example/acme/ops/blob/main/disk-full.md',
    }),
    note('platform/disk-filling', { owner: 'platform' }),
  ],
});
const get = (note_id, more) => stack.call('get_note_tool', { note_id, ...more }, { as: 'oncall-dev' });

it.each([
  ['oncall/db/restore.md', 'oncall/db/restore'],
  ['../db/restore.md', 'oncall/db/restore'],
  ['/oncall/db/restore/', 'oncall/db/restore'],
  ['restore.html#gone', 'oncall/db/restore'],
  ['https://wiki.example/restore#gone', 'oncall/db/restore'],
  ['../db/', 'oncall/db/index'],
  ['team/Page%20the%20DBA', 'team/Page the DBA'],
  ['<team/Page the DBA>', 'team/Page the DBA'],
  ['[[page the dba|whom to call]]', 'team/Page the DBA'],
  ['./failover.mdx', 'team/own-id'],
  ['team/C#/intro#top', 'team/C#/intro'],
  ['[[Point in time]]', 'team/pitr'],
  ['https://docs.example/all#revoke', 'team/revoke'],
  ['[[Rotate Keys]]', 'team/Rotate-Keys'],
  ['https://docs.example/db/point%20in%20time', 'team/pitr'],
  ['http://DOCS.example/db/point in time/index.html?utm_source=pager', 'team/pitr'],
  ['https://wiki.example/restore/?from=alert', 'oncall/db/restore'],
  [`${WIKI}/spaces/OPS/pages/98765/An+older+title?atlOrigin=abc`, 'wiki/98765'],
  [`${WIKI}/spaces/MOVED/pages/98765`, 'wiki/98765'],
  [`${WIKI}/spaces/OPS/pages/edit-v2/98765`, 'wiki/98765'],
  [`${WIKI}/pages/viewpage.action?pageId=98765`, 'wiki/98765'],
  [`${WIKI}/display/OPS/Pager+table`, 'wiki/98765'],
  [`${WIKI}/x/zYEB`, 'wiki/98765'],
  [`${WIKI}/spaces/OPS/pages/11/Home`, 'wiki/11'],
  [`${WIKI}/spaces/OPS/pages/1002/DNS`, 'export/DNS_1002'],
  [`https://acme.notion.site/Renamed-${HEX}?pvs=4#${'c'.repeat(32)}`, `book/${HEX}`],
  [`https://app.notion.com/p/${HEX}`, `book/${HEX}`],
  [`https://www.notion.so/acme/${'d'.repeat(32)}?v=${'e'.repeat(32)}&p=${HEX}`, `book/${HEX}`],
  [`https://www.notion.so/Rota-${'b'.repeat(32)}`, `export/Rota ${'b'.repeat(32)}`],
  ['restore', 'oncall/db/restore'],
  ['KubePodCrashLooping', 'books/kubernetes/KubePodCrashLooping'],
  ['a pod crash-loops', 'books/kubernetes/KubePodCrashLooping'],
  ['PodRestarts', 'books/kubernetes/KubePodCrashLooping'],
  ['DiskFull', 'books/disk-full'],
  ['https://runbooks.example/runbooks/kubernetes/kubepodcrashlooping/', 'books/kubernetes/KubePodCrashLooping'],
  ['https://git.example/mixin/runbook.md#alert-name-kubepodcrashlooping', 'books/kubernetes/KubePodCrashLooping'],
  ['https://runbooks.example/web/setup.html?from=pager', 'oncall/web/setup'],
  ['https://git.example/acme/ops/blob/master/disk-full.md', 'books/disk-full'],
])('the link %s leads to its note', async (link, id) => {
  expect((await get(link)).value.id).toBe(id);
});

it.each([
  'store.md',
  'other/restore',
  'https://wiki.example/archive/restore',
  'https://git.example/acme/other/blob/main/disk-full.md',
  'platform/keys.md',
  '../',
  '[[Plan]]',
  `${WIKI}/spaces/OPS/pages/12/Keys`,
  `${WIKI}/spaces/OPS/pages/5/Pager+table`,
  `${WIKI}/display/DEV/Pager+table`,
  'https://other.atlassian.net/wiki/spaces/OPS/pages/98765',
])('%s is not found', async (link) => {
  const { error, hint } = (await get(link)).value;
  expect(error).toBe('not found');
  expect(hint).not.toMatch(/platform|wiki\/12/);
});

it('a name that fits no note brings the nearest that the caller may read', async () => {
  expect((await get('HostDiskFull')).value.hint).toBe(
    'The nearest by name: books/disk-full (No space left). If none is it, search.',
  );
  expect((await get('disk-filling')).value).toEqual((await get('disk-fillings')).value);
  expect((await get('nothing')).value.hint).toBe('Take an id from a search or a list.');
});

it('a name that several notes have opens none', async () => {
  expect((await get('Setup')).value.hint).toBe('Choose an id: oncall/db/setup, oncall/web/setup.');
});

it('a link that fits several notes names those that the caller may read', async () => {
  expect((await get('setup.md')).value).toEqual({
    error: 'that link fits 2 notes',
    hint: 'Choose an id: oncall/db/setup, oncall/web/setup.',
  });
});

it.each([
  ['step-1-stop-the-api-now', 'Stop.'],
  ['#step-1-stop-the-api-now', 'Stop.'],
  ['_check', 'First.'],
  ['check-1', 'Second.'],
  ['check_1', 'Second.'],
  ['standby', 'Promote.'],
  ['replica', 'Promote.'],
  [encodeURIComponent('障害-対応'), 'Call.'],
])('the slug %s names its section', async (section, text) => {
  expect((await get('oncall/db/restore', { section })).value.body.trim().split('\n').slice(1)).toEqual([text]);
});

it("a link's anchor opens its section, or the whole note if that is gone", async () => {
  expect((await get('../db/restore.md#check-1')).value.section).toBe('Check (2)');
  expect((await get(`${WIKI}/spaces/OPS/pages/98765#Pagertable-Check.1`)).value.section).toBe('Check (2)');
  expect((await get('wiki/98765#Other-Check')).value.section).toBeUndefined();
  expect((await get('oncall/db/restore#gone')).value.body).toBe(BODY);
});

it('a note says that it is deprecated, in both copies', async () => {
  const { structuredContent, content } = await get('oncall/db/restore');
  expect(structuredContent.note.status).toBe('deprecated');
  expect(content[1].text).toContain('This note is marked deprecated.');
});

it('any id is found again from a link that percent-encodes it', () => {
  const steps = fc.array(fc.string({ unit: 'grapheme', minLength: 1 }), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(steps, (names) => {
      const path = names.map((name) => `n${name.replaceAll('/', '')}n`.normalize('NFC'));
      const notes = [note('other'), note(path.join('/'), { path: `${path.join('/')}.md` })];
      expect(followLink(`${path.map(encodeURIComponent).join('/')}.md#top`, notes)).toBe(notes[1]);
    }),
    SEEDED,
  );
});
