import { DEFAULT_MAX_DESCRIPTION } from '../../../lib/config/settings/gateway.ts';
import { configuredHeaders } from '../../../lib/core/api.ts';
import { clip } from '../../../lib/core/clip.ts';
import { Failure } from '../../../lib/core/failure.ts';
import type { JsonObject } from '../../../lib/core/json.ts';
import { judgeTool } from '../../../lib/safety/scrub/judge.ts';
import { annotationsFor, isJudged } from '../../../lib/services/declaration.ts';
import type { CompiledTool } from '../../../lib/services/openapi/compiled.ts';
import type { OpenApiService, OpenApiTool } from '../../../lib/services/openapi/declaration.ts';
import { BrokenRef } from '../../../lib/services/portable/keywords.ts';
import { toArgument } from './arguments.ts';
import { chooseInputs } from './choose-inputs.ts';
import { readOpenApi } from './document.ts';
import { operationInputs } from './inputs.ts';
import { readRequestBody, successMedia } from './media.ts';
import { Mistake, Unusable, under } from './mistake.ts';
import { listOperations, type Operation } from './operations.ts';
import { pathsBelow, pathsThatShadow } from './other-paths.ts';
import { resolveFields } from './reply-fields.ts';

export interface CompileContext {
  operations: Operation[];
  maxDescription: number;
  /** The headers that the config's `api` sets, which are no arguments. */
  setHeaders?: string[];
}

function sentPath({ path }: Operation): string {
  // Some documents tell two operations on one path apart by a fragment.
  const [sent = ''] = path.split('#');
  if (/^\/[^\s\\]*$/.test(sent) && !/\/(?:\.|%2e){1,2}(?:[/?]|$)/i.test(sent)) return sent;
  throw new Unusable("its path does not lead below the API's URL");
}

/**
 * The arguments' schemas, with the defaults that are to be filled in. In the body of an update, a default would
 * overwrite what is stored. A PATCH leaves an absent field as it is, so it gets none. So do many a record's PUTs, such
 * as PagerDuty's, but others reset it, so a PUT gets the defaults of the fields that a rule names.
 */
function defaultsToFill(
  shown: ReturnType<typeof toArgument>[],
  { rules = [] }: OpenApiTool,
  { method, path }: Operation,
  { operations }: CompileContext,
): JsonObject {
  const putsRecord = method === 'PUT' && operations.some((other) => other.method === 'GET' && other.path === path);
  const filled = new Set<unknown>();
  function ifNamed(this: unknown, key: string, part: unknown): unknown {
    if (rules.some((rule) => rule.require.includes(key))) filled.add(part);
    return key === 'default' && !filled.has(this) ? undefined : part;
  }
  const schemas = shown.flatMap(({ argument: { name, in: place }, withDefaults }) => {
    if (place === 'body' && method === 'PATCH') return [];
    const field = { [name]: withDefaults };
    return Object.entries(place === 'body' && putsRecord ? JSON.parse(JSON.stringify(field, ifNamed)) : field);
  });
  return Object.fromEntries(schemas);
}

/** What a Lambda needs to serve `operation` as the tool `name`. It throws a `Mistake` for the first that it finds. */
export function compileTool(
  name: string,
  options: OpenApiTool,
  operation: Operation,
  context: CompileContext,
): CompiledTool {
  const { method, id, route, summary } = operation;
  const { path, body, reply, inputs } = under('operation', () => {
    const body = readRequestBody(operation);
    const inputs = operationInputs(operation, body, context.setHeaders);
    return { path: sentPath(operation), body, reply: successMedia(operation), inputs };
  });
  if (method !== 'GET' && options.writes === undefined) {
    throw new Mistake(
      'writes',
      `must be true or false, because ${id} is a ${method}. Add "writes: true", or "writes: false" if it only reads`,
    );
  }

  const { fixed, open, raw, sendsBody } = chooseInputs(id, options, inputs, body);
  const { writes = false } = options;
  const withProse = options.description === undefined;
  const shown = open.map((input, at) =>
    under(`arguments[${at}]`, () => toArgument(input, inputs, { isRaw: raw.includes(input), withProse, writes })),
  );
  const definition = {
    name,
    description: options.description ?? clip(summary || route, context.maxDescription || Number.POSITIVE_INFINITY),
    inputSchema: {
      type: 'object',
      properties: Object.fromEntries(shown.map(({ argument, schema }) => [argument.name, schema])),
      required: open.filter((input) => input.required).map((input) => input.name),
      additionalProperties: false,
    },
    annotations: annotationsFor(writes),
  };
  const [reason] = judgeTool(definition, context.maxDescription);
  const remedy = withProse ? "Write your own, and none of the document's prose is served" : 'Reword it';
  if (reason) throw new Mistake('description', `the scrubber would drop this tool (${reason}). ${remedy}`);

  const { fields } = options;
  if (fields && reply.isText) throw new Mistake('fields', `${id} returns text, which has no fields`);
  return {
    definition,
    fullSchema: isJudged(options) ? { properties: defaultsToFill(shown, options, operation, context) } : undefined,
    method,
    path,
    otherPaths: pathsThatShadow(operation, context.operations),
    pathsBelow: raw.some(({ place }) => place.in === 'path') ? pathsBelow(operation, context.operations) : undefined,
    isPaged: inputs.some(({ place }) => place.paging && place.paging.role !== 'size'),
    accept: reply.type,
    returnsText: reply.isText ?? false,
    contentType: sendsBody ? body?.type : undefined,
    listType: body?.listType,
    fixed,
    arguments: shown.map(({ argument }) => argument),
    fields: fields && under('fields', () => resolveFields(reply.schema, fields)),
  };
}

function findOperation(operations: Operation[], written: string, spec: string): Operation {
  const route = written.replace(/^\w+(?= \/)/, (method) => method.toUpperCase());
  const found = operations.find((operation) => operation.id === written || operation.route === route);
  if (found) return found;
  const twins = operations.filter(({ declared }) => declared.operationId === written).map((twin) => twin.route);
  if (twins.length > 0) throw new Mistake('operation', `${written} is not unique. Write one of: ${twins.join(', ')}`);
  throw new Mistake(
    'operation',
    `${spec} has no operation ${written}. Find one with "notes-mcp operations ${spec} WORDS"`,
  );
}

/** A service's tools, and its mistakes, each named by its path below the service. */
export async function compileService(
  { spec, api, tools, maxDescription = DEFAULT_MAX_DESCRIPTION }: OpenApiService,
  projectRoot: string,
): Promise<{ compiled: CompiledTool[]; mistakes: string[] }> {
  const document = await readOpenApi(spec, projectRoot).catch(Failure.from);
  if (document instanceof Failure) return { compiled: [], mistakes: [`spec: ${document.sentence}`] };
  const operations = listOperations(document);
  const setHeaders = configuredHeaders(api);
  const mistakes: string[] = [];
  const compiled = Object.entries(tools).flatMap(([name, options]) => {
    try {
      const operation = findOperation(operations, options.operation, spec);
      return compileTool(name, options, operation, { operations, maxDescription, setHeaders });
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      const refs = error.cause instanceof BrokenRef ? ` (${document.brokenRefs.slice(0, 3).join('; ')})` : '';
      mistakes.push(`tools.${name}.${error.key}: ${error.message}${refs}`);
      return [];
    }
  });
  return { compiled, mistakes };
}
