import { resolve } from 'node:path';
import { CONFIG_FILE } from '../../../lib/config/config.ts';
import { Failure } from '../../../lib/core/failure.ts';
import type { ConfluenceSource, NotionSource, SourceOptions } from '../../../lib/services/notes/declaration.ts';
import { BUILT_IN_LIMIT, CLUSTER_LIMIT, type Limit } from '../../../lib/stores/notes/limits.ts';
import { checkSourceName, DEFAULT_SOURCE } from '../../../lib/stores/notes/source-name.ts';
import { loadProject, type Project } from '../../project/project.ts';

/** One source, as the flags and the config describe it. */
export type ChosenSource = (FolderSource | ConfluenceSource | NotionSource) & {
  name: string;
  /** The config's `redact.keep`. */
  keep?: readonly string[] | undefined;
};

type FolderSource = SourceOptions & { kind?: undefined };

/** How a message names a source. */
export function whereabouts(source: ChosenSource): string {
  if (source.kind === 'confluence') return `Confluence (${source.spaces.join(', ')})`;
  return source.kind === 'notion' ? 'Notion' : source.path;
}

export interface SourceFlags extends Pick<SourceOptions, 'owner' | 'include' | 'exclude' | 'url'> {
  source?: string | undefined;
  /** By default, that of the working folder. */
  project?: Project;
}

export function configuredSources({ root, config }: Project): ChosenSource[] {
  const { notes } = config.services;
  const sources = Object.entries(notes?.kind === 'notes' ? (notes.sources ?? {}) : {});
  return sources.map(([name, source]) =>
    'path' in source ? { ...source, name, path: resolve(root, source.path) } : { ...source, name },
  );
}

/** How much the config's engine holds, for when there is no stack to ask. */
export function limitOf({ config }: Project): Limit {
  const { notes } = config.services;
  return notes?.kind === 'notes' && notes.engine ? CLUSTER_LIMIT : BUILT_IN_LIMIT;
}

/** The sources that an import is to read, with the flags laid over the config. */
export async function chooseSources(dir: string | undefined, flags: SourceFlags): Promise<ChosenSource[]> {
  const { source: name = DEFAULT_SOURCE, owner, include = [], exclude = [], url } = flags;
  checkSourceName(name);
  if (owner?.trim() === '') throw new Failure('invalid_input', '--owner needs a name');
  const project = flags.project ?? (await loadProject());
  const configured = configuredSources(project);
  const named = configured.filter((source) => source.name === name);

  const listed = flags.source === undefined ? configured : named;
  // The config holds for another folder too: without its `owners`, one team's notes would go to another.
  const chosen: ChosenSource[] = dir === undefined ? listed : [{ ...named[0], kind: undefined, name, path: dir }];
  if (chosen.length === 0) {
    const known = configured.length > 0 ? `It lists ${configured.map((source) => source.name).join(', ')}. ` : '';
    const message = `no folder is given, and ${CONFIG_FILE} lists no source${flags.source ? ` ${name}` : 's'}`;
    throw new Failure('invalid_input', message, { hint: `${known}To import a folder, run "import DIR".` });
  }
  return chosen.map((source) => ({
    ...source,
    owner: owner ?? source.owner,
    ...(!source.kind && { url: url ?? source.url, include: [...(source.include ?? []), ...include] }),
    exclude: [...(source.exclude ?? []), ...exclude],
    keep: project.config.redact?.keep,
  }));
}
