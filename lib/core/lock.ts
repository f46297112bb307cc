import { createHash } from 'node:crypto';
import { Failure } from './failure.ts';
import { isObject, type JsonObject } from './json.ts';
import { DEFAULT_SERVICE } from './service.ts';

export const LOCK_FORMAT = 2;

/** A tool as `tools/list` gives it. */
export interface Definition extends JsonObject {
  name: string;
  inputSchema: JsonObject;
}

/** All that a service tells a model of itself. */
export interface Listing {
  instructions?: string | undefined;
  tools: Definition[];
  /** Of a remote service: its server's own definitions, from which `tools` are made. */
  upstream?: Definition[];
  /** Of a remote service, by tool: the server's name for each argument that a model knows by another. */
  spellings?: Record<string, Record<string, string>>;
}

/** `tools.lock.json`: the listings that a person has approved. */
export interface Lock {
  format: typeof LOCK_FORMAT;
  services: Record<string, Listing>;
}

function isListing(value: unknown): value is Listing {
  const areTools = (tools: unknown): boolean =>
    Array.isArray(tools) && tools.every((tool) => isObject(tool) && typeof tool.name === 'string');
  return isObject(value) && areTools(value.tools) && areTools(value.upstream ?? []);
}

/** The lock that a file's JSON holds. Format 1 is the default service's listing alone. */
export function parseLock(stored: unknown): Lock {
  const { format, ...rest } = isObject(stored) ? stored : {};
  if (typeof format === 'number' && format > LOCK_FORMAT) {
    const message = `tools.lock.json has format ${format}, and this release reads up to ${LOCK_FORMAT}`;
    throw new Failure('unavailable', message, { hint: 'Upgrade notes-mcp.' });
  }
  const services = format === 1 ? { [DEFAULT_SERVICE]: rest } : format === LOCK_FORMAT && rest.services;
  if (isObject(services) && Object.values(services).every(isListing)) {
    return { format: LOCK_FORMAT, services: services as Lock['services'] };
  }
  throw new Failure('invalid_input', 'tools.lock.json is damaged', {
    hint: 'Run "notes-mcp lock" and review the diff.',
  });
}

/** The same for equal definitions, whatever the order of their keys. */
export function jsonDigest(definition: unknown): string {
  const sorted = (_key: string, value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return createHash('sha256').update(JSON.stringify(definition, sorted)).digest('base64url');
}

const RELOCK = 'Retrying will not help: an operator must run "notes-mcp lock" and review the change.';

export function differsFromPin(tool: string, hint = RELOCK): Failure {
  return new Failure('unknown_tool', `${tool} differs from its pin`, { hint });
}
