import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readDocument } from '../../../../../cli/import/formats/documents/document.ts';
import { FAKE_KEY } from '../../../../support/use.ts';
import { folderOf, read } from '../../files/folders.ts';
import { cell, paragraph, pdf, run, set, word } from './made.ts';

const readAll = (files) => read(files, { include: ['*'] });

it("reads a PDF's headings, paragraphs, listings and columns, and names a page with no text", async () => {
  const first = [
    ['Drain a node', 50, 750, 20],
    ['Check', 50, 700, 14],
    ['Tell the team before you begin, and', 50, 680],
    [`never paste ${FAKE_KEY}.`, 50, 668],
    ['# as root', 50, 640, 10, 'Courier'],
    ['drain: now', 62, 628, 10, 'Courier'],
  ];
  const table = [
    ['Team', 50, 700],
    ['Day', 130, 700],
    ['Night', 210, 700],
    ['Billing', 50, 688],
    ['Ada', 210, 688],
  ];
  const { notes, warnings } = await readAll({ 'x/drain.pdf': pdf(first, [], table) });
  expect(notes).toMatchObject([{ id: 'x/drain', title: 'Drain a node' }]);
  expect(notes[0].body.split('\n\n')).toEqual([
    '# Drain a node',
    '## Check',
    expect.stringMatching(/^Tell the team before you begin, and\nnever paste \[redacted.*\]\.$/),
    '```\n# as root\n  drain: now\n```',
    '(Page 2 of the PDF holds no text, and may be a scan.)',
    expect.stringContaining('told by their places'),
    '| Team | Day | Night |\n| --- | --- | --- |\n| Billing |  | Ada |',
  ]);
  expect(warnings[0]).toBe('x/drain.pdf: these pages hold no text, and may be scans: 2');
});

it("reads a Word file's title, headings, commands, struck words and merged cells, without deleted text", async () => {
  const rows = [
    cell('Team') + cell('Pager'),
    cell('billing', '<w:vMerge w:val="restart"/>') + cell('day'),
    cell('', '<w:vMerge/>') + cell('night'),
  ];
  const file = word([
    paragraph(run('Brokers'), set('pStyle', 'Title')),
    paragraph(run('Fix'), set('pStyle', 'heading 1')),
    paragraph(`${run('Restart ')}${run('all', '<w:strike/>')}<w:del>${run('gone')}</w:del>${run(' one.')}`),
    paragraph(run('# as root'), set('pStyle', 'Code')),
    paragraph(run('restart my_broker'), set('pStyle', 'Code')),
    `<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join('')}</w:tbl>`,
  ]);
  const [note] = (await readAll({ 'x/a.docx': file })).notes;
  expect(note.title).toBe('Brokers');
  expect(note.body.split('\n\n').slice(1)).toEqual([
    '# Fix',
    'Restart ~~all~~ one.',
    '```\n# as root\nrestart my_broker\n```',
    '| Team | Pager |\n| --- | --- |\n| billing | day |\n| billing | night |',
  ]);
});

it.each([
  ['scan.pdf', pdf([]), /no text, and seems to be a scan/],
  ['broken.pdf', 'Text', /damaged, or is no PDF file/],
  ['broken.docx', 'Text', /damaged, or is no Word file/],
  ['old.doc', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /Save it as \.docx/],
])('skips %s, and says why', async (name, content, cause) => {
  expect(await readAll({ [`x/${name}`]: content })).toMatchObject({
    notes: [],
    warnings: [expect.stringMatching(cause)],
  });
});

it('leaves documents out unless they are included, and never gives one the id or the links of another note', async () => {
  const files = { 'x/a.docx': word(paragraph(run('Copy'))), 'x/a.rst': 'Text', 'x/b.md': '[a](a) [copy](a.docx)' };
  expect((await read(files)).leftOut).toEqual({ '.docx': 1 });
  const { notes } = await readAll(files);
  expect(notes.map(({ id }) => id)).toEqual(['x/a.docx', 'x/a', 'x/b']);
  expect(notes[2].body).toBe('[a](x/a) [copy](x/a.docx)');
});

it.each([
  [{ seconds: 0, megabytes: 1024 }, 'over 0 s'],
  [{ seconds: 60, megabytes: -1024 }, 'MB of memory'],
])('stops reading a file at a limit, and can read the next (%#)', async (limits, cause) => {
  const root = folderOf({
    'long.docx': word(paragraph(run('a')).repeat(20_000)),
    'b.docx': word(paragraph(run('b'))),
  });
  await expect(readDocument('Word', join(root, 'long.docx'), limits)).rejects.toThrow(cause);
  expect((await readDocument('Word', join(root, 'b.docx'))).markdown).toBe('b');
});
