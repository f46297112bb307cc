import { isObject, type JsonObject } from '../../core/json.ts';
import { type Definition, jsonDigest, type Listing } from '../../core/lock.ts';
import type { Service, Tool } from '../../core/service.ts';
import type { Telemetry } from '../../core/telemetry.ts';
import { judgeText, judgeTool } from '../../safety/scrub/judge.ts';

/** A tool that the config names and the lock approves. */
export interface Pin extends Tool {
  service: Service;
  /** What a model is shown, and the digest of that. */
  definition: Definition;
  digest: string;
  /** What its arguments must fit. */
  schema: JsonObject;
  /** What the remote server or the MCP Lambda must list it as. */
  expected: Definition;
  /** The remote server's name for each argument that a model knows by another. */
  spellings: ReadonlyMap<string, string>;
}

/** What one service may tell a model: its part of the lock, less what the scrubber drops. */
export interface Pins {
  service: Service;
  instructions: string | undefined;
  /** What its upstream must give as its instructions. */
  expectedInstructions: string | undefined;
  tools: ReadonlyMap<string, Pin>;
  maxDescription: number;
}

/** With a stale lock, a tool that was approved as a write must not run without a write's guards. */
function judgePolicy({ annotations }: Definition, { policy }: Tool): string[] {
  const wasWrite = isObject(annotations) && annotations.readOnlyHint === false;
  return wasWrite && !policy.writes ? ['it was pinned as a tool that writes'] : [];
}

export function judgePins(service: Service, locked: Listing, maxDescription: number, telemetry: Telemetry): Pins {
  function passes(name: string, reasons: string[]): boolean {
    if (reasons.length > 0) telemetry.log('warn', 'pin dropped', { mcpService: service.name, tool: name, reasons });
    return reasons.length === 0;
  }

  const { instructions = '' } = locked;
  const tools = new Map<string, Pin>();
  for (const definition of locked.tools) {
    const isNamed = ({ name }: { name: string }): boolean => name === definition.name;
    const tool = service.tools.find(isNamed);
    if (!tool || !passes(tool.name, [...judgeTool(definition, maxDescription), ...judgePolicy(definition, tool)]))
      continue;
    const expected = locked.upstream?.find(isNamed) ?? definition;
    const spellings = new Map(Object.entries(locked.spellings?.[tool.name] ?? {}));
    const schema = definition.inputSchema;
    tools.set(tool.name, { ...tool, service, definition, schema, expected, digest: jsonDigest(definition), spellings });
  }
  return {
    service,
    instructions: passes('(instructions)', judgeText(instructions)) ? locked.instructions : undefined,
    expectedInstructions: locked.instructions,
    tools,
    maxDescription,
  };
}
