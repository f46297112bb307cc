// npm run test:wikis -- CONFLUENCE_V1 CONFLUENCE_V2 NOTION: reads both stand-ins as an import does, and holds each
// request and each reply to the vendors' OpenAPI documents, which are those three JSON files.
import { readFileSync } from 'node:fs';
import { Validator } from '@cfworker/json-schema';
import { confluenceWiki } from '../../cli/import/wikis/confluence/confluence.ts';
import { notionWiki } from '../../cli/import/wikis/notion/notion.ts';
import { readWiki } from '../../cli/import/wikis/read-wiki.ts';
import { fail, print } from '../../cli/terminal/output.ts';
import { startConfluence } from '../support/wikis/confluence.ts';
import { hex, link, startNotion } from '../support/wikis/notion.ts';
import { TOKEN } from '../support/wikis/server.ts';

const files = process.argv.slice(2);
if (files.length !== 3) fail('name three files: CONFLUENCE_V1 CONFLUENCE_V2 NOTION');
const [v1, v2, notion] = files.map((file) => JSON.parse(readFileSync(file, 'utf8')));
const DOCUMENTS = [
  [v1, ''],
  [v2, '/wiki/api/v2'],
  [notion, ''],
];

function findOperation({ method, url }) {
  const found = DOCUMENTS.flatMap(([document, base]) =>
    Object.entries(document.paths).map(([path, item]) => {
      const match = new RegExp(`^${base}${path.replace(/\{[^}]+\}/g, '([^/]+)')}$`).exec(url.pathname);
      const names = [...path.matchAll(/\{([^}]+)\}/g)].map(([, name], at) => [name, match?.[at + 1]]);
      const operation = match && item[method.toLowerCase()];
      return { document, name: `${method} ${base}${path}`, operation, inPath: Object.fromEntries(names) };
    }),
  );
  // A fixed path comes before a template that also fits.
  return found
    .filter(({ operation }) => operation)
    .sort((a, b) => a.name.split('{').length - b.name.split('{').length)[0];
}

function mismatches(what, value, schema, { components }) {
  // The validator marks the objects that it is given, so each gets a copy.
  const whole = structuredClone({ allOf: [schema], components: { schemas: components.schemas } });
  const { errors } = new Validator(whole, '4').validate(value);
  return errors.slice(-1).map(({ instanceLocation, error }) => `${what}${instanceLocation.slice(1)}: ${error}`);
}

function typed(text, { type, items }) {
  if (type === 'array') return text.split(',').map((item) => typed(item, items));
  return type === 'integer' ? Number(text) : text;
}

function faultsIn({ request, reply }, { document, operation, inPath }) {
  const parameters = (operation.parameters ?? []).map(
    (it) => document.components.parameters?.[it.$ref?.split('/').at(-1)] ?? it,
  );
  const query = Object.fromEntries(request.url.searchParams);
  const sent = { path: inPath, query, header: request.headers };
  const bodySchema = operation.requestBody?.content['application/json'].schema;
  const declared = [...parameters.map(({ name }) => name), ...Object.keys(bodySchema?.properties ?? {})];
  const replySchema = operation.responses[reply.status]?.content?.['application/json'].schema;
  return [
    ...Object.keys({ ...query, ...request.body }).flatMap((name) =>
      declared.includes(name) ? [] : `${name} is unknown`,
    ),
    ...parameters.flatMap(({ name, required, schema, in: place }) => {
      const text = sent[place][place === 'header' ? name.toLowerCase() : name];
      if (text === undefined) return required ? `${name} is missing` : [];
      return mismatches(name, typed(text, schema), schema, document);
    }),
    ...(request.body ? mismatches('request', request.body, bodySchema, document) : []),
    ...(replySchema ? mismatches('reply', reply.body, replySchema, document) : [`HTTP ${reply.status} is unknown`]),
  ];
}

const inConfluence = {
  1: { title: 'Home', labels: ['rota'], body: '<ac:link><ri:user ri:account-id="a1" /></ac:link>' },
  2: { title: 'Folder', type: 'folder', parent: 1 },
  3: { title: 'New', parent: 2, unindexed: true, labels: ['new'] },
  4: { title: 'By group', parent: 1, readers: 'group' },
  5: { title: 'By user', parent: 1, readers: 'user', unindexed: true },
};
const bookmark = `<unknown url="${link(1)}#${hex(8)}" alt="bookmark"/>`;
const inNotion = {
  1: {
    title: 'Home',
    body: `<database url="${link(2)}">Runbooks</database>\n${bookmark}\n<page url="${link(5)}"/>`,
    cut: [4],
  },
  2: { title: 'Runbooks', type: 'database', parent: 1 },
  3: { title: 'Row', parent: 2 },
  4: { type: 'block', parent: 1, body: 'Text' },
  5: { title: 'In a toggle', parent: 4 },
  6: { title: 'Second row', parent: 2 },
  7: { title: 'Past the cap', parent: 2 },
  8: { type: 'block', parent: 1, bookmark: { url: 'https://a.example/', caption: [] } },
};

process.env.WIKI_TOKEN = TOKEN;
const counts = new Map();
const faults = new Set();
for (const [start, pages, open] of [
  [startConfluence, inConfluence, confluenceWiki],
  [startNotion, inNotion, notionWiki],
]) {
  const wiki = await start(pages, { pageSize: 2, cap: 2 });
  await readWiki(open(wiki.source), { redactKinds: [] }).finally(wiki.stop);
  for (const exchange of wiki.exchanges) {
    const found = findOperation(exchange.request);
    const name = found?.name ?? exchange.request.url.pathname;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    for (const fault of found ? faultsIn(exchange, found) : ['is in no document']) faults.add(`${name}: ${fault}`);
  }
}
// Notion's guide to large data sources and its client both sort by a timestamp, which this document does not list.
const UNLISTED =
  'POST /v1/data_sources/{data_source_id}/query: request/sorts/0: Instance does not have required property "property".';
if (faults.delete(UNLISTED)) print("Not in Notion's document: a sort by `created_time`");
for (const [name, count] of counts) print(`${count} × ${name}`);
for (const fault of faults) print(`FAULT ${fault}`);
process.exitCode = faults.size > 0 ? 1 : 0;
