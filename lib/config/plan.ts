import { Failure } from '../core/failure.ts';
import type { Listing } from '../core/lock.ts';
import type { Service, Tool } from '../core/service.ts';
import { type ApiOptions, approvalOf, isJudged, type PolicyOptions } from '../services/declaration.ts';
import type { HostedTool } from '../services/hosted/declaration.ts';
import { isLenient } from '../services/hosted/leniency.ts';
import { fullSchema, hostedListing } from '../services/hosted/listing.ts';
import { NOTES_LISTING } from '../services/notes/tools.ts';
import type { CompiledTool } from '../services/openapi/compiled.ts';
import { CONFIG_FILE, type Config, type ServiceConfig } from './config.ts';

/** The config for one stage, as plain data. It is worked out when the bundles are built, and compiled into them. */
export interface Plan {
  services: Service[];
  /** What each service of the MCP Lambda lists. */
  listings: Record<string, Listing>;
  /** The tools of each `openapi` service. */
  compiled: Record<string, CompiledTool[]>;
  keep: readonly string[];
}

/** What `url` is chosen for: a deployed stage, or the local stack under that stage's name. */
export interface Stage {
  name: string;
  isLocal: boolean;
}

export const LOCAL_STAGE: Stage = { name: 'sandbox', isLocal: true };

export function urlOn({ name, isLocal }: Stage, service: string, { url }: ApiOptions, key = 'api'): string {
  if (typeof url === 'string') return url;
  const keys = [...(isLocal ? ['local'] : []), name, 'default'];
  const chosen = keys.find((key) => Object.hasOwn(url, key));
  if (chosen) return String(url[chosen]);
  const where = isLocal ? 'the local stack' : `the stage ${name}`;
  throw new Failure('invalid_input', `${CONFIG_FILE}: services.${service}.${key}.url: has no URL for ${where}`, {
    hint: `Add one under ${keys.join(' or ')}.`,
  });
}

function plannedTool(tool: PolicyOptions & { name: string; preview?: unknown }): Tool {
  const { name, allow, writes = false, rate, rules, fixed } = tool;
  return {
    name,
    policy: { allow, writes, rate, rules, approval: approvalOf(tool) },
    fixed,
    ...(tool.preview !== undefined && { hasPreview: true }),
  };
}

function plannedHostedTool(tool: HostedTool): Tool {
  const judged = isJudged(tool) && { fullSchema: fullSchema(tool.input) };
  return { ...plannedTool(tool), isLenient: isLenient(tool.input), ...judged };
}

function plannedTools(options: ServiceConfig): Tool[] {
  // The notes' guards word their own errors, which are part of the contract.
  if (options.kind === 'notes')
    return NOTES_LISTING.tools.map(({ name }) => ({ ...plannedTool({ name }), isLenient: true, literal: ['query'] }));
  if (options.kind === 'hosted') return options.tools.map(plannedHostedTool);
  const compiled = options.kind === 'openapi' ? options.compiled : undefined;
  return Object.entries(options.tools).map(([name, tool]) => {
    const operation = compiled?.find(({ definition }) => definition.name === name);
    if (!operation) return plannedTool({ ...tool, name });
    const searches = operation.arguments.filter(({ guard }) => guard === 'terms').map((input) => input.name);
    const fixed = Object.fromEntries(operation.fixed.map(({ argument, value }) => [argument, value]));
    return { ...plannedTool({ ...tool, name }), searches, fixed, fullSchema: operation.fullSchema };
  });
}

function plannedService(name: string, options: ServiceConfig, stage: Stage): Service {
  const common = { name, kind: options.kind, allow: options.allow, tools: plannedTools(options) };
  if (options.kind === 'notes') {
    if (!options.engine) return common;
    const { kind: _, index, ...access } = options.engine;
    return { ...common, index, api: { ...access, url: urlOn(stage, name, access, 'engine') } };
  }
  const api = options.api && { ...options.api, url: urlOn(stage, name, options.api) };
  return { ...common, maxDescription: options.maxDescription, api };
}

function listing(options: ServiceConfig): Listing {
  if (options.kind === 'notes') return NOTES_LISTING;
  if (options.kind === 'hosted') return hostedListing(options);
  // A remote server's tools are known from the lock alone.
  if (options.kind === 'remote') return { instructions: options.instructions, tools: [] };
  return { instructions: options.instructions, tools: options.compiled?.map(({ definition }) => definition) ?? [] };
}

/** No stage and no setting has a say in it, so none can make a lock stale. */
export function buildListings({ services }: Config): Record<string, Listing> {
  // Through JSON, as it travels: a key with no value is then absent.
  return JSON.parse(
    JSON.stringify(Object.fromEntries(Object.entries(services).map(([name, options]) => [name, listing(options)]))),
  );
}

export function buildPlan(config: Config, stage: Stage): Plan {
  return {
    services: Object.entries(config.services).map(([name, options]) => plannedService(name, options, stage)),
    listings: buildListings(config),
    compiled: Object.fromEntries(
      Object.entries(config.services).flatMap(([name, options]) =>
        options.kind === 'openapi' ? [[name, options.compiled ?? []]] : [],
      ),
    ),
    keep: config.redact?.keep ?? [],
  };
}
