import type { ConfluenceSource, NotionSource, SourceOptions } from '../../../lib/services/notes/declaration.ts';

/** One source, as the flags and the config describe it. */
export type Source = (FolderSource | ConfluenceSource | NotionSource) & {
  name: string;
  /** The config's `redact.keep`. */
  keep?: readonly string[] | undefined;
};

type FolderSource = SourceOptions & { kind?: undefined };

/** How a message names a source. */
export function whereabouts(source: Source): string {
  if (source.kind === 'confluence') return `Confluence (${source.spaces.join(', ')})`;
  return source.kind === 'notion' ? 'Notion' : source.path;
}
