import { expect, it } from 'vitest';
import { readWord } from '../../../../../cli/import/formats/documents/word/word.ts';
import { cell, paragraph, run, set, style, word } from './made.ts';

const converted = async (body, parts) => (await readWord(word(body, parts))).markdown;
const FIXED = '<w:rFonts w:ascii="Consolas"/>';
const plain = (text) => paragraph(run(text));
const inList = (list, level = 0) => `<w:numPr>${set('ilvl', level)}${set('numId', list)}</w:numPr>`;
const step = (text, list = 1, level = 0, more = '') => paragraph(run(text), inList(list, level) + more);
const format = (level, kind, text, more = '') =>
  `<w:lvl w:ilvl="${level}">${set('start', 1)}${set('numFmt', kind)}${set('lvlText', text)}${more}</w:lvl>`;
const definition = (id, levels) => `<w:abstractNum w:abstractNumId="${id}">${levels}</w:abstractNum>`;
const list = (id, of, more = '') => `<w:num w:numId="${id}">${set('abstractNumId', of)}${more}</w:num>`;
const numbering = [
  definition(1, format(0, 'decimal', '%1.') + format(1, 'lowerLetter', '%2)') + format(2, 'upperRoman', 'Step %1.%3')),
  definition(2, format(0, 'bullet', 'o', '<w:pPr><w:ind w:left="720"/></w:pPr>')),
  definition(
    3,
    format(0, 'decimal', '%1') + format(1, 'decimal', '%1.%2', set('pStyle', 'Sub') + set('lvlRestart', 0)),
  ),
  list(1, 1) + list(2, 2) + list(3, 3) + list(4, 1),
  list(5, 1, `<w:lvlOverride w:ilvl="0">${set('startOverride', 7)}</w:lvlOverride>`),
].join('');
const styles = [
  style('Step', `<w:pPr>${inList(1)}</w:pPr>`),
  style('Sub', `${set('basedOn', 'heading 1')}<w:pPr><w:numPr>${set('numId', 3)}</w:numPr></w:pPr>`),
  style('Aside', '<w:rPr><w:vanish/></w:rPr>'),
  style('Old', set('basedOn', 'Aside')),
  style('Shell', `<w:rPr>${FIXED}</w:rPr>`),
].join('');

it.each([
  ['go on after a paragraph', [step('a'), plain('Wait.'), step('b'), step('c', 4)], '1.  a\n\nWait.\n\n2.  b\n3.  c'],
  ['start where they are told to', [step('a'), step('b', 5), step('c', 5)], '1.  a\n7.  b\n8.  c'],
  [
    'have their own patterns, and restart under each step',
    [step('a'), step('b', 1, 1), step('c', 1, 2), step('d'), step('e', 1, 1)],
    '1.  a\n    a)  b\n        Step 1.I c\n2.  d\n    a)  e',
  ],
  ['stay nested after a paragraph', [step('a'), plain('Mind.'), step('b', 1, 1)], '1.  a\n\nMind.\n\n    a)  b'],
  ['nest by their indent', [step('a'), step('b', 2), step('c')], '1.  a\n    -   b\n2.  c'],
  [
    'come from a style, unless they are switched off',
    [step('a'), paragraph(run('b'), set('pStyle', 'Step') + inList(0)), paragraph(run('c'), set('pStyle', 'Step'))],
    '1.  a\n\nb\n\n2.  c',
  ],
  [
    "skip a deleted step and a section's break",
    [
      paragraph(`<w:del>${run('a')}</w:del>`, `${inList(1)}<w:rPr><w:del/></w:rPr>`),
      paragraph('', `${inList(1)}<w:sectPr/>`),
      step('b'),
    ],
    '1.  b',
  ],
  [
    'stand before headings',
    ['a', 'b'].flatMap((text) => [
      step(text, 3, 0, set('pStyle', 'heading 1')),
      paragraph(run('c'), set('pStyle', 'Sub')),
    ]),
    '# 1 a\n\n## 1.1 c\n\n# 2 b\n\n## 2.2 c',
  ],
])("gives steps Word's own numbers, which %s", async (_, body, markdown) => {
  expect(await converted(body, { numbering, styles })).toBe(markdown);
});

const math = (text) => `<m:r><m:t>${text}</m:t></m:r>`;
it.each([
  [run('10') + run('5', set('vertAlign', 'superscript')) + run(' rows'), '10^5 rows'],
  [
    run('To ') + run('old ', '<w:vanish/>') + run('older ', set('rStyle', 'Old')) + run('new', set('vanish', 0)),
    'To new',
  ],
  [run('all', '<w:dstrike/>') + run(' one'), '~~all~~ one'],
  [`${run('See step ')}<w:fldSimple w:instr="REF a">${run('3')}</w:fldSimple>`, 'See step 3'],
  [`${run('rm ', FIXED)}<w:r><w:noBreakHyphen/></w:r>${run('f')}`, '`rm` -f'],
  [`${run('Run:')}<w:r><w:drawing/></w:r>`, 'Run: (A picture is left out.)'],
  [
    `${run('Run:')}<w:r><w:rPr>${FIXED}</w:rPr><w:t>cd /a</w:t><w:br/><w:t>rm b</w:t></w:r>`,
    'Run:\n\n```\ncd /a\nrm b\n```',
  ],
  [run('  replicas:  2'), '  replicas:  2'],
  [run('```sh'), '\\```sh'],
  [
    `<m:oMath>${math('2×')}<m:f><m:num>${math('a+b')}</m:num><m:den><m:sSup><m:e>${math('10')}</m:e><m:sup>${math('3')}</m:sup></m:sSup></m:den></m:f></m:oMath>`,
    '2×((a+b)/(10^3))',
  ],
  [`<m:oMath><m:bar><m:e>${math('x')}</m:e></m:bar></m:oMath>`, '(part of a formula, whose layout is lost: x)'],
])('keeps the meaning of a paragraph (%#)', async (runs, markdown) => {
  expect(await converted(paragraph(runs), { styles })).toBe(markdown);
});

it('makes a code block of what is typed in a fixed-width font, with its indents and blank lines', async () => {
  const body = [
    paragraph(run('spec:', FIXED), '<w:ind w:left="720"/>'),
    paragraph(run('  a: 1'), set('pStyle', 'Shell')),
    paragraph(''),
    paragraph(run('b: 2', FIXED), '<w:ind w:left="960"/>'),
    paragraph(run('Not this.'), set('pStyle', 'Aside')),
    plain('Done.'),
  ];
  expect(await converted(body, { styles })).toBe('```\nspec:\n  a: 1\n\n  b: 2\n```\n\nDone.');
});

it('keeps a value under its heading when its row begins further in', async () => {
  const host = `<w:tc>${paragraph(run('db-1', FIXED))}</w:tc>`;
  const rows = [cell('Safe') + cell('Never'), `<w:trPr>${set('gridBefore', 1)}</w:trPr>${host}`];
  const table = `<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join('')}</w:tbl>`;
  expect(await converted(table)).toBe('| Safe | Never |\n| --- | --- |\n|  | `db-1` |');
});

it("keeps a footnote's mark apart from a number, and hides what is hidden in the footnote", async () => {
  const footnotes = `<w:footnote w:id="2">${paragraph(run('Or less.') + run(' Not', '<w:vanish/>'))}</w:footnote>`;
  const body = paragraph(`${run('30')}<w:r><w:footnoteReference w:id="2"/></w:r>${run(' s')}`);
  expect(await converted(body, { footnotes })).toMatch(/^30\[\[1\]\]\(#footnote-2\) s\n\n1\. {2}Or less\. \[↑\]/);
});
