import { resolve } from 'node:path';
import { DEFAULT_SOURCE } from '../../lib/stores/notes/source-name.ts';
import { configuredSources } from '../import/publishing/choose.ts';
import { importTarget } from '../project/target.ts';
import type { LocalStack } from './stack.ts';
import { localTarget } from './target.ts';

/** A source that the local stack imports by itself. */
export interface LocalSource {
  name: string;
  /** A wiki has none. */
  folder: string | undefined;
  /** Whether it reads files that are left out by default. */
  includesMore: boolean;
  /** All in the config that has a say in its notes. */
  settings: string;
}

/** The folder of `--notes`, or else the config's sources. */
export function localSources({ options, settings, version: { project } }: LocalStack): LocalSource[] {
  if (options.notes === undefined && settings.environment.NOTES_API_URL) return [];
  const { notes } = project.config.services;
  const shared = [project.config.redact, notes?.kind === 'notes' && [notes.meaning, notes.engine]];
  const configured = configuredSources(project).map((source) => ({
    name: source.name,
    folder: 'path' in source ? source.path : undefined,
    includesMore: 'include' in source && Boolean(source.include?.length),
    settings: JSON.stringify([source, shared]),
  }));
  if (options.notes === undefined) return configured;
  const named = configured.find(({ name }) => name === DEFAULT_SOURCE);
  const folder = resolve(options.from ?? '', options.notes);
  return [{ name: DEFAULT_SOURCE, includesMore: false, settings: JSON.stringify(shared), ...named, folder }];
}

export async function importLocalSource(
  stack: LocalStack,
  { name, folder }: LocalSource,
  maxRemoved?: number,
): Promise<void> {
  const { notes, owner, json, data } = stack.options;
  const { importNotes } = await import('../import/import.ts');
  const options = {
    source: name,
    owner,
    json,
    data,
    maxRemoved,
    project: stack.version.project,
    model: stack.model ?? null,
  };
  // To say that the stack's own samples are removed would read as if the project's files had been deleted.
  const target = {
    ...importTarget(localTarget(stack.data, stack.settings.environment, stack.version.inventory)),
    hasSamples: false,
  };
  await importNotes(notes === undefined ? undefined : folder, options, target);
}
