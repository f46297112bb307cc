import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { readHtml } from '../../../../cli/import/formats/html.ts';
import { SEEDED } from '../../../support/use.ts';
import { read } from '../files/folders.ts';

const converted = (html) => readHtml(html).markdown;
const HEAD = '<table><tr><th>A<th>B<th>C';

/** The cells as a Markdown parser finds them. */
function cells(html) {
  const rows = new MarkdownIt().render(converted(html)).split('<tr>').slice(1);
  return rows.map((row) => [...row.matchAll(/<t[dh]>(.*)<\/t[dh]>/g)].map(([, text]) => text).join());
}

it.each([
  ['<tr><td rowspan=2>billing<td>1<td>2<tr><td>3<td>4', ['billing,1,2', 'billing,3,4']],
  ['<tr><td>1<td rowspan=0>x<td>2<tr><td>3<td>4<tr><td>5', ['1,x,2', '3,x,4', '5,x,']],
  ['<tr><td colspan=2 rowspan=9>x<td>1<tr><td>2', ['x,x,1', 'x,x,2']],
  ['<tr><td>ps | wc<td><td><code>a|b</code>', ['ps | wc,,<code>a|b</code>']],
  ['<tr><td colspan=3>Europe<tr><td colspan=x>1<td>2<td>3', ['Europe,,', '1,2,3']],
])('keeps every value under its own heading: %s', (rows, expected) => {
  expect(cells(HEAD + rows)).toEqual(['A,B,C', ...expected]);
});

it('repeats a merged value in each row that it covers, wherever it stands', () => {
  const merges = fc.array(fc.array(fc.boolean(), { minLength: 3, maxLength: 3 }), { minLength: 1, maxLength: 5 });
  const holds = (joinsAbove) => {
    const grid = [];
    for (const [y, row] of joinsAbove.entries())
      grid.push(row.map((joins, x) => (joins && grid[y - 1]?.[x]) || `v${y}${x}`));
    const cell = (y) => (value, x) =>
      grid[y - 1]?.[x] === value ? '' : `<td rowspan=${grid.filter((row) => row[x] === value).length}>${value}`;
    const html = grid.map((row, y) => `<tr>${row.map(cell(y)).join('')}`).join('');
    expect(cells(HEAD + html).slice(1)).toEqual(grid.map(String));
  };
  fc.assert(fc.property(merges, holds), { ...SEEDED, numRuns: 40 });
});

it.each([
  [
    '<table><caption>Fixes</caption><tr><th>Alert<th>Run<tr><td>Disk<td><pre>df | sort\n# as root</pre></table>',
    'Fixes\n\n**Alert:** Disk\n\n**Run:**\n\n```\ndf | sort\n# as root\n```',
  ],
  ['Restart <s>all brokers</s> one broker.', 'Restart ~~all brokers~~ one broker.'],
  ['<del>a <strike>b</strike></del> <span style="text-decoration: line-through;">c</span>', '~~a b~~ ~~c~~'],
  ['<style>.c1{color:red}.c2{text-decoration:line-through}</style><p class="c1 c2">a<p class=c1>b', '~~a~~\n\nb'],
  ['<ul style="text-decoration:line-through"><li>a<li>b</ul>', '-   ~~a~~\n-   ~~b~~'],
  ['<del><h2>Old</h2><p>a</p><pre>rm b</pre></del>', '## ~~Old~~\n\n~~a~~\n\n(Struck out:)\n```\nrm b\n```'],
  ['<pre>stop <s>--all</s> web</pre>', '```\nstop ~~--all~~ web\n```'],
  ['<ul class="inline-task-list"><li class="checked">a<li><p>b</ul>', '-   [x] a\n-   [ ] b'],
  [
    '<ul class="inline-task-list"><li>a<ul class="inline-task-list"><li class="checked">b</ul></ul>',
    '-   [ ] a\n    -   [x] b',
  ],
  ['<ul><li><input type="checkbox" checked>a</ul>', '-   [x] a'],
  ['<ul class="to-do-list"><li><div class="checkbox checkbox-on"></div><span>a</span></ul>', '-   [x] a'],
  [
    `<div class="confluence-information-macro confluence-information-macro-warning"><span class="aui-icon
    confluence-information-macro-icon"></span><div class="confluence-information-macro-body"><p>a<p>b</div></div>c`,
    '> **Warning:** a\n>\n> b\n\nc',
  ],
  ['<div class="aui-message problem"><pre>rm a</pre></div>', '**Warning:**\n\n```\nrm a\n```\n\n(End of "Warning".)'],
  [
    '30<sup>1</sup> seconds, 2<sup>n+1</sup>, 10<sup>-3</sup>s, log<sub>2</sub>',
    '30^1 seconds, 2^(n+1), 10^(-3)s, log_2',
  ],
  ['1<sup>st</sup>, A<sup>®</sup>, 5<sup><a href="#n">[1]</a></sup>', '1st, A®, 5[[1]](#n)'],
  ['<pre>2<sup>32</sup></pre>', '```\n2^32\n```'],
  ['<style>.c1{vertical-align:super}</style>10<span class=c1>5</span> rows', '10^5 rows'],
  ['<math><mfrac><msup><mn>2</mn><mi>n</mi></msup><mn>3</mn></mfrac></math>', '(2^n)/(3)'],
  ['To <span hidden>old </span><b style="display: none">or </b>new<div style="visibility:hidden">x</div>', 'To new'],
  ['<style>.h{display:none}@media print{.a{color:red}.b{display:none}}</style><p class=h>x<p class=b>y', 'y'],
  ['<div role=tabpanel hidden>a</div><div id=more hidden>b</div>', 'a\n\n> **Hidden when the page opens:** b'],
  [
    '<ol type=A start=26><li>a<li>b<li value=2>c</ol><ol reversed><li>d<li>e</ol>',
    'Z.  a\nAA. b\nB.  c\n\n2.  d\n1.  e',
  ],
  ['<ol style="list-style-type: lower-roman" start=4><li>a</li><ul><li>b</ul><li>c</ol>', 'iv. a\n    -   b\nv.  c'],
  ['<details><summary>If so</summary><p>a</details>b', '> **If so:** a\n\nb'],
  [
    '<div class="expand-container"><div class="expand-control">Wipe</div><div class="expand-content"><pre>rm a</pre></div></div>b',
    '**Wipe:**\n\n```\nrm a\n```\n\n(End of "Wipe".)\n\nb',
  ],
  ['rm &#8209;rf ca&shy;che', 'rm -rf cache'],
  ['<pre data-syntaxhighlighter-params="brush: bash; gutter: false">ls</pre>', '```bash\nls\n```'],
])('keeps the meaning of %s', (html, markdown) => {
  expect(converted(html)).toBe(markdown);
});

it('refuses a small table whose merged cells would make a huge one', () => {
  const html = `<table><tr><td colspan=1000 rowspan=0>${'word '.repeat(20)}${'<tr>'.repeat(1000)}`;
  expect(() => converted(html)).toThrow('table of over 2 MB');
});

it('shortens a huge run of spaces, and refuses quotes whose nesting would make a huge note', () => {
  expect(converted(`a${'&nbsp;'.repeat(170_000)}b`)).toBe(`a${' '.repeat(300)}b`);
  expect(() => converted('<blockquote>'.repeat(95) + '<p>a'.repeat(4000))).toThrow('a quote of over 1 MB');
  expect(() => converted('<blockquote>'.repeat(95) + '<p>a'.repeat(99_000))).toThrow('deeply nested');
});

it('makes no note of an exported page that has no body', async () => {
  const frame = (content) => `<div id="main-header"><ol id="breadcrumbs"><li>Ops</ol><h1><span id="title-text">Ops : A
    </span></h1></div>${content}<div id="footer">Document generated by Confluence</div>`;
  const files = { 'x/a.html': frame(''), 'x/b.html': frame('<div id="main-content"> </div>') };
  expect(await read(files, { include: ['*'] })).toMatchObject({
    notes: [],
    warnings: ['x/a.html: skipped, it is empty', 'x/b.html: skipped, it is empty'],
  });
});
