import { expect, it } from 'vitest';
import { readPdf } from '../../../../../cli/import/formats/documents/pdf/pdf.ts';
import { WRAP_MARK } from '../../../../../cli/import/formats/documents/pdf/wraps.ts';
import { pdf } from './made.ts';

const converted = async (...pages) => (await readPdf(pdf(...pages))).markdown;
const code = (text, y, x = 50) => [text, x, y, 10, 'Courier'];
const listing = (...lines) => lines.map((text, at) => code(text, 700 - 12 * at));
const fence = (...lines) => ['```', ...lines, '```'].join('\n');
const RSYNC = 'rsync -a --delete /srv/empty/ /srv/cache/';
const FULL = `rm -rf ${'/srv/cache/a '.repeat(5)}/srv/b`;

it('marks what is raised, lowered or struck, and not what is underlined', async () => {
  const page = [
    ...[
      ['Over 10', 50, 700],
      ['5', 85.1, 704, 7],
      ['rows, log', 92, 700],
      ['2', 131.5, 698, 7],
    ],
    ['Restart all brokers one broker now', 50, 600],
    ...['85 603 m 131 603 l S', '134 598.5 48 0.5 re f', '10 603 m 590 603 l S'],
  ];
  expect(await converted(page)).toBe('Over 10^5 rows, log_2\n\nRestart ~~all brokers~~ one broker now');
});

it.each([
  [[`${RSYNC} --`, 'dry-run'], true],
  [[RSYNC, '--dry-run'], true],
  [[RSYNC, 'old'], true],
  [[FULL, 'git'], true],
  [[`${RSYNC} \\`, '--dry-run'], false],
  [[RSYNC, 'cd /srv'], false],
  [[FULL, '$ ls'], false],
  [['make', 'old'], false],
])('says in a listing whether %j may be one line', async ([first, second], isMarked) => {
  expect(await converted(listing(first, second))).toBe(fence(first + (isMarked ? WRAP_MARK : ''), second));
});

it('knows from tags that lines were typed apart, and marks a command that a page and its footer cut', async () => {
  expect(await converted(listing(RSYNC, 'old').map((line) => ({ P: [line] })))).toBe(fence(RSYNC, 'old'));
  const footer = (number) => [
    ['Draft', 50, 40],
    [`Page ${number} of 2`, 50, 20],
  ];
  expect(await converted([code(FULL, 100), ...footer(1)], [code('--dry-run', 700), ...footer(2)])).toBe(
    `${fence(FULL + WRAP_MARK, '--dry-run')}\n\nDraft`,
  );
});

it('joins the lines of a sentence, so that a command or a name in it stays whole', async () => {
  const long = `${'Then wait a while. '.repeat(5)}Run rm -r a`;
  const lines = [long, '--dry-run on orders-db-', '2 and look.', 'Done.'].map((text, at) => [text, 50, 700 - 12 * at]);
  expect(await converted(lines)).toBe(`${long} --dry-run on orders-db-2 and look.\nDone.`);
});

it('joins the lines of a page that is double-spaced', async () => {
  const long = `${'Then wait a while. '.repeat(5)}Run rm -r a`;
  expect(
    await converted([
      [long, 50, 700],
      ['--dry-run', 50, 677],
    ]),
  ).toBe(`${long} --dry-run`);
});

it('indents sub-steps, by their tags or by their places', async () => {
  const lines = [
    ['1. Check.', 50, 700],
    ['a. Stop.', 70, 688],
    ['b. Wait.', 70, 676],
    ['2. Promote.', 50, 664],
  ];
  const [check, stop, wait, promote] = lines;
  const expected = '1. Check.\n    a. Stop.\n    b. Wait.\n2. Promote.';
  expect(await converted(lines)).toBe(expected);
  expect(await converted([{ L: [{ LI: [check, { L: [{ LI: [stop] }, { LI: [wait] }] }] }, { LI: [promote] }] }])).toBe(
    expected,
  );
  expect(await converted([{ L: [{ LI: [['Drawn bullet', 50, 700]] }] }])).toBe('- Drawn bullet');
});

const ROWS = [
  [[['Service', 50, 700]], [['Safe', 150, 700]], [['Never', 300, 700]]],
  [
    [['ledger', 50, 674]],
    [],
    [
      ['the primary and', 280, 680],
      ['its standby', 280, 668],
    ],
  ],
  [[['search', 50, 650]], [['any node', 130, 650]], []],
];
/** As Chromium tags it, with no empty cells. */
const tagged = (rows) => ({
  Table: rows.map((row) => ({ TR: row.filter(({ length }) => length).map((TD) => ({ TD })) })),
});
const TABLE =
  '| Service | Safe | Never |\n| --- | --- | --- |\n| ledger |  | the primary and its standby |\n| search | any node |  |';

it('puts values under their headings, and says what the PDF leaves open', async () => {
  expect((await converted([tagged(ROWS)])).split('\n\n')).toEqual([expect.stringContaining('merged'), TABLE]);
  expect((await converted([['Who may:', 50, 712], ...ROWS.flat(2), ['After.', 50, 620]])).split('\n\n')).toEqual([
    'Who may:',
    expect.stringContaining('told by their places'),
    TABLE,
    'After.',
  ]);
});

it('keeps the headings of a table that goes on overleaf', async () => {
  const row = (y, ...texts) => texts.map((text, at) => [[text, 50 + 100 * at, y]]);
  const pages = [
    [row(120, 'Host', 'Port'), row(100, 'a', '1')],
    [row(700, 'b', '2')],
    [row(700, 'Host', 'Port'), row(680, 'c', '3')],
  ];
  expect(await converted(...pages.map((rows) => [tagged(rows)]))).toBe(
    '| Host | Port |\n| --- | --- |\n| a | 1 |\n| b | 2 |\n| c | 3 |',
  );
});

it('takes headings and the order of reading from tags, and keeps text that they leave out', async () => {
  const page = [
    { H2: [['Fix', 50, 700]] },
    { P: [['Large', 50, 600, 20]] },
    { Formula: [['a b', 50, 500]] },
    ['Loose', 50, 400],
  ];
  expect(await converted(page)).toBe('## Fix\n\nLarge\n\n(A formula, whose layout is lost: a b)\n\nLoose');
});
