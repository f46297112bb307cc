import { expect, it } from 'vitest';
import { noteIn, read } from './folders.ts';

it.each([
  ['Redis.md', 'Our cache.\n\n## Symptoms\n\nIt is slow.', 'Redis'],
  ['Redis.md', '# Summary\n\nText\n\n# Steps', 'Redis'],
  ['Redis.md', '## Memory\n\nText\n\n## Latency', 'Redis'],
  ['Redis.md', '## Redis is full\n\nText\n\n## Latency', 'Redis is full'],
  ['Redis.md', '## Cache is full\n\n### Steps', 'Cache is full'],
  ['down.md', '## First steps\n\nText\n\n# Website is down', 'Website is down'],
  ['Redis.md', '## A\n## B\n## C\n# Alerts', 'Redis'],
  ['a.md', '# :material-fire: Paging { #top .wide }', 'Paging'],
  ['01-intro.md', '---\nsidebar_label: Getting paged\n---\nText', 'Getting paged'],
  ['redis/README.md', 'Text', 'redis'],
  ['Paging 0123456789abcdef0123456789abcdef.md', 'Text', 'Paging'],
])('titles %s, which holds %j, "%s"', async (name, text, title) => {
  expect((await noteIn(text, `oncall/${name}`)).title).toBe(title);
});

it('tells apart notes with one title, by folder or else by name', async () => {
  const paths = ['x/kafka/cleanup.md', 'x/redis/end.md', 'x/db/before.md', 'x/db/after.md'];
  const { notes } = await read(Object.fromEntries(paths.map((path) => [path, '# Cleanup'])));
  expect(notes.map(({ title }) => title)).toEqual(['after', 'before', 'kafka', 'redis'].map((it) => `Cleanup (${it})`));
});
