import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findFormat } from '../../../../cli/import/formats/formats.ts';
import { headingsIn } from '../../../../lib/services/notes/headings.ts';
import { noteIn, read } from '../files/folders.ts';

const PAGES = {
  'hugo.md': `---\ntitle: Drain a node\n---\n{{% children %}}\n{{< youtube abc >}}\n## Check\n{{% notice warning %}}
Tell the team.\n{{% /notice %}}\n## Fix\n{{< highlight sh >}}\n# as root\nkubectl drain my_node\n{{< /highlight >}}`,
  'jekyll.md': `---\ntitle: Drain a node\n---\n* TOC\n{:toc}\n\n## Check\n{: .no_toc }\n{% comment %}Old{% endcomment %}
Tell the team.\n## Fix\n{% raw %}\n\`\`\`\n# as root\nkubectl drain my_node\n\`\`\`\n{% endraw %}`,
  'docusaurus.mdx': `import Tabs from '@theme/Tabs';\nexport const Old = () => {\n  a;\n\n  b;\n};\n\n# Drain a node\n{/* Old */}
## Check\n<Tabs values={[{a: 1}]}>\n<Card onClick={() => a > b}>Tell the team.</Card>\n</Tabs>\n\n## Fix
\`\`\`\n# as root\nkubectl drain my_node\n\`\`\``,
  'middleman.html.md.erb': `---\ntitle: Drain a node\n---\n# <%= current_page.data.title %>\n## Check\n<% if Old %>
Tell the team.\n<% end %>\n## Fix\n\`\`\`\n# as root\nkubectl drain my_node\n\`\`\``,
  'sphinx.rst': `.. Old\n\n============\nDrain a node\n============\n\n.. contents::\n   :local:\n\nCheck\n=====
\n.. note:: Tell the team.\n\nFix\n===\n\n#. Run::\n\n     # as root\n     kubectl drain my_node\n\n   Then wait.`,
  'antora.adoc': `= Drain a node\n:toc:\nifdef::env-github[]\n:a: Old\nendif::[]\n\n// Old\n== Check\n\nifdef::prod[]
Tell the team.\nendif::[]\n\n== Fix\n\n[source,sh]\n----\n# as root\nkubectl drain my_node\n----`,
  'confluence.html': `<title>Ops : Drain a node</title><style>Old</style><ol id="breadcrumbs"><li>Old</ol>
<h1><span id="title-text">Ops : Drain a node</span></h1><div id="main-content"><h2>Check</h2><p>Tell the&#32;team.
<h2>Fix</h2><pre># as root<br>kubectl drain my_node</pre></div><div id="footer">Old</div>`,
  'plain.txt': 'Drain a node\n\nCheck\n-----\nTell the team.\n\nFix\n---\n# as root\nkubectl drain my_node',
};

it.each(Object.entries(PAGES))(
  'finds the title, sections and commands of %s, and no scaffolding',
  async (name, text) => {
    const { title, body } = await noteIn(text, `x/${name}`);
    expect(title).toBe('Drain a node');
    const sections = headingsIn(body).filter(({ level }) => level === 2);
    expect(sections.map(({ text }) => text)).toEqual(['Check', 'Fix']);
    expect(headingsIn(body).map(({ text }) => text)).not.toContain('as root');
    expect(body).toMatch(/Tell the team\..*# as root\nkubectl drain my_node$/ms);
    expect(body).not.toMatch(/Old|toc|abc|import|[{}<>]/i);
  },
);

it.each([
  'Run kubectl logs <Pod> -o go-template={{.status}} if {% if a %}b{% endif %}.',
  '```\n{{< tab >}} {% raw %} <Tabs>\nimport a from "b"\n```',
  'The template:\n\n    {% include "a.j2" %}',
])('leaves Markdown that only looks like scaffolding: %j', async (text) => {
  expect((await noteIn(text)).body).toBe(text);
});

it.each([
  "```yaml\n- shell: docker inspect -f {% raw %}'{{ .State }}'{% endraw %} web\n```",
  '```\n{% raw %}{{ a }}{% endraw %} {{ b }} {% raw %}{{ c }}{% endraw %}\n```',
  'Write `{% raw %}` first.',
])("leaves Ansible's raw tags in code, even under front matter: %j", async (text) => {
  expect((await noteIn(`---\ntags: ansible\n---\n${text}`)).body).toBe(text);
});

it.each([
  ['a.md', '<Tabs>\n<TabItem value="a" label="Linux">\nText\n</TabItem>\n</Tabs>', 'Linux\nText'],
  ['a.md', '{% include steps.md %}', '(Includes [steps.md](steps.md).)'],
  ['a.md', '---\na: b\n---\n```\n{% raw %}\n{{ a }}\n{% endraw %}\n```', '```\n{{ a }}\n```'],
  ['a.md', '<CodeBlock title="a" language="sh">\n{`# as root\nls <A>`}\n</CodeBlock>', '```sh\n# as root\nls <A>\n```'],
  ['a.md', '# Fix { data-toc-label="a" }\n\nA\n\n%%\n# Drawing\n```\nN4K\n```\n%%', '# Fix\n\nA'],
  ['a.mdx', '<Note title="Careful">Drain <NODE>.</Note>', 'Careful: Drain <NODE>.'],
  ['a.html', '<pre>rm&nbsp;a</pre>', '```\nrm a\n```'],
  ['a.md', '--8<-- "steps.md"', '(Includes [steps.md](steps.md).)'],
  ['a.md', '{{< code >}}\n```\nls\n```\n{{< /code >}}', '```\nls\n```'],
  ['a.yaml', '---\n# Rules\ntitle: a\n', '```\n---\n# Rules\ntitle: a\n```'],
  ['a.adoc', '---- \n# as root\n---- ', '```\n# as root\n```'],
  ['a.adoc', 'Stop [.line-through]#all# one.', 'Stop ~~all~~ one.'],
  ['a.adoc', 'Stop [line-through]#all# one.', 'Stop ~~all~~ one.'],
  ['a.rst', 'Stop :strike:`all` one.', 'Stop ~~all~~ one.'],
  ['a.adoc', 'include::steps.adoc[]', '(Includes [steps.adoc](steps.adoc).)'],
  ['a.adoc', "Run `rm *.a *b* #c# d'e` on <host>.", "Run `rm *.a *b* #c# d'e` on <host>."],
  ['a.adoc', '[WARNING]\nIt deletes.', '**⚠️ WARNING**\nIt deletes.'],
  [
    'a.md.erb',
    '<%= link_to "Status", "https://a.example" %> <%= task("a:b") %>',
    '[Status](https://a.example) `task("a:b")`',
  ],
  [
    'a.rst',
    '.. code-block:: sh\n   :linenos:\n\n   ls `pwd`_\n\nUse :command:`ls`.',
    '```sh\nls `pwd`_\n```\n\nUse `ls`.',
  ],
  ['a.html', '<table><tr><th>A<th>B<tr><td><p>a_1<td>*</table>', '| A | B |\n| --- | --- |\n| a_1 | * |'],
])('keeps what a reader of %s would need: %j', async (name, text, body) => {
  expect((await noteIn(text, `x/${name}`)).body).toBe(body);
});

it.each([
  ['a.html', '<div>'.repeat(200), /nested over 100 deep/],
  ['a.adoc', `= A\n\n${'*a '.repeat(4000)}`, /line 3 is over 10000/],
  ['a.html', '<template>'.repeat(200), /nested over 100 deep/],
  [
    'a.html',
    `<p>${[...Array(90).keys()].map((id) => `<b id=${id}>`).join('')}${'<p>a'.repeat(2000)}`,
    /deeply nested elements/,
  ],
  ['a.adoc', `:a: two words\n${':a: {a} {a}\n'.repeat(30)}`, /line 10 is over 10000/],
  ['a.adoc', `:a: ${'a '.repeat(4000)}\n\n${'{a}\n'.repeat(300)}`, /over 2 MB once/],
  ['a.mdx', `---\ntitle: ${'a '.repeat(4000)}\n---\n${'{{page.title}}'.repeat(300)}`, /over 2 MB once/],
])('skips an %s that would take too long to convert (%#)', async (name, text, cause) => {
  expect((await read({ [`x/${name}`]: text }, { include: [name] })).warnings).toEqual([expect.stringMatching(cause)]);
});

it("reads a Notion page's properties", async () => {
  const text = '# Paging\n\nTags: a, b\nStatus: Archived\nLast edited time: March 8, 2024 3:07 PM\n\n# Summary';
  const note = await noteIn(text, 'x/Paging 0123456789abcdef0123456789abcdef.md');
  expect(note).toMatchObject({ title: 'Paging', tags: ['a', 'b'], status: 'deprecated', updated: '2024-03-08' });
});

it.each(['md', 'mdx', 'md.erb', 'rst', 'adoc', 'html', 'txt'])(
  'reads any jumble of marks as .%s',
  async (extension) => {
    const marks = '\n|\n\n| |`|```|====|::|.. |{{< a >}}|{%|%}|<%|<A|>|[[|](|#|*|$&|word'.split('|');
    const context = { file: `a.${extension}`, title: undefined, hasFrontMatter: false };
    await fc.assert(
      fc.asyncProperty(fc.array(fc.constantFrom(...marks), { maxLength: 40, size: 'max' }), async (pieces) => {
        const { markdown } = await findFormat(context.file).read(`First words\n\n${pieces.join('')}`, context);
        expect(markdown).toMatch(/^First words[^\0]*$/);
      }),
      { seed: 12, numRuns: 150 },
    );
  },
);

const inFence = (code) => `\`\`\`sh\n${code}\n\`\`\``;
it.each([
  ['md', inFence],
  ['mdx', inFence],
  ['md.erb', inFence],
  ['rst', (code) => `.. code-block:: sh\n\n${code.replace(/^/gm, '   ')}`],
  ['adoc', (code) => `[source,sh]\n----\n${code}\n----`],
  ['html', (code) => `<pre>${code.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</pre>`],
])('keeps any command in a code block of .%s to the letter', async (extension, asBlock) => {
  const marks =
    'x\nrun |  |`|*|_|#|\\|$&|"|&lt;|{a}|{{< a >}}|{% a %}|<%= a %>|<A b="c">|{: .a }|[[a]]|<<a>>|::|:a:`b`|--|\'';
  const command = fc
    .string({ unit: fc.constantFrom(...marks.split('|')), maxLength: 12 })
    .map((text) => `run ${text}x`);
  const context = { file: `a.${extension}`, title: undefined, hasFrontMatter: true };
  const holds = async (code) => {
    const { markdown } = await findFormat(context.file).read(`Before\n\n${asBlock(code)}\n\nAfter`, context);
    expect(markdown).toContain(`\n${code}\n\`\`\``);
  };
  await fc.assert(fc.asyncProperty(command, holds), { seed: 12, numRuns: 150 });
});

it.each([
  '== icon:bug[] Steps\n\nifndef::short[]\n=== Check\nText\nendif::short[]\n// Why\n=== Fix',
  '== image:a.png[Bug,16] Steps\n\nifeval::[{a} > 1]\n[[check]]\n=== Check\nendif::[]\n\ninclude::a.adoc[]\n=== Fix',
])('finds the sections of AsciiDoc beside icons and conditions (%#)', async (text) => {
  const { body } = await noteIn(text, 'x/a.adoc');
  expect(headingsIn(body).map(({ text }) => text)).toEqual(['Steps', 'Check', 'Fix']);
});

it.each([
  ['adoc', '.\u00a0a\n. b', '1. a\n2. b'],
  ['rst', '10\\\u00a0:sup:`5`', '10^5'],
  ['rst', 'Over 10\\ :sup:`5` rows of H\\ :sub:`2`\\ O.', 'Over 10^5 rows of H_(2)O.'],
  [
    'adoc',
    '. a\n\nWait.\n\n[start=2]\n. b\n.. x\n. c\n\nOr:\n\n. d',
    '1. a\n\nWait.\n\n2. b\n   1. x\n3. c\n\nOr:\n\n1. d',
  ],
])('keeps powers and the numbers of steps in .%s', (extension, text, markdown) => {
  expect(findFormat(`a.${extension}`).read(text).markdown).toBe(markdown);
});
