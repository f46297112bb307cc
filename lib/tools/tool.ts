// For the tools in added.ts, which import this path.

export type { NotesTool as Tool } from '../services/notes/tools/tool.ts';
export * from '../services/notes/tools/tool.ts';
