import { isObject, nestsDeeperThan } from '../../core/json.ts';
import type { Definition, Listing } from '../../core/lock.ts';
import { judgeTool, MAX_DEFINITION_DEPTH } from '../../safety/scrub/judge.ts';
import type { RemoteOptions, RemoteTool } from '../declaration.ts';
import { annotationsFor } from '../declaration.ts';
import { withoutArguments } from '../object-schema.ts';
import { objectIn } from '../portable/keywords.ts';
import { type ServedInput, servedInput } from './input-schema.ts';

function readInput({ inputSchema }: Definition, withProse: boolean): ServedInput | string {
  try {
    const input = isObject(inputSchema) && servedInput(inputSchema, withProse);
    return input || 'malformed: inputSchema is not the schema of an object';
  } catch {
    return 'malformed: inputSchema is not a JSON Schema that can be read';
  }
}

/**
 * What a model is shown of one of the server's tools, or why it is shown nothing. The output schema is left out, since
 * a client would refuse a result that no longer fits it once redacted.
 */
function serve(
  upstream: Definition,
  { description, writes, fixed }: RemoteTool,
  maxDescription: number,
): { tool: Definition; spellings: Record<string, string> } | string[] {
  if (nestsDeeperThan(upstream, MAX_DEFINITION_DEPTH)) return judgeTool(upstream, 0);
  const input = readInput(upstream, description === undefined);
  if (typeof input === 'string') return [input];
  const hints = objectIn(upstream.annotations);
  const tool = {
    name: upstream.name,
    description: description ?? upstream.description ?? undefined,
    inputSchema: withoutArguments(input.inputSchema, fixed),
    annotations: { ...annotationsFor(writes), openWorldHint: hints.openWorldHint !== false },
  };
  // Poison in any field speaks against the rest, unless the operator's words replace them all.
  const judged = description === undefined ? { ...upstream, description: tool.description } : tool;
  const faults = judgeTool(judged, maxDescription);
  // Through JSON, as it is stored: a key with no value is then absent.
  return faults.length > 0 ? faults : { tool: JSON.parse(JSON.stringify(tool)), spellings: input.spellings };
}

/** A remote service's part of the lock, from the definitions that its server gave, and what keeps a tool out of it. */
export function remoteListing(
  { instructions, tools }: RemoteOptions,
  given: readonly Definition[],
  maxDescription: number,
): { listing: Listing; faults: [tool: string, reason: string][]; missing: string[] } {
  const listing: Listing & { upstream: Definition[] } = {
    ...(instructions && { instructions }),
    tools: [],
    upstream: [],
  };
  const faults: [string, string][] = [];
  const missing = Object.keys(tools).filter((name) => !given.some((tool) => tool.name === name));
  for (const [name, options] of Object.entries(tools)) {
    const upstream = given.find((tool) => tool.name === name);
    if (!upstream) continue;
    listing.upstream.push(upstream);
    const served = serve(upstream, options, maxDescription);
    if (Array.isArray(served)) {
      faults.push(...served.map((reason): [string, string] => [name, reason]));
      continue;
    }
    listing.tools.push(served.tool);
    if (Object.keys(served.spellings).length > 0)
      listing.spellings = { ...listing.spellings, [name]: served.spellings };
  }
  return { listing, faults, missing };
}
