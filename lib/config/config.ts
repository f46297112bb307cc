import type { RemoteService } from '../services/declaration.ts';
import type { HostedService } from '../services/hosted/declaration.ts';
import type { NotesService } from '../services/notes/declaration.ts';
import type { OpenApiService } from '../services/openapi/declaration.ts';

export const CONFIG_FILE = 'notes-mcp.config.ts';

export type ServiceConfig = NotesService | HostedService | OpenApiService | RemoteService;

/** What is the same on every stage. */
export interface Config {
  services: Record<string, ServiceConfig>;
  redact?: {
    /** Values that are never redacted. `*` stands for any run of characters. */
    keep?: readonly string[];
  };
}

/** A mistake that begins with its path, under the key that the config's author wrote. */
export function asDeclared(mistake: string, config: Config): string {
  return mistake.replace(/^(services\W+([\w-]+)\W*)\.tools\[(\d+)\]/, (path, service, name, at) => {
    const { declaredAt } = (config.services[name] as HostedService).tools[at] ?? {};
    return declaredAt ? `${service}.${declaredAt}` : path;
  });
}
