import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { isObject } from '../../../lib/core/json.ts';

/** One top-level key. */
export interface Entry {
  key: string;
  value: unknown;
  line?: number;
}

export interface FrontMatterKeys {
  entries: Entry[];
  /** Each key that could not be read, as it is written. */
  faults: { source: string; cause: string }[];
}

export interface Syntax {
  parse(block: string): unknown;
  /** Where each top-level key begins. */
  keys: RegExp;
}

export const YAML: Syntax = {
  // The failsafe schema keeps every value as it was typed: `007` and `1.10` are not numbers.
  parse: (block) => parseYaml(block, { schema: 'failsafe', prettyErrors: false, logLevel: 'error' }) || {},
  keys: /^(?=[^\s#\]}-])/m,
};
export const TOML: Syntax = { parse: parseToml, keys: /^(?=[ \t]*["']?[\w-]+["']?[ \t]*=)/m };

/** Reads a block whole or, failing that, one key at a time, so that a fault costs only its own key. */
export function readKeys(block: string, syntax: Syntax, firstLine: number): FrontMatterKeys {
  const parts = splitByKey(block, syntax, firstLine);
  const lines = new Map(parts.toReversed().map(({ key, line }) => [key, line]));
  const whole = attempt(block, syntax);
  if (typeof whole !== 'string') {
    return { entries: whole.map((entry) => ({ ...entry, line: lines.get(entry.key) ?? firstLine })), faults: [] };
  }
  const { entries, faults }: FrontMatterKeys = { entries: [], faults: [] };
  for (const { source, key, line } of parts) {
    const read = attempt(source, syntax);
    if (typeof read === 'string') faults.push({ source, cause: `is broken at line ${line} (${read})` });
    else entries.push(...read.map((entry) => ({ ...entry, line })));
    if (lines.get(key) !== line) faults.push({ source, cause: `gives \`${key}\` twice, at line ${line}` });
  }
  return { entries, faults };
}

function splitByKey(block: string, syntax: Syntax, firstLine: number): { source: string; key: string; line: number }[] {
  // In TOML, the keys after a table's name are the table's.
  const [top = ''] = syntax === TOML ? block.split(/^[ \t]*\[/m, 1) : [block];
  let next = firstLine;
  return top.split(syntax.keys).map((source) => {
    const line = next;
    next += source.split('\n').length - 1;
    return { source, key: /^[ \t"']*([^\n"':=]*)/.exec(source)?.[1]?.trim() ?? '', line };
  });
}

/** The entries of `source`, or why it has none. */
function attempt(source: string, { parse }: Syntax): Entry[] | string {
  try {
    const parsed = parse(source);
    return isObject(parsed) ? Object.entries(parsed).map(([key, value]) => ({ key, value })) : 'not a key and a value';
  } catch (error) {
    return (error as Error).message.replace(/\n.*/s, '');
  }
}
