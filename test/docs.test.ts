import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { packagePath } from '../cli/project/package-root.ts';
import { SETTING_NAMES } from '../lib/config/settings/names.ts';

const read = (page) => readFileSync(packagePath(page), 'utf8');
const parsed = new Map();
const tokensOf = (page) => parsed.get(page) ?? parsed.set(page, new MarkdownIt().parse(read(page), {})).get(page);

function anchorsOf(page) {
  const headings = tokensOf(page).filter((_, at, all) => all[at - 1]?.type === 'heading_open');
  return headings.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('the settings page names every setting, and no other', () => {
  expect(new Set(read('docs/settings.md').match(/NOTES_[A-Z_]+/g))).toEqual(new Set(SETTING_NAMES));
});

test('every link between pages leads somewhere', () => {
  const pages = readdirSync(packagePath('docs')).map((name) => `docs/${name}`);
  for (const page of [
    'README.md',
    'CHANGELOG.md',
    'examples/incident/README.md',
    ...pages.filter((name) => name.endsWith('.md')),
  ]) {
    const links = tokensOf(page).flatMap(({ children }) => children?.map((token) => token.attrGet('href')) ?? []);
    for (const link of links.filter((href) => href && !href.startsWith('http'))) {
      const [file, anchor] = link.split('#');
      const anchors = anchorsOf(file ? join(dirname(page), file) : page);
      if (anchor) expect(anchors, `${page} links to ${link}`).toContain(anchor);
    }
  }
});
