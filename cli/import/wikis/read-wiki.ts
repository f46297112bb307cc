import { Failure } from '../../../lib/core/failure.ts';
import { checkSize } from '../../../lib/stores/notes/limits.ts';
import type { Note } from '../../../lib/stores/notes/note.ts';
import { notesDigest } from '../../../lib/stores/notes/owner-notes.ts';
import { matcher } from '../files/globs.ts';
import { repointLinks } from '../files/links.ts';
import { folderOwner } from '../files/owner.ts';
import type { FileError, Reading, ReadingOptions } from '../files/reading.ts';
import { importRedactor } from '../files/redact.ts';
import { checkTextSize } from '../files/text.ts';
import { outsideCode } from '../formats/code.ts';
import { converterDigest } from './converter-digest.ts';
import { inTurns } from './requests.ts';
import { inOneLine, pathTo, type Wiki, type WikiPage } from './wiki.ts';

/** What the source's last import left. */
export interface Former {
  notes: readonly Note[];
  fingerprints: readonly string[];
}

/** Reads a wiki's pages as notes. The text of an unchanged page is taken from its published note. */
export async function readWiki(wiki: Wiki, former: Former, options: ReadingOptions): Promise<Reading> {
  const { owners = {}, exclude = [], idPrefix = '', redactKinds, keep = [] } = options;
  const published = new Map(former.notes.map(({ id, body }) => [id.slice(idPrefix.length), belowHeader(body)]));
  const restricted = new Set<string>();
  const listed = await wiki.list([...published.keys()], restricted);
  const isExcluded = matcher(exclude);
  const pages = listed.filter((page) => !isExcluded(pathTo(page)));
  checkSize({ notes: pages.length, bytes: 0 });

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
      texts.set(isVolatile ? { ...page, version: undefined } : page, text);
      bytes += Buffer.byteLength(text);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      refused.push({ file: pathTo(page), id: page.id, message: error.sentence });
    }
    checkSize({ notes: texts.size, bytes });
    options.progress?.(++done, due.length);
  });
  refuseIdleGlobs([...Object.keys(owners), ...exclude], listed.map(pathTo));

  const findOwner = folderOwner(owners, options.owner);
  const ownerById = new Map([...texts.keys()].map((page) => [page.id, findOwner(pathTo(page))]));
  const redact = importRedactor(redactKinds, keep);
  const warnings = refused.map(({ file, message }) => `${file}: skipped, ${message}`);
  const notes: Note[] = [];
  const files = new Map<string, string>();
  const fingerprints: string[] = [];

  for (const [page, text] of texts) {
    const { place, properties = [], version, ...details } = page;
    const owner = ownerById.get(page.id) ?? '';
    const linked = linkPages(text, wiki, idPrefix, (id) => ownerById.get(id) === owner);
    const header = [`Place: ${[...place, page.title].join(' / ')}`, ...properties].map(inOneLine).join('\n');
    const body = `${header}\n\n${linked}`.trimEnd();
    const { note, remark } = redact.note({ ...details, title: inOneLine(page.title), owner, body }, '', 'page');
    // A long id can look like a card's number.
    notes.push({ ...note, id: page.id });
    files.set(page.id, pathTo(page));
    if (remark) warnings.push(`${redact.text(pathTo(page))}: ${remark}`);
    if (version) fingerprints.push(fingerprint(page, belowHeader(note.body)));
  }
  const leftOut: Reading['leftOut'] = restricted.size > 0 ? { restricted: restricted.size } : {};
  return { notes, files, warnings, errors: [], refused, leftOut, fingerprints };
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
