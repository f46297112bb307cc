import type { Config } from './config/config.ts';
import type { Secret } from './core/api.ts';
import type { CallerField } from './core/fixed.ts';
import type { RemoteOptions, RemoteService } from './services/declaration.ts';
import type {
  ConfluenceOptions,
  ConfluenceSource,
  NotesOptions,
  NotesService,
  NotionOptions,
  NotionSource,
  OpenSearchEngine,
  OpenSearchOptions,
} from './services/notes/declaration.ts';
import type { OpenApiOptions, OpenApiService } from './services/openapi/declaration.ts';

// These functions only give a config its types. It is validated once, by the command, and never in a Lambda.

export type { Config } from './config/config.ts';
export type { Credential, Secret } from './core/api.ts';
export type { ApprovalOptions } from './core/approval.ts';
export type { Principal } from './core/principal.ts';
export type { Rule } from './core/service.ts';
export type { RemoteOptions, RemoteTool } from './services/declaration.ts';
export * from './services/hosted/toolkit.ts';
export { words } from './services/hosted/words.ts';
export type {
  ConfluenceOptions,
  NotesOptions,
  NotionOptions,
  OpenSearchOptions,
  SourceOptions,
} from './services/notes/declaration.ts';
export type { OpenApiOptions, OpenApiTool } from './services/openapi/declaration.ts';
export { type AlertmanagerOptions, alertmanager } from './systems/alertmanager/alertmanager.ts';
export { type KubernetesOptions, kubernetes } from './systems/kubernetes/kubernetes.ts';
export { type CloudwatchLogsOptions, cloudwatchLogs } from './systems/logs/cloudwatch.ts';
export { type OpensearchLogsOptions, opensearchLogs } from './systems/logs/opensearch.ts';
export { type PrometheusOptions, prometheus } from './systems/prometheus/prometheus.ts';

/**
 * The default export of `notes-mcp.config.ts`. Each service is served at `/NAME/mcp`.
 *
 * @example export default defineConfig({ services: { notes: notes() } });
 */
export function defineConfig(config: Config): Config {
  return config;
}

/** The team's notes, with their three tools. Its name in the config is `notes`. */
export function notes(options: NotesOptions = {}): NotesService {
  return { ...options, kind: 'notes' };
}

/**
 * An OpenSearch cluster as the notes' `engine`, for more notes than a Lambda can hold.
 *
 * @example notes({ engine: opensearch({ url: 'https://search.example.com', credential: { aws: 'es' }, index: 'notes' }) })
 */
export function opensearch(options: OpenSearchOptions): OpenSearchEngine {
  return { ...options, kind: 'opensearch' };
}

/** Spaces of Confluence Cloud, as one of the notes' `sources`. Restricted pages are left out. */
export function confluence(options: ConfluenceOptions): ConfluenceSource {
  return { ...options, kind: 'confluence' };
}

/** Pages and databases of Notion, as one of the notes' `sources`. Its owner reads all that the integration sees in them. */
export function notion(options: NotionOptions): NotionSource {
  return { ...options, kind: 'notion' };
}

/** Chosen operations of an API, from its OpenAPI document. `notes-mcp operations SPEC` lists what there is to choose. */
export function openapi(options: OpenApiOptions): OpenApiService {
  return { ...options, kind: 'openapi' };
}

/** Chosen tools of someone else's MCP server, which the gateway calls itself. */
export function remote(options: RemoteOptions): RemoteService {
  return { ...options, kind: 'remote' };
}

/** On a stage, the SSM SecureString `/SERVICE/STAGE/NAME`. Locally, the environment variable `NAME`. */
export function secret(name: string): Secret {
  return { secret: name };
}

/**
 * A value for `fixed`: the id or the name of whoever makes the call, so that who acted is never the model's to say.
 *
 * @example fixed: { createdBy: caller('name') }
 */
export function caller(field: 'id' | 'name'): CallerField {
  return { $caller: field };
}
