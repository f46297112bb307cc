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
  /** Throws if the page cannot be converted, which unlike a failed request costs only that page. */
  convert(): string;
  /** Whether the text can change while the version stays. */
  isVolatile?: boolean;
  /** Pages under this one that the listing may lack. */
  children?: WikiPage[];
}

/** Each method throws if the wiki cannot give a whole answer. */
export interface Wiki {
  /** @param published the ids of the pages that the last import found */
  list(published: readonly string[]): Promise<{ pages: WikiPage[]; restricted: number }>;
  read(page: WikiPage): Promise<WikiText>;
  /** The id of the page that a link leads to. */
  pageAt(address: string): string | undefined;
  address(id: string): string;
}
