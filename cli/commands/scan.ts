import { readFile } from 'node:fs/promises';
import { Failure } from '../../lib/core/failure.ts';
import { isObject, parseJson } from '../../lib/core/json.ts';
import { judgeTool } from '../../lib/safety/scrub/judge.ts';
import { savedText } from '../project/files.ts';
import { print, printJson, printTable } from '../terminal/output.ts';

interface Verdict {
  /** `null` for a definition that has none. */
  name: string | null;
  kept: boolean;
  reasons: string[];
}

const SHAPES = 'Give a JSON array of tool definitions, or a tools/list reply.';

export async function scan(file: string, options: { maxDescription: number; json?: boolean }): Promise<void> {
  const verdicts = (await readTools(file)).map((tool): Verdict => {
    const reasons = judgeTool(tool, options.maxDescription);
    const name = isObject(tool) && typeof tool.name === 'string' ? tool.name : null;
    return { name, kept: reasons.length === 0, reasons };
  });
  if (options.json) printJson(verdicts);
  else printVerdicts(verdicts);
  if (verdicts.some(({ kept }) => !kept)) process.exitCode = 1;
}

/** The definitions in a file: an array of tools or of rows that hold a `tool`, `{tools}`, or a JSON-RPC reply. */
export async function readTools(file: string): Promise<unknown[]> {
  const document = parseJson(await readText(file));
  if (document === undefined) throw new Failure('unparsable', `${file} is not JSON`, { hint: SHAPES });
  const result = isObject(document) && 'result' in document ? document.result : document;
  const rows = isObject(result) ? result.tools : result;
  if (!Array.isArray(rows)) throw new Failure('invalid_input', `${file} holds no list of tools`, { hint: SHAPES });
  // In a reply every entry is a definition. Unwrapping one would let it hide behind a harmless `tool` field.
  return rows === document ? rows.map(unwrap) : rows;
}

function unwrap(row: unknown): unknown {
  return isObject(row) && 'tool' in row && !('inputSchema' in row || 'description' in row) ? row.tool : row;
}

async function readText(file: string): Promise<string> {
  const bytes = await readFile(file).catch((cause: NodeJS.ErrnoException) => {
    throw new Failure('not_found', `cannot read ${file} (${cause.code})`, { hint: SHAPES, cause });
  });
  return savedText(bytes, file);
}

function printVerdicts(verdicts: Verdict[]): void {
  const rows = verdicts.flatMap(({ name, kept, reasons: [first = '', ...others] }) => [
    [(name ?? '(no name)').slice(0, 64), kept ? 'kept' : 'dropped', first],
    ...others.map((reason) => ['', '', reason]),
  ]);
  printTable(['TOOL', 'VERDICT', 'REASON'], rows);
  const dropped = verdicts.filter(({ kept }) => !kept).length;
  print();
  print(`${verdicts.length - dropped} kept, ${dropped} dropped`);
}
