import { Failure } from '../../../lib/core/failure.ts';
import { checkSize } from '../../../lib/stores/notes/limits.ts';
import type { Note } from '../../../lib/stores/notes/note.ts';
import { notesDigest } from '../../../lib/stores/notes/owner-notes.ts';
import type { Finding } from '../../../lib/stores/notes/withheld.ts';
import { matcher } from '../files/globs.ts';
import { repointLinks } from '../files/links.ts';
import { folderOwner, ownersOf } from '../files/owner.ts';
import { type FileError, NEVER_IMPORTED, type Reading, type ReadingOptions } from '../files/reading.ts';
import { importRedactor } from '../files/redact.ts';
import { checkTextSize } from '../files/text.ts';
import { outsideCode } from '../formats/code.ts';
import { converterDigest } from './converter-digest.ts';
import { inTurns } from './requests.ts';
import { inOneLine, pathTo, type Wiki, type WikiPage } from './wiki.ts';

const EMPTY = 'the wiki gave no text for it. If it is meant to be empty, write a word in it or delete it.';

/** Reads a wiki's pages as notes. The text of an unchanged page is taken from its published note. */
export async function readWiki(wiki: Wiki, options: ReadingOptions): Promise<Reading> {
  const { owners = {}, exclude = [], idPrefix = '', redactKinds, keep = [], former = NEVER_IMPORTED } = options;
  // Read before a withdrawal can take some away; but a fault here must not hold one up.
  const formerNotes = former.notes();
  await formerNotes.catch(() => {});
  const { listed, restricted } = await listPages(wiki, options);
  const published = new Map((await formerNotes).map(({ id, body }) => [id.slice(idPrefix.length), belowHeader(body)]));
  const isExcluded = matcher(exclude);
  const pages = listed.filter((page) => !isExcluded(pathTo(page)));
  checkSize({ notes: pages.length, bytes: 0 }, [], options.limit);

  const converter = converterDigest();
  // It covers the published text too, so that a rollback cannot pass off an old text as the current one.
  const fingerprint = ({ id, version }: WikiPage, text: string | undefined) =>
    notesDigest([id, version, text, redactKinds, keep, converter]);
  const known = new Set(former.fingerprints);
  const unchanged = pages.filter((page) => known.has(fingerprint(page, published.get(page.id))));
  const texts = new Map(unchanged.map((page) => [page, published.get(page.id) ?? '']));
  const due = pages.filter((page) => !texts.has(page));
  const ids = new Set(listed.map(({ id }) => id));
  const refused: FileError[] = [];
  let bytes = 0;
  let done = 0;

  options.progress?.(0, due.length);
  await inTurns(due, async (page) => {
    const { convert, isVolatile, children = [] } = await wiki.read(page);
    for (const child of children.filter(({ id }) => !ids.has(id) && ids.add(id))) {
      listed.push(child);
      if (!isExcluded(pathTo(child))) due.push(child);
    }
    try {
      const text = (await convert()).replaceAll('\0', '').trim();
      checkTextSize(text);
      if (text === '' && published.get(page.id)) throw new Failure('bad_upstream', EMPTY);
      texts.set(isVolatile ? { ...page, version: undefined } : page, text);
      bytes += Buffer.byteLength(text);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      refused.push({ file: pathTo(page), id: page.id, message: error.sentence });
    }
    checkSize({ notes: texts.size, bytes }, [], options.limit);
    options.progress?.(++done, due.length);
  });
  refuseIdleGlobs([...Object.keys(owners), ...exclude], listed.map(pathTo));

  const findOwner = folderOwner(owners, options.owner);
  const ownerById = new Map([...texts.keys()].map((page) => [page.id, findOwner(pathTo(page))]));
  const redact = importRedactor(redactKinds, keep);
  const warnings = refused.map(
    ({ file, id, message }) =>
      `${file}: skipped, ${published.has(id) ? 'and its note is not updated: ' : ''}${message}`,
  );
  const notes: Note[] = [];
  const files = new Map<string, string>();
  const fingerprints: string[] = [];

  for (const [page, text] of texts) {
    const { place, properties = [], version, ...details } = page;
    const owner = ownerById.get(page.id) ?? '';
    const linked = linkPages(text, wiki, idPrefix, (id) => ownerById.get(id) === owner);
    // The title of a page above it may be another owner's.
    const above = place.filter(
      (title, at) => ownersOf(pathTo({ ...page, place: place.slice(0, at), title }), findOwner)[0] === owner,
    );
    const header = [`Place: ${[...above, page.title].join(' / ')}`, ...properties].map(inOneLine).join('\n');
    const body = `${header}\n\n${linked}`.trimEnd();
    const { note, remark } = redact.note({ ...details, title: inOneLine(page.title), owner, body }, '', 'page');
    // A long id can look like a card's number.
    notes.push({ ...note, id: page.id });
    files.set(page.id, pathTo(page));
    if (remark) warnings.push(`${redact.text(pathTo(page))}: ${remark}`);
    if (version) fingerprints.push(fingerprint(page, belowHeader(note.body)));
  }
  const leftOut: Reading['leftOut'] = restricted > 0 ? { restricted } : {};
  return { notes, files, warnings, errors: [], refused, leftOut, fingerprints };
}

/** Lists the pages, and passes on who may read each. A restriction counts even if the listing then breaks off. */
async function listPages(wiki: Wiki, options: ReadingOptions): Promise<{ listed: WikiPage[]; restricted: number }> {
  const { idPrefix = '', former = NEVER_IMPORTED, learn } = options;
  const restricted = new Set<string>();
  let listed: WikiPage[] = [];
  try {
    const known = former.known.map((id) => id.slice(idPrefix.length));
    listed = await wiki.list(known, restricted);
    return { listed, restricted: restricted.size };
  } finally {
    const closed = [...restricted].map((id) => ({ id: idPrefix + id, readers: [] }));
    if (former.known.length > 0) await learn?.([...closed, ...readersOf(listed, options)]);
  }
}

function readersOf(listed: readonly WikiPage[], options: ReadingOptions): Finding[] {
  const { owners = {}, exclude = [], idPrefix = '', former = NEVER_IMPORTED } = options;
  const [findOwner, isExcluded] = [folderOwner(owners, options.owner), matcher(exclude)];
  const paths = new Map(listed.map((page) => [idPrefix + page.id, pathTo(page)]));
  const pathsBefore = new Map(former.served.map(({ id, path = '' }) => [id, path]));
  // If a glob's top page is still there, and the glob matches nothing, it was renamed. That gives nobody a new owner.
  const isRenamed = (glob: string) => {
    const has = matcher([glob]);
    const [top] = [...pathsBefore].filter(([, path]) => has(path)).sort(([, a], [, b]) => a.length - b.length);
    return top !== undefined && paths.has(top[0]) && ![...paths.values()].some(has);
  };
  const wasInRenamed = matcher(Object.keys(owners).filter(isRenamed));
  const isGiven = matcher(Object.keys(owners));

  return [...paths].flatMap(([id, path]) => {
    const before = pathsBefore.get(id);
    if (before !== undefined && isExcluded(path) && !isExcluded(before)) return { id, readers: [] };
    if (before !== undefined && wasInRenamed(before) && !isGiven(path)) return [];
    return { id, readers: ownersOf(path, findOwner) };
  });
}

/** The header is written anew each time, since a move or a parent's new title does not change a page's version. */
function belowHeader(body: string): string {
  return body.replace(/^[\s\S]*?(?:\n\n|$)/, '');
}

/** Anyone can rename a page, and that must not hand the pages under it to other readers. */
function refuseIdleGlobs(globs: readonly string[], paths: readonly string[]): void {
  const idle = paths.length > 0 && globs.find((glob) => !paths.some(matcher([glob])));
  if (!idle) return;
  throw new Failure('invalid_input', `"${idle}" matches no page, so nothing was published`, {
    hint: `If its page was renamed, moved or restricted, mend \`owners\` or \`exclude\`. A page's path is like "${paths.at(-1)}".`,
  });
}

/** Points each link at its page's note if the same team reads that, and else at the page. A reused text has both kinds. */
function linkPages(text: string, wiki: Wiki, idPrefix: string, isReadable: (id: string) => boolean): string {
  return outsideCode(text, (prose) =>
    repointLinks(prose, (destination) => {
      const [, address = '', anchor = ''] = /^([^#]*)(.*)/.exec(destination) ?? [];
      const noteId = address.startsWith(idPrefix) && /^[\da-f]+$/.exec(address.slice(idPrefix.length))?.[0];
      const id = noteId || wiki.pageAt(address);
      if (!id) return undefined;
      return (isReadable(id) ? idPrefix + id : wiki.address(id)) + anchor;
    }),
  );
}
