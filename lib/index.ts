import type { Config } from './config/config.ts';
import type { Secret } from './core/api.ts';
import { Failure } from './core/failure.ts';
import type { CallerField } from './core/fixed.ts';
import type { RemoteOptions, RemoteService } from './services/declaration.ts';
import type { HostedOptions, HostedService, HostedTool } from './services/hosted/declaration.ts';
import type {
  ConfluenceOptions,
  ConfluenceSource,
  NotesOptions,
  NotesService,
  NotionOptions,
  NotionSource,
} from './services/notes/declaration.ts';
import type { OpenApiOptions, OpenApiService } from './services/openapi/declaration.ts';

// These functions only give a config its types. It is validated once, by the command, and never in a Lambda.

export type { Config } from './config/config.ts';
export type { Credential, Secret } from './core/api.ts';
export type { ApprovalOptions, Preview } from './core/approval.ts';
export type { Principal } from './core/principal.ts';
export type { Rule } from './core/service.ts';
export type { Api } from './services/api-client.ts';
export type { ApiReply } from './services/api-reply.ts';
export type { ApiRequest } from './services/api-request.ts';
export type { RemoteOptions, RemoteTool } from './services/declaration.ts';
export type { HostedOptions, HostedTool, ToolContext } from './services/hosted/declaration.ts';
export { words } from './services/hosted/words.ts';
export type { ConfluenceOptions, NotesOptions, NotionOptions, SourceOptions } from './services/notes/declaration.ts';
export type { OpenApiOptions, OpenApiTool } from './services/openapi/declaration.ts';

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

/** Spaces of Confluence Cloud, as one of the notes' `sources`. Restricted pages are left out. */
export function confluence(options: ConfluenceOptions): ConfluenceSource {
  return { ...options, kind: 'confluence' };
}

/** Pages and databases of Notion, as one of the notes' `sources`. Its owner reads all that the integration sees in them. */
export function notion(options: NotionOptions): NotionSource {
  return { ...options, kind: 'notion' };
}

/** Tools that you write, and that the MCP Lambda runs. */
export function hosted(options: HostedOptions): HostedService {
  return { ...options, kind: 'hosted' };
}

/**
 * One tool of a `hosted` service. `run` gets the arguments as `input` gives them, and returns any JSON.
 *
 * @example
 * tool({
 *   name: 'who_is_on_call',
 *   description: 'Who holds the pager now.',
 *   input: z.object({ tier: z.enum(['primary', 'backup']) }),
 *   run: ({ tier }, { api }) => api.get({ path: ['shifts', tier] }),
 * })
 */
export function tool<Input = Record<string, never>>(declaration: HostedTool<Input>): HostedTool<Input> {
  return declaration;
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

/** Throw it from `run` or `preview` to tell the model why. The text of any other error goes to the log alone. */
export class Refusal extends Failure {
  constructor(message: string, hint?: string) {
    super('invalid_input', message, { hint });
  }
}
