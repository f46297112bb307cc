import type { Service } from '../../lib/core/service.ts';
import type { ProjectModel } from '../import/model/project-model.ts';
import type { LocalSettings, Part } from './environment.ts';
import type { Version } from './version.ts';

/** The command line of `serverless offline`. serverless-offline reads this same object after us. */
export interface OfflineOptions {
  httpPort?: string | number;
  data?: string;
  notes?: string;
  owner?: string;
  open?: boolean;
  'notes-api'?: string;
  from?: string;
  json?: boolean;
  watch?: boolean;
}

/** The local stack, as its own process knows it. A reload replaces `version`, `settings` and `model`. */
export interface LocalStack {
  options: OfflineOptions;
  /** The data folder's whole path. */
  data: string;
  urls: Record<Part, string>;
  settingsFor(services: readonly Service[]): LocalSettings;
  version: Version;
  settings: LocalSettings;
  model: ProjectModel | undefined;
}
