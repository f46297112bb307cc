import { unescape as percentDecoded } from 'node:querystring';
import { Failure } from '../../../core/failure.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { notesAt } from './address.ts';

const CHOICES_SHOWN = 10;
const EXTENSION = /\.(?:md|markdown|mdx|md\.erb|html\.md\.erb|html\.md|rst|adoc|asciidoc|html?|txt|pdf|docx)$/i;
const FOLDER_PAGE = /\/(?:_?index|readme)$/i;

/** Takes apart `../db/Restore%20it.md#steps`, `<db/Restore it#steps>` or `[[Restore it#steps|label]]`. */
export function splitLink(link: string): { address: string; anchor: string | undefined } {
  const bare = link.replace(/^<(.*)>$|^\[\[([^|]*)(?:\|.*)?\]\]$/s, '$1$2');
  const [, address = bare, anchor] = /^(.*)#([^#/]*)$/s.exec(bare) ?? [];
  return { address, anchor };
}

function pathIn(address: string): string {
  const steps = percentDecoded(address).normalize('NFC').split('/');
  return steps
    .filter((step) => !['', '.', '..'].includes(step))
    .join('/')
    .replace(EXTENSION, '');
}

/** The paths that lead to a note, each with a slash before it. */
function pathsTo({ id, path = id, aliases = [] }: Note): string[] {
  return [id, path.replace(EXTENSION, ''), ...aliases]
    .flatMap((name) => [name, name.replace(FOLDER_PAGE, '')])
    .map((name) => `/${name.toLowerCase()}`);
}

/** The notes whose paths end as a link does, or the closest of them. A wiki's file names have hyphens for spaces. */
function notesByPath(address: string, notes: readonly Note[]): Note[] {
  const path = pathIn(address);
  const wanted = `/${path.toLowerCase()}`;
  const endingIn = (end: string) => notes.filter((note) => pathsTo(note).some((name) => name.endsWith(end)));
  const ending = endingIn(wanted);
  const closest = address.startsWith('.')
    ? [ending]
    : [ending.filter(({ id }) => id === path), ending.filter((note) => pathsTo(note).includes(wanted)), ending];
  return closest.find((some) => some.length > 0) ?? endingIn(wanted.replaceAll(' ', '-'));
}

/**
 * The note that a link in another note leads to. Where the link stood is not known, so it must fit one note alone.
 * Text with no mark of a link is an id, and is not guessed at.
 */
export function followLink(link: string, notes: readonly Note[]): Note | undefined {
  const { address } = splitLink(link);
  // Several notes may have their addresses on one web page.
  const named = notes.find(({ url }) => url === link) ?? notes.find(({ id, url }) => id === address || url === address);
  if (named || pathIn(address) === link) return named;

  const fitting = notesAt(address, notes) ?? notesByPath(address, notes);
  if (fitting.length <= 1) return fitting[0];
  const ids = fitting.slice(0, CHOICES_SHOWN).map(({ id }) => id);
  throw new Failure('not_found', `that link fits ${fitting.length} notes`, {
    hint: `Choose an id: ${ids.join(', ')}.`,
  });
}
