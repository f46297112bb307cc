// npm run eval:search -- NOTES QUERIES [--opensearch]: judges labelled searches through the real tool, beside textbook
// BM25. It searches by meaning too if the config of the working folder does.
import { parseArgs } from 'node:util';
import { readFolder } from '../cli/import/files/folder.ts';
import { projectModel } from '../cli/import/model/project-model.ts';
import { loadProject } from '../cli/project/project.ts';
import { fail, print, printTable, warn } from '../cli/terminal/output.ts';
import { Failure } from '../lib/core/failure.ts';
import { notes as notesService, opensearch } from '../lib/index.ts';
import { OPTIONAL_KINDS } from '../lib/safety/redact/redactor.ts';
import type { Model } from '../lib/services/notes/meaning/model.ts';
import { publishNotes } from '../lib/services/notes/sources/publish.ts';
import type { Note } from '../lib/stores/notes/note.ts';
import { startInProcess } from '../test/support/in-process.ts';
import { startOpenSearch } from '../test/support/opensearch.ts';
import { type Labelled, readLabels } from './search-quality/labels.ts';
import { embeddingOnce, meaningAlone, type Ranker, textbookBm25 } from './search-quality/rankers.ts';

const MAX_REPLY_LENGTH = 8000;

interface Ranked extends Labelled {
  found: string[];
}

interface Outcome extends Ranked {
  weak: boolean;
  replyLength: number;
}

const hasAnswer = ({ relevant }: Labelled): boolean => relevant.length > 0;
const placeOf = ({ found, relevant }: Ranked): number => found.findIndex((id) => relevant.includes(id)) + 1;
const within = (places: number) => (ranked: Ranked) => placeOf(ranked) > 0 && placeOf(ranked) <= places;
const isWeak = ({ weak }: Outcome): boolean => weak;

const TARGETS = [
  { name: 'right note first', among: hasAnswer, passes: within(1), floor: 0.7 },
  { name: 'right note in the top five', among: hasAnswer, passes: within(5), floor: 0.88 },
  { name: 'weak when no note answers', among: (it: Outcome) => !hasAnswer(it), passes: isWeak, floor: 0.7 },
  { name: 'not weak when the first is right', among: within(1), passes: (it: Outcome) => !it.weak, floor: 0.8 },
];

/** As an assistant would: what is refused as `query` is sent again as `pasted`. */
async function askTheTool(notes: Note[], searches: Labelled[], model?: Model, url?: string): Promise<Outcome[]> {
  const settings = {
    NOTES_OWNER_ALLOWLIST: [...new Set(notes.map(({ owner }) => owner))].join(','),
    NOTES_RATE_LIMIT: String(2 * searches.length),
  };
  const engine = url && opensearch({ url, credential: 'none', index: 'notes' });
  const config = { services: { notes: notesService(engine ? { engine } : {}) } };
  const stack = await startInProcess({ open: true, config, settings, model });
  const ask = (args: object) => stack.call('search_notes_tool', args, { as: null });
  try {
    await publishNotes(stack.tables.notes, notes, {
      model,
      cluster: stack.target.cluster,
      redactKinds: OPTIONAL_KINDS,
    });
    const outcomes: Outcome[] = [];
    for (const labelled of searches) {
      const first = await ask({ query: labelled.query });
      const { content, structuredContent: reply = {} } = first.isError ? await ask({ pasted: labelled.query }) : first;
      const text = content.map((block: { text: string }) => block.text).join('');
      outcomes.push({
        ...labelled,
        found: reply.notes?.map(({ id }: Note) => id) ?? [],
        weak: reply.weak === true,
        replyLength: Math.max(text.length, JSON.stringify(reply).length),
      });
    }
    return outcomes;
  } finally {
    await stack.stop();
  }
}

function printMisses(outcomes: Outcome[]): void {
  const misses = outcomes.filter((outcome) => !(hasAnswer(outcome) ? within(1) : isWeak)(outcome));
  const rows = misses.map((it) => [it.query.slice(0, 70), it.kind, String(placeOf(it) || '-'), it.found[0] ?? '']);
  if (rows.length === 0) return;
  printTable(['missed', 'kind', 'place', 'came first'], rows);
  print();
}

/** How often each way to rank puts the right note first, in the top five, and first for each kind of search. */
function printComparison(notes: Note[], runs: Record<string, Ranked[]>): void {
  const answerable = Object.values(runs)[0]?.filter(hasAnswer) ?? [];
  const kinds = [...new Set(answerable.map(({ kind }) => kind))];
  const rows = Object.entries(runs).map(([name, ranked]) => [
    name,
    ...[1, 5].map((places) => String(ranked.filter(within(places)).length)),
    ...kinds.map((kind) => String(ranked.filter((it) => it.kind === kind && within(1)(it)).length)),
  ]);
  const byKind = kinds.map((kind) => `${kind} (${answerable.filter((it) => it.kind === kind).length})`);
  printTable([`${answerable.length} searches of ${notes.length} notes`, 'first', 'top five', ...byKind], rows);
  print();
}

async function rankAll(searches: Labelled[], rank: Ranker): Promise<Ranked[]> {
  const ranked: Ranked[] = [];
  for (const it of searches.filter(hasAnswer)) ranked.push({ ...it, found: await rank(it.query) });
  return ranked;
}

/** Prints the targets, and says whether they all hold. */
function judge(outcomes: Outcome[]): boolean {
  const percent = (share: number) => `${(100 * share).toFixed(0)}%`;
  const judged = TARGETS.flatMap(({ name, among, passes, floor }) => {
    const cases = outcomes.filter(among);
    if (cases.length === 0) return [];
    const passed = cases.filter(passes).length;
    const share = passed / cases.length;
    return { holds: share >= floor, row: [name, `${passed} of ${cases.length}`, percent(share), percent(floor)] };
  });
  const longest = Math.max(...outcomes.map(({ replyLength }) => replyLength));
  judged.push({
    holds: longest < MAX_REPLY_LENGTH,
    row: ['longest reply, in characters', String(longest), '', `under ${MAX_REPLY_LENGTH}`],
  });
  const rows = judged.map(({ holds, row }) => [...row, holds ? 'ok' : 'MISSED']);
  printTable(['figure', 'count', 'share', 'target', ''], rows);
  return judged.every(({ holds }) => holds);
}

const { values: flags, positionals } = parseArgs({
  options: { opensearch: { type: 'boolean' } },
  allowPositionals: true,
});
const [dir, file] = positionals;
if (!dir || !file) {
  warn('usage: npm run eval:search -- NOTES QUERIES [--opensearch]');
  process.exit(2);
}
try {
  const { notes, files, errors } = await readFolder(dir, { owner: 'team', redactKinds: OPTIONAL_KINDS });
  for (const { message } of errors) warn(message);
  if (notes.length === 0) throw new Failure('invalid_input', `${dir} holds no notes`);
  const searches = readLabels(file, files);
  const configured = await projectModel(await loadProject());
  const model = configured && embeddingOnce(configured);
  if (model) warn(`Embedding ${notes.length} notes`);
  const byMeaning = model && (await rankAll(searches, await meaningAlone(notes, model)));
  const byWords = await askTheTool(notes, searches);
  const outcomes = model ? await askTheTool(notes, searches, model) : byWords;
  const server = flags.opensearch ? await startOpenSearch() : undefined;
  const inCluster = server && (await askTheTool(notes, searches, model, server.url).finally(server.stop));
  printMisses(inCluster ?? outcomes);
  printComparison(notes, {
    ...(inCluster && { 'on OpenSearch': inCluster }),
    ...(byMeaning && { both: outcomes, 'meaning alone': byMeaning }),
    'words alone': byWords,
    'textbook BM25': await rankAll(searches, textbookBm25(notes)),
  });
  process.exitCode = judge(inCluster ?? outcomes) ? 0 : 1;
} catch (error) {
  fail(error);
}
