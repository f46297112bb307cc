import fc from 'fast-check';
import { expect, it } from 'vitest';
import { guardQuery } from '../../../../lib/safety/query-guard.ts';
import { cutPoint } from '../../../../lib/services/notes/replies/cut.ts';
import { listing } from '../../../../lib/services/notes/replies/listing.ts';
import { notePage } from '../../../../lib/services/notes/replies/note-page.ts';
import { findSection, splitSections } from '../../../../lib/services/notes/replies/sections.ts';
import { noteRedactor } from '../../../../lib/services/notes/run.ts';

/** What the cursor's sentence adds to a reply. */
const CURSOR_LENGTH = 70;
const PIECES = [
  'disk ',
  'x',
  '\n',
  '\r\n',
  '😀',
  '磁',
  '"',
  '\\',
  '\u0001',
  '\n# Same\n',
  '\n## Same (2)\n',
  '\n```\n',
];
const run = (most: number) =>
  fc.tuple(fc.constantFrom(...PIECES), fc.nat(most)).map(([piece, times]) => piece.repeat(times));
const text = (most: number) => fc.array(run(most), { maxLength: 8 }).map((runs) => runs.join(''));
const shown = noteRedactor((same) => same);
const lengthOf = (page) => JSON.stringify(page.shown).length + page.summary.length + CURSOR_LENGTH;

function pagesOf(pageAt) {
  const pages = [pageAt(0)];
  while (pages.at(-1).next !== undefined) pages.push(pageAt(pages.at(-1).next));
  return pages;
}

it('gives every character of a note once, in whole characters and pages under 16,000', () => {
  fc.assert(
    fc.property(text(9000), text(100), (body, title) => {
      const note = shown({ id: 'a', owner: 'oncall', title, body });
      const pages = pagesOf((offset) => notePage(note, undefined, offset));
      expect(pages.map((page) => page.shown.body).join('')).toBe(body);
      for (const page of pages) {
        expect(lengthOf(page)).toBeLessThan(16_000);
        expect(page.shown.body.isWellFormed()).toBe(true);
        expect(page.shown.truncated).toBe(pages.length > 1 || undefined);
      }
    }),
    { seed: 4, numRuns: 60 },
  );
});

it('gives every note of a list or search once, in pages under 8,000', () => {
  const contents = fc.array(fc.record({ title: text(60), body: text(300) }), { maxLength: 45, size: 'max' });
  fc.assert(
    fc.property(contents, fc.constantFrom(undefined, guardQuery('disk', 'words')), (all, terms) => {
      const notes = all.map((content, number) => shown({ id: `${number}`, owner: 'oncall', ...content }));
      const pages = pagesOf((offset) => {
        const rows = { notes: notes.slice(offset, offset + 20), total: notes.length };
        return listing(rows, { offset, limit: 20, limitWasSent: false, terms });
      });
      const listed = pages.flatMap((page) => page.shown);
      expect(listed.map(({ id }) => id)).toEqual(notes.map(({ id }) => id));
      for (const page of pages) expect(lengthOf(page)).toBeLessThan(8000);
      for (const { id, body, truncated } of listed) expect(Boolean(truncated)).toBe(body !== notes[id].body);
    }),
    { seed: 4, numRuns: 30 },
  );
});

it('gives each section a name that leads back to it', () => {
  const names = ['Same', 'same', 'Same (2)', '*Same*', '`', '# x', '\u00a0', 'e\u0301', 'é', 'long '.repeat(40)];
  const heading = fc.tuple(fc.constantFrom('#', '##', '###'), fc.constantFrom(...names));
  fc.assert(
    fc.property(fc.array(heading), (headings) => {
      const body = headings.map(([marks, name], number) => `${marks} ${name}\ntext ${number}\n`).join('');
      const note = { id: 'a', owner: 'oncall', title: 'A', body };
      for (const { name, start, end } of splitSections(note)) {
        expect(notePage(note, name.normalize('NFC').trim(), 0).shown).toMatchObject({ body: body.slice(start, end) });
      }
    }),
    { seed: 4, numRuns: 200 },
  );
});

it.each(['**Step** `2`', 'Step 2 <a name="x"></a>', 'Step 2 {#step_two}', '[Step 2](https://wiki.example.com/a)'])(
  'finds the heading %j as it is written, and as it is shown',
  (heading) => {
    const sections = splitSections({ id: 'a', owner: 'oncall', title: 'A', body: `# Step 1\n## ${heading}\nText` });
    expect([heading, 'step 2'].map((name) => findSection(sections, name)?.level)).toEqual([2, 2]);
  },
);

it('shows the section that is headed by a word, not an earlier mention of it', () => {
  const body = `# Planning\nA compaction buys time.\n${'More.\n'.repeat(300)}# Compaction\nRun it.`;
  const rows = { notes: [{ id: 'a', owner: 'oncall', title: 'A', body }], total: 1 };
  const page = listing(rows, { offset: 0, limit: 1, limitWasSent: false, terms: guardQuery('compaction', 'words') });
  expect(page.shown).toMatchObject([{ section: 'Compaction', body: '# Compaction\nRun it.' }]);
});

it('never cuts inside a redaction marker', () => {
  const line = 'some more words password: [redacted: password] and then some more';
  for (let length = 24; length < line.length; length++) {
    expect(line.slice(0, cutPoint(line, 0, length))).not.toMatch(/\[[^\]]*$/);
  }
});

it('withholds the total, and still moves on, when a row may not be read', () => {
  const rows = { notes: [undefined, { id: 'a', owner: 'oncall', title: 'A', body: 'Text' }], total: 5 };
  const page = listing(rows, { offset: 0, limit: 2, limitWasSent: true, terms: undefined });
  expect(page).toMatchObject({ shown: [{ id: 'a' }], total: undefined, next: 2, summary: '1 note.' });
});
