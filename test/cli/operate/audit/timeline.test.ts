import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { auditFilter } from '../../../../cli/operate/audit/filter.ts';
import { buildTimeline } from '../../../../cli/operate/audit/timeline.ts';
import { countUsage } from '../../../../cli/operate/audit/usage.ts';
import { disableTools, enableTools } from '../../../../cli/operate/switches.ts';
import { auditTrail } from '../../../../lib/stores/audit-trail.ts';
import { decideAt } from '../../../approval/approver.ts';
import { ASKER, approvalStack, OTHER } from '../../../approval/stack.ts';
import { oldRecord, storeAll } from '../../../support/records.ts';
import { FAKE_KEY, SEEDED, shared } from '../../../support/use.ts';
import { startWithCommand } from '../../../support/with-command.ts';

const stack = approvalStack();
const plain = shared(startWithCommand);

/** The entries of what `work` did, with no times. */
async function told(work, principal) {
  const last = (await stack.audit())[0]?.time ?? 0;
  await work();
  const since = new Date(new Date(last).getTime() + 1).toISOString();
  const { entries } = await buildTimeline(stack.target, { since, principal });
  return entries.map(({ text, details }) => [text, ...details.map((line) => line.replace(/^[\d :-]+/, ''))]);
}

test('a call that was asked for twice, approved and repeated is one entry, with its preview and its result', async () => {
  const entries = await told(async () => {
    await stack.scale(6);
    await decideAt((await stack.scale(6)).url, ASKER);
    await stack.scale(6);
  });
  expect(entries).toEqual([
    [
      '`oncall-dev` asked for `Scale checkout down`.',
      'The call: `cluster/scale` with `{"name":"checkout","replicas":6}`',
      'Change: `replicas` from `8` to `6`',
      'The request was approved by `oncall-dev`.',
      expect.stringMatching(/^It ran, and gave `.*replicas.*6/),
    ],
  ]);
});

test.each(['oncall-dev', 'platform-dev'])("%s's timeline holds both a call and another's verdict", async (name) => {
  const deny = async () =>
    decideAt((await stack.ask('page', { comment: name })).value.url, { ...OTHER, decision: 'deny' });
  expect(await told(deny, name)).toEqual([
    [expect.stringMatching(/^`oncall-dev` asked for `alerts\/page` with/), 'The request was denied by `platform-dev`.'],
  ]);
});

test('it says what did not run, what failed, and what an operator did', async () => {
  const entries = await told(async () => {
    await stack.scale(1);
    await decideAt((await stack.scale(2)).url, ASKER);
    await decideAt((await stack.scale(3)).url, ASKER);
    stack.api.answer = ({ method }) => (method === 'PUT' && { status: 409, body: { message: 'in use' } }) || undefined;
    await stack.scale(3);
    await disableTools(stack.target, 'cluster', `leaked ${FAKE_KEY}`);
    await enableTools(stack.target, 'cluster');
  });
  expect(entries.map((lines) => lines.at(-1))).toEqual([
    'Nobody has answered yet.',
    'It has not run.',
    expect.stringMatching(/^It (failed|was refused): `.*409/),
    expect.stringMatching(/^The operator `.+` did `disable` with `.*leaked \[redacted: /),
    expect.stringMatching(/did `enable`/),
  ]);
});

test('a verdict is found by its service and tool, a tool by any of its names, and a request is no refusal', async () => {
  const since = new Date().toISOString();
  await decideAt((await stack.ask('echo', { text: 'x' }, { service: 'db' })).value.url, ASKER);
  const found = async (typed) =>
    (await stack.audit(await auditFilter(stack.target, { since, ...typed }))).map(({ tool }) => tool);
  for (const typed of [{ service: 'db' }, { tool: 'db_echo' }, { tool: 'db/echo' }, { only: 'approvals' }])
    expect(await found(typed)).toEqual(['approve', 'echo']);
  expect([await found({ outcome: 'asked' }), await found({ outcome: 'refused' })]).toEqual([['echo'], []]);
  expect(await found({ tool: 'alerts_echo' })).toEqual([]);
  const usage = await countUsage(auditTrail(stack.tables.audit, { since: new Date(since) }));
  expect(usage).toMatchObject({ calls: 1, asked: 1, refused: 0 });
});

test('the command prints reads and searches as Markdown, oldest first, with the titles of the notes', async () => {
  await plain.call('search_notes_tool', { query: 'zebra' });
  const { title } = (await plain.call('get_note_tool', { note_id: 'n1' })).value;
  const { stdout } = await plain.cli('timeline', '--since', '1h');
  expect(stdout.replace(/\d[\d:-]{7,}/g, 'T').split('\n')).toEqual([
    ...['# Timeline', '', 'From T T to T T. All times are UTC.', '', '## T', ''],
    '- **T** `platform-dev` searched the notes for `zebra`, and found nothing.',
    `- **T** \`platform-dev\` read the note \`${title}\` (\`n1\`).`,
    '',
  ]);
});

test('no text of a record becomes markup, a link or a mention', async () => {
  const piece = fc.constantFrom(
    '`',
    '``',
    '\n',
    '\r',
    '# ',
    '<b>',
    '@here',
    '[a](https://a.example)',
    '*',
    '\\',
    ' ',
    'a',
  );
  const texts = fc.sample(fc.array(piece, { maxLength: 8 }), { ...SEEDED, numRuns: 60 }).map((all) => all.join(''));
  const refusal = (text, at) =>
    oldRecord(7200 + at, { name: text, tool: text, arguments: text, outcome: 'refused', reason: text });
  await storeAll(plain.tables, texts.map(refusal));
  const { markdown, entries } = await buildTimeline(plain.target, { since: '9999d', until: '1h' });
  const inline = new MarkdownIt({ html: true, linkify: true })
    .parse(markdown.join('\n'), {})
    .flatMap((one) => one.children ?? []);
  expect(entries).toHaveLength(texts.length);
  expect(new Set(inline.map(({ type }) => type))).toEqual(
    new Set(['text', 'code_inline', 'strong_open', 'strong_close']),
  );
  expect(inline.filter(({ type, content }) => type === 'text' && /[@<[`#\\]/.test(content))).toEqual([]);
});
