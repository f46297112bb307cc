import { posix } from 'node:path';
import { clip } from '../../../lib/core/clip.ts';
import { notesDigest } from '../../../lib/stores/notes/owner-notes.ts';
import { fileStem, findFormat, isDocument } from '../formats/formats.ts';
import { NOTION_ID } from '../formats/notion.ts';

export const MAX_ID_LENGTH = 256;
const NAME_LENGTH = 200;

interface Claimant {
  file: string;
  note: { id: string; owner: string };
  remarks: string[];
}

/** A file's path without its extension. If that is too long, its name, with something that no other file has. */
export function idFromPath(file: string): string {
  const path = fileStem(file).normalize('NFC').trim();
  if (path.length <= MAX_ID_LENGTH) return path;
  const name = posix.basename(path);
  return NOTION_ID.test(name) ? name : `${clip(name, NAME_LENGTH)} ${notesDigest(path)}`;
}

/** The order in which files choose their ids, so that a PDF saved beside a note never takes that note's id. */
function precedence(file: string): number {
  return findFormat(file).name === 'Markdown' ? 0 : 1 + Number(isDocument(findFormat(file)));
}

/**
 * Gives each note an id of its own, and returns the files for which there is none. Rivals go by their paths, but a
 * published note never loses its id to another owner's file: the change would tell its readers of that file.
 */
export function separateIds<File extends Claimant>(
  files: readonly File[],
  redact: (text: string) => string,
  publishedId: (file: string) => string | undefined,
): File[] {
  const ownClaims = new Map<string, number>();
  const claim = ({ note }: File) => `${note.owner}\0${note.id}`;
  for (const read of files) ownClaims.set(claim(read), (ownClaims.get(claim(read)) ?? 0) + 1);
  const keeps = (read: File) => publishedId(read.file) === read.note.id && ownClaims.get(claim(read)) === 1;
  const settled = new Set(files.filter(keeps));
  const taken = new Set([...settled].map(({ note }) => note.id));
  const nameless: File[] = [];
  for (const turn of [0, 1, 2]) {
    const group = files.filter((read) => precedence(read.file) === turn && !settled.has(read));
    const wants = new Map<string, number>();
    for (const { note } of group) wants.set(note.id, (wants.get(note.id) ?? 0) + 1);
    const clashing = group.filter(({ note }) => taken.has(note.id) || wants.get(note.id) !== 1);
    for (const [id, count] of wants) if (count === 1) taken.add(id);

    for (const read of clashing) {
      const { file, note, remarks } = read;
      const paths = [fileStem(file), file].map((path) => redact(path.normalize('NFC').trim()));
      const id = paths.find((path) => !taken.has(path) && path.length <= MAX_ID_LENGTH && !/\p{Cc}/u.test(path));
      if (id === undefined) nameless.push(read);
      else if (id !== note.id) remarks.push(`its id is "${id}", since another file has "${note.id}" too`);
      note.id = id ?? note.id;
      taken.add(note.id);
    }
  }
  return nameless;
}
