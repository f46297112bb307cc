import type { JsonObject } from '../../core/json.ts';
import type { Definition } from '../../core/lock.ts';
import type { Method } from '../api-request.ts';
import type { Fields } from './fields.ts';

// All that a Lambda knows of an OpenAPI document. It is plain data, worked out when the bundles are built.

/** How a value is written, in the terms of OpenAPI 3. `json` is for a parameter whose `content` is JSON. */
export interface Encoding {
  style: 'simple' | 'form' | 'spaceDelimited' | 'pipeDelimited' | 'tabDelimited' | 'deepObject' | 'json';
  explode: boolean;
}

export type PagingRole = 'token' | 'after' | 'before' | 'page' | 'offset' | 'size';

/** A place in a request. */
export interface Place extends Encoding {
  in: 'path' | 'query' | 'header' | 'body';
  /** A parameter's name, or the keys that lead to a field of the body. The whole body has none. */
  keys: string[];
  /** What it does for paging, and the number that the API takes if it is left out. */
  paging?: { role: PagingRole; usual?: number | undefined } | undefined;
}

/**
 * A search is reduced to plain `terms`. Any other text in a query must be `names`, and is then sent as it is.
 * In a body, that is asked only of the fields that are named as `queries` are, such as `jql`.
 */
export type Guard = 'terms' | 'names' | 'queries';

export interface FixedValue extends Place {
  /** Its name among a call's settled arguments, where `caller(…)` has been filled in. */
  argument: string;
  value: unknown;
}

export interface Argument extends Place {
  /** What the model calls it. */
  name: string;
  guard?: Guard | undefined;
  /** In the path, and listed under `raw`: it may hold slashes, as a file's path does. */
  takesSlashes?: boolean | undefined;
}

export interface CompiledTool {
  definition: Definition;
  /** If it has rules or an approval: the arguments' schema, with the defaults that the document states. */
  fullSchema?: JsonObject | undefined;
  method: Method;
  /** As in the document, such as `/pets/{id}`. */
  path: string;
  /** The paths of other operations that some argument would turn this one into, such as `/pets/mine`. */
  otherPaths: string[];
  /** The longer paths that an argument with slashes could lead to, on a server that decodes them. */
  pathsBelow?: string[] | undefined;
  /** Whether the operation has a parameter that moves from page to page, be it an argument or not. */
  isPaged: boolean;
  accept: string;
  /** The document says that a success is text, such as a log or a diff. */
  returnsText: boolean;
  /** The media type of the body, if there is one. */
  contentType?: string | undefined;
  /** In its place for a body that is a list, where a PATCH also takes JSON Patch. */
  listType?: string | undefined;
  fixed: FixedValue[];
  arguments: Argument[];
  fields?: Fields | undefined;
}

export const FORM = 'application/x-www-form-urlencoded';

/** A `{name}` in a path. */
export const PATH_PARAMETER = /\{([^{}]+)\}/g;
