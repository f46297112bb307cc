import type { Secret } from '../../core/api.ts';
import type { ApiOptions } from '../declaration.ts';

/** What a source of any kind may say. In a wiki, a glob matches a page's path of titles, such as `OPS/Runbooks/DNS`. */
interface AnySourceOptions {
  /** The owner of notes that name none. */
  owner?: string;
  /** Gives the files that match a glob to another owner. */
  owners?: Record<string, string>;
  exclude?: readonly string[];
  /** The source is marked overdue if no import has checked it for this long. By default 24 for a wiki, and never for a folder. */
  overdueHours?: number;
}

/** A folder that `notes-mcp import` publishes as one source. */
export interface SourceOptions extends AnySourceOptions {
  /** Relative to the config. */
  path: string;
  include?: readonly string[];
  /** Each note's link, in which `{path}` stands for its file. */
  url?: string;
}

export interface ConfluenceOptions extends AnySourceOptions {
  /** The address of a site on Confluence Cloud. */
  site: string;
  /** The site's id, which a token with scopes needs, as a service account's is. `SITE/_edge/tenant_info` shows it. */
  cloudId?: string;
  /** The keys of the spaces to read. */
  spaces: readonly string[];
  /** The email address of the account that `token` belongs to. */
  user: string;
  /** An API token, which `import` takes from its environment. */
  token: Secret;
}

export interface NotionOptions extends AnySourceOptions {
  /** Pages and databases, each by its id or its link. All that lies under them is read too. */
  pages: readonly string[];
  /** An integration's token, which `import` takes from its environment. */
  token: Secret;
  /** The API's address, if it is not Notion's own. */
  site?: string;
}

export interface ConfluenceSource extends ConfluenceOptions {
  kind: 'confluence';
}

export interface NotionSource extends NotionOptions {
  kind: 'notion';
}

export interface OpenSearchOptions extends ApiOptions {
  /** Begins the name of the index that an import creates. */
  index: string;
}

export interface OpenSearchEngine extends OpenSearchOptions {
  kind: 'opensearch';
}

export interface NotesOptions {
  /** What holds the notes. By default the stack's own table does, up to 5,000 of them. */
  engine?: OpenSearchEngine;
  sources?: Record<string, SourceOptions | ConfluenceSource | NotionSource>;
  /** Searches by meaning too: with the default model, or one that is named on the Hugging Face hub or in a folder. */
  meaning?: boolean | { model: string };
  /** Groups of words that mean the same to this team. */
  synonyms?: readonly (readonly string[])[];
  /** Groups and principal ids. Without it, the owners and grants alone decide. */
  allow?: readonly string[];
}

export interface NotesService extends NotesOptions {
  kind: 'notes';
}
