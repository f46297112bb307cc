import { join } from 'node:path';
import { Failure } from '../../../lib/core/failure.ts';
import type { Note } from '../../../lib/stores/notes/note.ts';
import { readDocument } from '../formats/documents/document.ts';
import { findFormat, isDocument } from '../formats/formats.ts';
import type { Page } from '../formats/page.ts';
import { FileFields } from './fields.ts';
import { type FrontMatter, splitFrontMatter } from './front-matter.ts';
import { idFromPath, MAX_ID_LENGTH } from './ids.ts';
import type { LinkedNote } from './links.ts';
import { readOwnership } from './owner.ts';
import { checkFilledIn, readText } from './text.ts';
import { chooseTitle } from './title.ts';

export interface NoteFile extends Omit<LinkedNote, 'id' | 'owner'> {
  note: Note;
  /** What was left out of it, and why. */
  remarks: string[];
}

/** Reads the note in `file` under `root`. It says why a file is skipped, and throws what is wrong with one. */
export async function readNoteFile(
  root: string,
  file: string,
  folderOwner: (file: string) => string,
): Promise<{ read: NoteFile; text: string } | { skipped: string; isDoubted?: boolean }> {
  const { text, front, page } = await convert(root, file);
  if (text.trim() === '') return { skipped: 'it is empty' };
  const entries = [...(page.entries ?? []), ...front.entries];
  const fields = new FileFields(entries);

  const { owner, doubt, remark } = readOwnership(text, { ...front, entries }, () => folderOwner(file));
  if (doubt) return { skipped: doubt, isDoubted: true };
  if (!owner) return { skipped: "it has no owner. Move it into an owner's folder, or pass --owner NAME." };

  const statedId = new FileFields(front.entries.filter(({ key }) => key.toLowerCase() === 'id')).text('id');
  const id = statedId?.normalize('NFC').trim() ?? idFromPath(file);
  if (id.length > MAX_ID_LENGTH || /\p{Cc}/u.test(id)) {
    const hint = `Give it an \`id\` of one line and at most ${MAX_ID_LENGTH} characters.`;
    throw new Failure('invalid_input', 'its id is too long or holds a control character', { hint });
  }

  const remarks = [...front.remarks, ...(page.remarks ?? []), ...(remark ? [remark] : [])];
  // Only blank lines go from the start: an indent there makes a code block.
  const body = page.markdown.replace(/^\s*\n/, '').trimEnd();
  const label = fields.text('sidebar_label') ?? fields.text('linkTitle');
  const shown = (fields.text('title') ?? chooseTitle(body, file.normalize('NFC'), label)).replace(/\s+/g, ' ').trim();
  const note = { id, owner, title: shown, body, ...fields.details(remarks) };
  const names = fields.list('id', 'slug', 'permalink', 'url', 'aliases', 'alias');
  return { read: { file, note, names, labels: page.labels, anchors: page.anchors, remarks }, text };
}

async function convert(root: string, file: string): Promise<{ text: string; front: FrontMatter; page: Page }> {
  const format = findFormat(file);
  const allBody = (body: string) => ({ ...splitFrontMatter(''), body });
  if (isDocument(format)) {
    const page = await readDocument(format.name, join(root, file));
    return { text: page.markdown, front: allBody(page.markdown), page };
  }
  const text = readText(join(root, file));
  // A YAML or JSON file would be all front matter.
  const front = format.name === 'listing' ? allBody(text) : splitFrontMatter(text);
  const title = new FileFields(front.entries).text('title');
  const page = await format.read(front.body, { file, title, hasFrontMatter: front.source !== '' });
  checkFilledIn(page.markdown.length);
  // An HTML page that shows nothing is as empty as a blank file.
  return { text: format.name === 'HTML' && !page.markdown.trim() ? '' : text, front, page };
}
