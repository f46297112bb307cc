import type { ApiOptions, PolicyOptions, ServiceOptions } from '../declaration.ts';
import type { CompiledTool } from './compiled.ts';

export interface OpenApiTool extends PolicyOptions {
  /** An `operationId`, or a method and path such as `GET /pets/{id}`. */
  operation: string;
  /** The parameters and body fields that the model may set. */
  arguments?: readonly string[];
  /** The arguments that are sent as the model wrote them, past the word guard. One in the path may then hold slashes. */
  raw?: readonly string[];
  /** What is kept of each record, such as `title` or `user.login`. Without it, everything is. */
  fields?: readonly string[];
  /** Your own words. None of the document's prose is then served for this tool. */
  description?: string;
}

export interface OpenApiOptions extends ServiceOptions {
  /** A Swagger 2 or OpenAPI 3 document in JSON or YAML, by its path from the config. */
  spec: string;
  api: ApiOptions;
  tools: Record<string, OpenApiTool>;
}

export interface OpenApiService extends OpenApiOptions {
  kind: 'openapi';
  /** The command adds it when it loads the config. */
  compiled?: CompiledTool[];
}
