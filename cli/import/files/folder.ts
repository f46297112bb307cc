import { basename, resolve } from 'node:path';
import { Failure } from '../../../lib/core/failure.ts';
import { checkSize, fits, measureNotes } from '../../../lib/stores/notes/limits.ts';
import type { Note } from '../../../lib/stores/notes/note.ts';
import { findFormat } from '../formats/formats.ts';
import { readGitHistory } from './git.ts';
import { matcher } from './globs.ts';
import { idFromPath, separateIds } from './ids.ts';
import { linker, urlTemplate } from './links.ts';
import { type NoteFile, readNoteFile } from './note-file.ts';
import { folderOwner } from './owner.ts';
import { tellReaders } from './readers.ts';
import { type FileError, NEVER_IMPORTED, type Reading, type ReadingOptions } from './reading.ts';
import { importRedactor } from './redact.ts';
import { distinctTitles } from './title.ts';
import { type FoundFiles, isFolder, walk } from './walk.ts';

export interface FolderOptions extends ReadingOptions {
  /** Globs of files to read beside those read by default. */
  include?: readonly string[] | undefined;
  /** A template for each note's link, such as `https://git.example.com/docs/{path}`. */
  url?: string | undefined;
}

/** Reads every note in a folder, going on past a faulty file so that one run names them all. */
export async function readFolder(root: string, options: FolderOptions, readHistory = readGitHistory): Promise<Reading> {
  const { owners = {}, include = [], exclude = [], idPrefix = '', former = NEVER_IMPORTED } = options;
  const noteUrl = options.url === undefined ? undefined : urlTemplate(options.url);
  const { files, links, leftOut, excluded } = list(root, options);
  const { commit, dates, fault } = await readHistory(root);
  const findOwner = folderOwner(owners, options.owner);
  const redact = importRedactor(options.redactKinds, options.keep ?? []);
  const idle = [...Object.keys(owners), ...include].filter((glob) => !files.some(matcher([glob])));
  const warnings = [
    ...idle.map((glob) => `"${glob}" matches no file that is read`),
    ...exclude.filter((glob) => !excluded.some(matcher([glob]))).map((glob) => `"${glob}" excludes nothing`),
    ...links.map((link) => `${link}: skipped, it is a link`),
  ];
  const errors: FileError[] = [];
  const refused: FileError[] = [];
  const doubted: string[] = [];
  const publishedAs = new Map(former.served.map(({ id, path }) => [path, id.slice(idPrefix.length)]));
  const published = new Set(former.served.map(({ id, path }) => path ?? id));

  /** Markdown stops an import. Another format does only once published, since a new release may be the first to read it. */
  function refuse(file: string, message: string): void {
    const error = { file, id: redact.text(idFromPath(file)), message };
    refused.push(error);
    const isPublished = published.has(redact.text(file)) || published.has(idPrefix + error.id);
    if (findFormat(file).name === 'Markdown' || isPublished) errors.push(error);
    else warnings.push(`${file}: skipped, ${message}`);
  }

  const found: NoteFile[] = [];
  let bytes = 0;
  async function add(file: string): Promise<void> {
    const result = await readNoteFile(root, file, findOwner);
    if ('skipped' in result && result.isDoubted) doubted.push(file);
    if ('skipped' in result) return void warnings.push(`${file}: skipped, ${result.skipped}`);
    const { read, text } = result;
    const [url, updated] = [noteUrl?.(file), dates.get(file.normalize('NFC'))];
    const { note, remark } = redact.note({ ...(url && { url }), ...(updated && { updated }), ...read.note }, text);
    const [labels, anchors] = [read.labels, read.anchors].map((headings = new Map()) => {
      const redacted = new Map([...new Set(headings.values())].map((heading) => [heading, redact.text(heading)]));
      return new Map([...headings].map(([name, heading]) => [name, redacted.get(heading) ?? '']));
    });
    found.push({ ...read, note, labels, anchors, remarks: remark ? [...read.remarks, remark] : read.remarks });
    bytes += measureNotes([note]).bytes;
  }

  let done = 0;
  for (const file of files) {
    if (!fits({ notes: found.length, bytes }, options.limit)) break;
    options.progress?.(done++, files.length);
    await add(file).catch((error: unknown) => refuse(file, whyUnreadable(error)));
  }

  const nameless = new Set(separateIds(found, redact.text, (file) => publishedAs.get(redact.text(file))));
  for (const { file } of nameless) refuse(file, 'another file has its id. Give it an `id` in its front matter.');
  const named = found.filter((read) => !nameless.has(read));
  for (const { file, remarks } of named) for (const remark of remarks) warnings.push(`${file}: ${remark}`);
  if (fault && named.some(({ note }) => !note.updated)) warnings.push(`no dates are taken from git: ${fault}`);

  const notes = asOneSet(named, root, idPrefix, redact.text);
  const fileOfId = new Map(named.map(({ file, note }) => [note.id, file]));

  const unread = [...refused.map(({ file }) => file), ...files.slice(done)];
  await tellReaders({ root, notes, files: fileOfId, doubted, unread, redact: redact.text }, idle, options);
  checkSize({ notes: found.length, bytes }, [], options.limit);
  return { notes, files: fileOfId, warnings, errors, refused, leftOut, commit };
}

/** The notes with titles that tell them apart, and with their links pointed at each other. */
function asOneSet(
  files: readonly NoteFile[],
  root: string,
  idPrefix: string,
  redact: (text: string) => string,
): Note[] {
  const targets = files.map((read) => ({ ...read, id: idPrefix + read.note.id, owner: read.note.owner }));
  const link = linker(targets, basename(resolve(root)));
  const titles = distinctTitles(files.map(({ file, note }) => ({ ...note, path: redact(file) })));
  return targets.map((target, at) => ({
    ...target.note,
    title: titles[at] ?? '',
    body: link(target.note.body, target),
  }));
}

function list(root: string, { include = [], exclude = [] }: FolderOptions): FoundFiles {
  if (!isFolder(root)) {
    throw new Failure('not_found', `${root} is not a folder`, { hint: 'Name the folder that holds the notes.' });
  }
  try {
    return walk(root, include, exclude);
  } catch (error) {
    const { path = root } = error as NodeJS.ErrnoException;
    throw new Failure('invalid_input', `${path} could not be read: ${whyUnreadable(error)}`);
  }
}

function whyUnreadable(error: unknown): string {
  if (error instanceof Failure) return error.sentence;
  const { code, path, message } = error as NodeJS.ErrnoException;
  // Node reads such a name with U+FFFD for each odd byte, and then finds no file by it.
  return code === 'ENOENT' && path?.includes('\ufffd') ? 'its name is not UTF-8. Rename it.' : `${message}.`;
}
