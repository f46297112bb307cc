// npm run bench:wikis: what importing a wiki costs, at first and after one edit. Exits 1 unless the edit costs one body.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { startDynamoDb } from '../cli/local/dynamodb.ts';
import { packagePath } from '../cli/project/package-root.ts';
import { printTable } from '../cli/terminal/output.ts';
import { startConfluence } from '../test/support/wikis/confluence.ts';
import { link, startNotion } from '../test/support/wikis/notion.ts';
import { TOKEN } from '../test/support/wikis/server.ts';

const SECTIONS = 5;
const CHILDREN = 10;

const prose = (seed: number) => Array.from({ length: 70 }, (_, at) => `w${(seed * 31 + at * at) % 9973}x`).join(' ');

const WIKIS = {
  Confluence: {
    start: startConfluence,
    section: (number: number, at: number) =>
      `<h2>Step ${at}</h2><p>${prose(number + at)} <ac:link><ri:page ri:content-title="Page ${at + 1}" /></ac:link></p>
      <table><tbody><tr><th>Host</th><th>Role</th></tr><tr><td>db-${number}</td><td>primary</td></tr></tbody></table>`,
  },
  Notion: {
    start: startNotion,
    section: (number: number, at: number) =>
      `## Step ${at}\n${prose(number + at)} <mention-page url="${link(at + 1)}"/>\n` +
      `<table>\n<tr><td>Host</td><td>Role</td></tr>\n<tr><td>db-${number}</td><td>primary</td></tr>\n</table>\n`,
  },
};

async function measure(wiki, tableUrl: string): Promise<number[]> {
  wiki.exchanges.length = 0;
  const env = { WIKI_TOKEN: TOKEN, AWS_ENDPOINT_URL: tableUrl };
  const args = ['--import', 'tsx', packagePath('bench/wikis/import.ts'), JSON.stringify(wiki.source)];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env, cwd: packagePath() });
  const { cpuSeconds, peakMb } = JSON.parse(stdout.trim().split('\n').at(-1) ?? '');
  const bodies = wiki.exchanges.filter(({ request }) => wiki.isBody(request));
  return [wiki.exchanges.length, bodies.length, Number(cpuSeconds.toFixed(1)), Math.round(peakMb)];
}

const rows: string[][] = [];
for (const [name, { start, section }] of Object.entries(WIKIS)) {
  for (const size of [200, 2000]) {
    const pages = {};
    for (let number = 1; number <= size; number++) {
      const body = Array.from({ length: SECTIONS }, (_, at) => section(number, at)).join('');
      pages[number] = { title: `Page ${number}`, parent: Math.ceil((number - 1) / CHILDREN), body };
    }
    const [wiki, table] = await Promise.all([start(pages), startDynamoDb(0)]);
    try {
      const first = await measure(wiki, table.url);
      Object.assign(pages[size], { body: 'Edited.', version: 2 });
      const second = await measure(wiki, table.url);
      if (first[1] !== size || second[1] !== 1) process.exitCode = 1;
      rows.push([name, size, 'first', ...first].map(String), [name, size, 'after one edit', ...second].map(String));
    } finally {
      await Promise.all([wiki.stop(), table.stop()]);
    }
  }
}
printTable(['WIKI', 'PAGES', 'IMPORT', 'REQUESTS', 'BODIES', 'CPU S', 'PEAK MB'], rows);
