import fc from 'fast-check';
import { expect, it } from 'vitest';
import { splitFrontMatter } from '../../../../cli/import/files/front-matter.ts';
import { noteIn, read, withFront } from './folders.ts';

it.each([
  ['TOML', '+++\ntitle = "Ledger failover"\n[menu.main]\ntitle = "Other"\n+++\nText'],
  ['TOML with a fault', '+++\nweight = \ntitle = "Ledger failover"\n[menu]\ntitle = "Other"\n+++\nText'],
  ['JSON', '{\n  "title": "Ledger failover"\n}\nText'],
  ['longer rules', '----\ntitle: Ledger failover\n----\nText'],
  ["a sync tool's block above it", `---\nsynced: true\n---\n\n${withFront('title: Ledger failover\ntype: runbook')}`],
])('reads front matter with %s', async (_, text) => {
  expect(await noteIn(text)).toMatchObject({ title: 'Ledger failover', body: 'Text' });
});

it.each(['pre: a\npre: b', 'x: 1\ncreated: {{date}}, {{time}}', 'x: 1\nnote: "open'])(
  'passes over a fault in a key that it does not need: %j',
  async (lines) => {
    expect(await read({ 'oncall/a.md': withFront(`${lines}\nowner: platform\ntitle: Kept`) })).toMatchObject({
      notes: [{ owner: 'platform', title: 'Kept', body: 'Text' }],
      warnings: [expect.stringMatching(/^oncall\/a\.md: .* line 3/)],
    });
  },
);

it('reads keys with no rules around them, as MkDocs does, and keeps them in the text', async () => {
  const text = 'Title: Ledger failover\nSeverity: high\n\nText';
  expect(await noteIn(text)).toMatchObject({ title: 'Ledger failover', body: text });
});

it.each(['---\nnote: one line\n---', '---\nTitle: A\n\nSome prose.\n\n---', '{\n"id": 7,\n"size": 1\n}'])(
  'keeps text under the front matter that only looks like more of it: %j',
  async (body) => expect((await noteIn(`---\na: b\n---\n${body}`)).body).toBe(body),
);

it("takes a template's `{{title}}` for no title", async () => {
  expect((await noteIn(withFront('title: {{title}}'))).title).toBe('a');
});

it.each([
  ['draft: true', { status: 'draft' }],
  ['published: false', { status: 'draft' }],
  ['deprecated: true\ndraft: true', { status: 'deprecated' }],
  ['status: Superseded by ADR 7', { status: 'deprecated' }],
  ['draft: false\ndeprecated: false', {}],
  ['date: 2020-03-04', { updated: '2020-03-04' }],
  ['date: 2020-03-04\nlastmod: 2021-03-04', { updated: '2021-03-04' }],
  ['last_update:\n  date: 2020/3/4\n  author: Ada', { updated: '2020-03-04' }],
  ['last_modified_at: 2020-03-04 10:00:00 +0100', { updated: '2020-03-04T10:00:00+01:00' }],
  ['date: March 4, 2020', { updated: '2020-03-04' }],
  ['date: 04.03.2020', { updated: '2020-03-04' }],
  ['date: Wed, 4th March 2020', { updated: '2020-03-04' }],
  ['date: 3/14/2020', { updated: '2020-03-14' }],
  ['date: 14/03/2020', { updated: '2020-03-14' }],
  ['date: 3/12/2020', {}],
  ['date: 2021-09-31', {}],
  ['date: February 30, 2021', {}],
  ['tags: a, b\nkeywords: [b, c]\naliases:\n- Full', { tags: ['a', 'b', 'c'], aliases: ['Full'] }],
  ['description: >\n  In short.', { description: 'In short.' }],
])('makes %j into %j', async (lines, details) => {
  expect(await noteIn(withFront(lines))).toEqual({
    id: 'oncall/a',
    owner: 'oncall',
    title: 'a',
    body: 'Text',
    ...details,
  });
});

it("reads TOML's own dates, flags and lists", async () => {
  const note = await noteIn('+++\ndate = 2020-03-04T10:00:00Z\ndraft = true\ntags = ["a"]\n+++\nText');
  expect(note).toMatchObject({ updated: '2020-03-04T10:00:00Z', status: 'draft', tags: ['a'] });
});

it('never loses the text under the front matter', () => {
  const line = fc.constantFrom('a: b', 'a: [', '  - c', 'title: T', '# note', '', 'x = 1', '{{y}}');
  fc.assert(
    fc.property(fc.constantFrom('---', '----', '+++'), fc.uniqueArray(line), (rule, lines) => {
      const text = [rule, ...lines, rule, 'Text'].join('\n');
      fc.pre(!/title: T\n(?:(?:# note)?\n)* {2}- c/.test(text));
      const { source, body } = splitFrontMatter(text);
      expect([source + body, body.endsWith('\nText')]).toEqual([text, true]);
    }),
    { seed: 12, numRuns: 300 },
  );
});
