import { DEFAULT_MAX_DESCRIPTION } from '../../lib/config/settings/gateway.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { CompiledTool } from '../../lib/services/openapi/compiled.ts';
import type { OpenApiTool } from '../../lib/services/openapi/declaration.ts';
import { listIn, objectIn } from '../../lib/services/portable/keywords.ts';
import { toArgument } from '../project/openapi/arguments.ts';
import { compileTool } from '../project/openapi/compile-service.ts';
import { readOpenApi } from '../project/openapi/document.ts';
import { type Input, operationInputs } from '../project/openapi/inputs.ts';
import { readRequestBody, successMedia } from '../project/openapi/media.ts';
import { Mistake } from '../project/openapi/mistake.ts';
import { listOperations, type Operation } from '../project/openapi/operations.ts';
import { recordFields } from '../project/openapi/reply-fields.ts';
import { count, print, printJson, warn } from '../terminal/output.ts';

/** An entry for `tools` that compiles, with the fields of its records, or else why there is none. */
type Offer =
  { name: string; tool: OpenApiTool; snippet: string; fields: string[]; plainWords: string[] } | { refused: string };

function matches({ id, route, summary, declared }: Operation, words: string[]): boolean {
  const text = [id, route, summary, ...listIn(declared.tags)].join(' ').toLowerCase();
  return words.every((word) => text.includes(word));
}

function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  const json = JSON.stringify(value);
  return /^"[^'\\]*"$/.test(json) ? `'${json.slice(1, -1)}'` : json;
}

function toolNameFor(id: string): string {
  const words =
    id
      .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  return words
    .slice(0, 8)
    .join('_')
    .replace(/^(?![a-z])/, 'call_')
    .slice(0, 64);
}

/** An entry names every input that is required, and every other that a model could well set. */
function isOffered(input: Input, inputs: Input[]): boolean {
  try {
    toArgument(input, inputs, { isRaw: false, withProse: false });
    return input.required || (input.place.in !== 'header' && !input.isSpare);
  } catch {
    return input.required;
  }
}

function takesFreeText(schema: unknown): boolean {
  const { type, enum: choices, format, items, anyOf } = objectIn(schema);
  if (type === 'string') return !choices && !format;
  return type === 'object' || [items ?? [], listIn(anyOf)].flat().some(takesFreeText);
}

/** The arguments in which the word guard may refuse what the API would take. */
function guardedTexts({ arguments: all, definition }: CompiledTool): string[] {
  const schemas = objectIn(definition.inputSchema.properties);
  return all.filter(({ name, guard }) => guard && takesFreeText(schemas[name])).map(({ name }) => name);
}

function judgeOperation(operation: Operation, operations: Operation[]): Offer {
  const name = toolNameFor(operation.id);
  try {
    const inputs = operationInputs(operation, readRequestBody(operation));
    const names = inputs.filter((input) => isOffered(input, inputs)).map((input) => input.name);
    const policy = operation.method !== 'GET' && ({ writes: true, approval: 'caller' } as const);
    const tool = { operation: operation.id, arguments: names, ...policy };
    const compiled = compileTool(name, tool, operation, { operations, maxDescription: DEFAULT_MAX_DESCRIPTION });
    const entries = Object.entries(tool).map(([key, value]) => `${key}: ${literal(value)}`);
    const fields = recordFields(successMedia(operation).schema);
    const plainWords = guardedTexts(compiled);
    const note = plainWords.length > 0 ? ` /* for more than plain words, add raw: ${literal(plainWords)} */` : '';
    return { name, tool, snippet: `${name}: { ${entries.join(', ')}${note} },`, fields, plainWords };
  } catch (error) {
    if (error instanceof Mistake || error instanceof Failure) return { refused: error.message };
    throw error;
  }
}

export async function operations(spec: string, words: string[], { json }: { json?: boolean }): Promise<void> {
  const document = await readOpenApi(spec, process.cwd());
  for (const fault of document.brokenRefs.slice(0, 5)) warn(`A $ref was not followed: ${fault}`);
  const all = listOperations(document);
  const wanted = words.join(' ').toLowerCase().split(/\s+/);
  const found = all
    .filter((operation) => matches(operation, wanted))
    .map((operation) => {
      const { id, method, path, summary } = operation;
      return { operation: id, method, path, summary, ...judgeOperation(operation, all) };
    });
  if (json) return printJson(found);
  for (const one of found) {
    print(`// ${one.method} ${one.path}  ${one.summary}`.trimEnd());
    if ('refused' in one) print(`// ${one.operation} is refused: ${one.refused}`);
    else {
      if (one.fields.length > 0) print(`// fields: ${one.fields.join(', ')}`);
      print(one.snippet);
    }
    print();
  }
  const refused = found.filter((one) => 'refused' in one).length;
  print(
    `// ${found.length} of ${count(all.length, 'operation')}: ${found.length - refused} compiled, ${refused} refused`,
  );
}
