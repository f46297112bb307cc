// What the reading of a folder has learnt of who may read what, whether or not it goes on to be published.
import { closeSync, openSync, readSync } from 'node:fs';
import { join, posix } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Failure } from '../../../lib/core/failure.ts';
import { type Entry, entryOf, idsOf, longestLines } from '../../../lib/stores/notes/entries.ts';
import type { Note } from '../../../lib/stores/notes/note.ts';
import { type Finding, findingOf, successors } from '../../../lib/stores/notes/withheld.ts';
import { findFormat, isDocument } from '../formats/formats.ts';
import { matcher } from './globs.ts';
import { idFromPath } from './ids.ts';
import { apparentOwners, folderOwner } from './owner.ts';
import { NEVER_IMPORTED, type Reading, type ReadingOptions } from './reading.ts';

const TOP_BYTES = 200_000;
/** More than of a note, since a file's markup and front matter are among them. */
const RAW_LINES = 32;

interface MetFiles extends Pick<Reading, 'notes' | 'files'> {
  root: string;
  /** Those that seem to name an owner where that does not count. */
  doubted: readonly string[];
  /** Those that are faulty, or lie beyond the limit. */
  unread: readonly string[];
  redact(text: string): string;
}

/**
 * Passes on who may read each file. To rename a folder that `owners` names must neither hand its notes to other readers
 * nor take them from their own, so that is refused.
 *
 * @param idle the globs that match no file
 */
export async function tellReaders(met: MetFiles, idle: readonly string[], options: ReadingOptions): Promise<void> {
  const { owners = {}, former = NEVER_IMPORTED, learn } = options;
  if (former.known.length === 0) return;
  const findings = findingsIn(met, options);
  const globs = idle.filter((glob) => glob in owners);
  const renamed = new Set(globs.length > 0 ? inRenamedFolders(globs, findings, former.served, options) : []);
  await learn?.(findings.filter((finding) => !renamed.has(finding)));

  const [first] = renamed;
  if (!first) return;
  const cause = `"${globs.join('" and "')}" in \`owners\` matches no file`;
  throw new Failure('invalid_input', `${cause}, so ${first.path} would go to ${first.readers}. Nothing was published`, {
    hint: 'If a folder was renamed, mend the glob. If its notes are meant to change owner, delete the glob.',
  });
}

function findingsIn({ root, notes, files, doubted, unread, redact }: MetFiles, options: ReadingOptions): Finding[] {
  const { owners = {}, idPrefix = '' } = options;
  const findOwner = folderOwner(owners, options.owner);
  const taken = idsOf(notes);

  function ofNote(note: Note): Finding {
    return { ...findingOf(entryOf(note)), id: idPrefix + note.id, path: redact(files.get(note.id) ?? '') };
  }
  function ofFile(file: string, readersOf: (top: string) => string[]): Finding[] {
    const top = isDocument(findFormat(file)) ? '' : readTop(join(root, file));
    if (top === undefined) return [];
    // Its id is a guess, and may be that of the note beside it.
    const guess = redact(idFromPath(file));
    const id = idPrefix + (taken.has(guess) ? redact(file) : guess);
    return [{ id, path: redact(file), lines: longestLines(top, RAW_LINES), readers: readersOf(top) }];
  }
  return [
    ...notes.map(ofNote),
    ...doubted.flatMap((file) => ofFile(file, () => [])),
    ...unread.flatMap((file) => ofFile(file, (top) => apparentOwners(top, file, findOwner))),
  ];
}

/** The files that these globs used to match, if they are now in a new folder, and would fall to the default owner. */
function inRenamedFolders(globs: string[], findings: Finding[], served: readonly Entry[], options: ReadingOptions) {
  const [wasGiven, isGiven] = [matcher(globs), matcher(Object.keys(options.owners ?? {}))];
  const defaultOwner = folderOwner({}, options.owner);
  const folders = new Set(served.map(({ path = '' }) => posix.dirname(path)));
  const became = successors(findings, served, served);
  return served
    .filter(({ path = '' }) => wasGiven(path))
    .flatMap((entry) => became(entry).filter(({ readers }) => !readers.includes(entry.owner)))
    .filter(({ path = '' }) => !folders.has(posix.dirname(path)) && !isGiven(path))
    .filter(({ path = '', readers }) => readers[0] === defaultOwner(path));
}

/** As well as it can be decoded. `undefined` if the file cannot be opened, which says nothing of its readers. */
function readTop(path: string): string | undefined {
  try {
    const [bytes, handle] = [Buffer.alloc(TOP_BYTES), openSync(path, 'r')];
    const length = readSync(handle, bytes);
    closeSync(handle);
    return legacyHookDecode(bytes.subarray(0, length)).replace(/\r\n?/g, '\n');
  } catch {
    return undefined;
  }
}
