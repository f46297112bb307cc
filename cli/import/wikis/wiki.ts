import type { Note } from '../../../lib/stores/notes/note.ts';

/** What a wiki's listing says of a page. */
export interface WikiPage extends Pick<Note, 'title' | 'url' | 'updated' | 'tags' | 'status' | 'description'> {
  /** The wiki's own, which survives a rename or a move. */
  id: string;
  /** The titles above it, from the top. */
  place: string[];
  /** Lines to show above its text, such as those of a database's row. */
  properties?: string[];
  /** Changes with its text. It is absent if a change might not show in it. */
  version: string | undefined;
}

export interface WikiText {
  /** Empty only if the wiki sent no body. It throws if the page cannot be converted, which costs only that page. */
  convert(): Promise<string>;
  /** Whether the text can change while the version stays. */
  isVolatile?: boolean;
  /** Pages under this one that the listing may lack. */
  children?: WikiPage[];
}

/** Each method throws if the wiki cannot give a whole answer. */
export interface Wiki {
  /**
   * @param known the ids of the pages that earlier imports found
   * @param restricted gains each page that is restricted, and each known one that the wiki no longer shows, as soon as
   *   that is learnt: a later fault must not lose it
   */
  list(known: readonly string[], restricted: Set<string>): Promise<WikiPage[]>;
  read(page: WikiPage): Promise<WikiText>;
  /** The id of the page that a link leads to. */
  pageAt(address: string): string | undefined;
  address(id: string): string;
}

/** Stands for a body that has only a table of contents or the like, so that it does not pass for one that was lost. */
export const NO_TEXT = '(The page has no text of its own.)';

export function inOneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim() || 'Untitled';
}

/** What globs match. No title can add a step to it, or take one away. */
export function pathTo({ place, title }: Pick<WikiPage, 'place' | 'title'>): string {
  return [...place, title].map((name) => inOneLine(name).replace(/[/\\]|^\.+$/g, '-')).join('/');
}
