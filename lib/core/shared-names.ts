import { DEFAULT_SERVICE } from './service.ts';

/** What `connect` calls `/mcp` in an assistant's set-up. */
export const SHARED_SERVER_NAME = 'notes-mcp';
/** Of the assistants, Claude Code leaves the least: 64 characters, with `mcp__SERVER__` before the name. */
const MAX_SHARED_NAME = 64 - `mcp__${SHARED_SERVER_NAME}__`.length;

export const NOTES_TOOL_NAMES = ['list_notes_tool', 'get_note_tool', 'search_notes_tool'];

/** What one tool is called on `/mcp`. */
export interface SharedName {
  service: string;
  tool: string;
  name: string;
  /** Why it is left off, if it is. */
  fault?: string | undefined;
}

/** Of two tools that come to one name, neither gets it: a new service must not take over another's calls. */
export function sharedNames(services: [name: string, { tools: readonly { name: string }[] }][]): SharedName[] {
  const named = services.flatMap(([service, { tools }]) =>
    tools.map(({ name: tool }) => {
      const isKept = service === DEFAULT_SERVICE && NOTES_TOOL_NAMES.includes(tool);
      // Some assistants refuse a dot.
      return { service, tool, name: isKept ? tool : `${service}_${tool}`.replaceAll('.', '_') };
    }),
  );
  const byName = new Map<string, SharedName[]>();
  for (const one of named) byName.set(one.name, [...(byName.get(one.name) ?? []), one]);
  return named.map((one) => {
    const twin = one.name === one.tool ? undefined : byName.get(one.name)?.find((other) => other !== one);
    if (twin) return { ...one, fault: `${one.name} is also the name of ${twin.service}/${twin.tool}` };
    return one.name.length > MAX_SHARED_NAME
      ? { ...one, fault: `${one.name} is over ${MAX_SHARED_NAME} characters` }
      : one;
  });
}
