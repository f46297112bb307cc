import { DEFAULT_MAX_DESCRIPTION } from '../../../lib/config/settings/gateway.ts';
import { configuredHeaders } from '../../../lib/core/api.ts';
import { Failure } from '../../../lib/core/failure.ts';
import type { CompiledTool } from '../../../lib/services/openapi/compiled.ts';
import type { OpenApiService } from '../../../lib/services/openapi/declaration.ts';
import { BrokenRef } from '../../../lib/services/portable/keywords.ts';
import { compileTool } from './compile-tool.ts';
import { readDocument } from './document.ts';
import { Mistake } from './mistake.ts';
import { listOperations, type Operation } from './operations.ts';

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
  const document = await readDocument(spec, projectRoot).catch(Failure.from);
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
