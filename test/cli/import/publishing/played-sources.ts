// A folder and a wiki that hold the same four documents, which a test changes and imports.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { history, rollback } from '../../../../cli/commands/history.ts';
import { importNotes } from '../../../../cli/import/import.ts';
import { parseConfig } from '../../../../lib/config/schema/parse.ts';
import { notes } from '../../../../lib/index.ts';
import { printed } from '../../../support/printed.ts';
import { own } from '../../../support/use.ts';
import { startConfluence } from '../../../support/wikis/confluence.ts';
import { TOKEN } from '../../../support/wikis/server.ts';
import { folderOf } from '../files/folders.ts';

export const OWNERS = ['oncall', 'platform'];
/** Each is a document's name, and a word that no other holds. */
export const WORDS = ['walrus', 'giraffe', 'ocelot', 'penguin'];

export interface Document {
  owner: string;
  edition: number;
  /** `restricted` and `hidden` are kept from everyone. `deleted` is merely gone. */
  state: 'open' | 'faulty' | 'restricted' | 'hidden' | 'deleted';
}

const textOf = (word, { edition }: Document) =>
  `Feed the ${word} before every deploy.\n\nEdition ${edition} of ${word}.`;
let sources = 0;

function commands(target, source: string, config: () => object) {
  const project = () => ({ root: '.', config: parseConfig({ services: { notes: notes({ sources: config() }) } }) });
  return {
    source,
    publish: (flags = {}) =>
      printed(() => importNotes(undefined, { model: null, ...flags, project: project() }, target)),
    rollback: (flags = {}) => printed(() => rollback(target, { source, ...flags })),
    history: (flags = {}) => printed(() => history(target, { source, ...flags })),
  };
}

/** Every other document changes owner by its folder, and so its id too; the rest by their front matter. */
export function playedFolder(target) {
  const [path, source] = [folderOf({}), `folder${++sources}`];
  function write(files: Record<string, string | Buffer>): void {
    rmSync(path, { recursive: true, force: true });
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(dirname(join(path, file)), { recursive: true });
      writeFileSync(join(path, file), content);
    }
  }
  function file([word, document]: [string, Document]) {
    const { owner, state } = document;
    const byFolder = WORDS.indexOf(word) % 2 === 0;
    const keys = [
      ...(byFolder ? [] : [`owner: ${owner}`]),
      ...(state === 'faulty' ? ['title: [never closed'] : []),
      ...(state === 'restricted' ? ['owner: security'] : []),
    ].slice(state === 'restricted' ? -1 : 0);
    const folder = state === 'hidden' && byFolder ? 'security' : byFolder ? owner : 'oncall';
    const front = state === 'hidden' && !byFolder ? 'team:\n  owner: security' : keys.join('\n');
    return [`${folder}/${word}.md`, `---\n${front}\n---\n${textOf(word, document)}`];
  }
  return {
    ...commands(target, source, () => ({ [source]: { path, include: ['*.html'] } })),
    path,
    write,
    set(documents: Record<string, Document>) {
      const present = Object.entries(documents).filter(([, { state }]) => state !== 'deleted');
      write({ 'oncall/home.md': 'Welcome.', ...Object.fromEntries(present.map(file)) });
    },
    outage: () => rmSync(path, { recursive: true }),
  };
}

export async function playedWiki(target) {
  vi.stubEnv('WIKI_TOKEN', TOKEN);
  onTestFinished(() => vi.unstubAllEnvs());
  const pages = { 1: { title: 'Home', body: 'Welcome.' }, 2: { title: 'Platform', parent: 1, body: 'Welcome.' } };
  const wiki = await own(startConfluence(pages));
  wiki.source.owners = { 'OPS/Home/Platform': 'platform' };
  const source = `wiki${++sources}`;
  let version = 0;
  return {
    ...commands(target, source, () => ({ [source]: wiki.source })),
    wiki,
    pages,
    set(documents: Record<string, Document>) {
      wiki.fault = undefined;
      for (const [word, document] of Object.entries(documents)) {
        const { owner, state } = document;
        const id = 10 + WORDS.indexOf(word);
        pages[id] = {
          title: word,
          parent: OWNERS.indexOf(owner) + 1,
          body: state === 'faulty' ? '' : textOf(word, document),
          version: ++version,
          ...(state === 'restricted' && { readers: 'group' }),
          ...(state === 'deleted' && { status: 'trashed' }),
        };
        if (state === 'hidden') delete pages[id];
      }
    },
    outage() {
      wiki.fault = () => ({ status: 401 });
    },
  };
}
