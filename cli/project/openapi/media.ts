import type { JsonObject } from '../../../lib/core/json.ts';
import { FORM } from '../../../lib/services/openapi/compiled.ts';
import { BrokenRef, listIn, objectIn } from '../../../lib/services/portable/keywords.ts';
import { Unusable } from './mistake.ts';
import type { Operation } from './operations.ts';

// What an operation takes and returns. Swagger 2 and OpenAPI 3 say it differently, and both are read as the latter.

const JSON_TYPE = 'application/json';

export interface Media {
  type: string;
  schema?: unknown;
  /** For each field of a form, its `style` and `explode`. */
  encoding?: unknown;
}

export interface RequestBody extends Media {
  /** Many documents leave it out of a body that is needed, so only `false` is taken to mean no. */
  required: unknown;
}

/** The same media under each of a Swagger 2 list of types. */
function swaggerContent(types: unknown, media: JsonObject, otherwise: string): JsonObject {
  return Object.fromEntries((listIn(types).length > 0 ? listIn(types) : [otherwise]).map((type) => [type, media]));
}

function jsonIn(content: JsonObject): Media | undefined {
  const types = Object.keys(content);
  const isJson = (type: string): boolean =>
    /^(?:[\w.+-]+\/(?:[\w.*-]+\+)?json|(?:\*|application)\/\*)(?:;[ -~]*)?$/i.test(type);
  const type = types.includes(JSON_TYPE) ? JSON_TYPE : types.find(isJson);
  return type ? { ...objectIn(content[type]), type: type.includes('*') ? JSON_TYPE : type } : undefined;
}

function swaggerBody({ parameters, consumes }: JsonObject): JsonObject | undefined {
  const all = listIn(parameters).map(objectIn);
  const body = all.findLast((parameter) => parameter.in === 'body');
  if (body) return { required: body.required, content: swaggerContent(consumes, { schema: body.schema }, JSON_TYPE) };
  const fields = all.filter((parameter) => parameter.in === 'formData');
  if (fields.length === 0) return undefined;
  if (fields.some(({ type }) => type === 'file')) throw new Unusable('it takes a file');
  const properties = Object.fromEntries(fields.map((field) => [field.name, field]));
  const required = fields.filter((field) => field.required).map(({ name }) => name);
  const media = { schema: { properties, required }, encoding: properties };
  return {
    content: swaggerContent(
      listIn(consumes).filter((type) => !/json/.test(String(type))),
      media,
      FORM,
    ),
  };
}

export function readRequestBody({ method, declared }: Operation): RequestBody | undefined {
  // RFC 9110 gives these no body, though some documents do.
  if (method === 'GET' || method === 'HEAD') return undefined;
  if (declared.requestBody === null) throw new BrokenRef();
  const { content, required } = objectIn(declared.requestBody ?? swaggerBody(declared));
  const offered = objectIn(content);
  const types = Object.keys(offered);
  if (types.length === 0) return undefined;
  const form = types.find((type) => type.startsWith(FORM));
  const media = jsonIn(offered) ?? (form && { ...objectIn(offered[form]), type: FORM });
  if (!media) throw new Unusable(`it takes ${types.join(' or ')}, and only JSON and forms are sent`);
  return { ...media, required };
}

/** The JSON that a success gives. Its schema is unknown if the document says nothing of it. */
export function successMedia({ declared }: Operation): Media {
  const responses = Object.entries(objectIn(declared.responses));
  const withStatus = (pattern: RegExp) => responses.filter(([status]) => pattern.test(status));
  const successes = [withStatus(/^2/), withStatus(/^default$/)].find(({ length }) => length > 0) ?? [];
  if (successes.length === 0 && withStatus(/^30[1278]/).length > 0) {
    throw new Unusable('it answers with a redirect, which is never followed');
  }
  const contents = successes.map(([status, response]) => {
    const { content, schema } = objectIn(response);
    if (objectIn(schema).type === 'file') throw new Unusable('it returns a file');
    const isSwagger = schema !== undefined || (declared.produces !== undefined && status === '200');
    return isSwagger ? swaggerContent(declared.produces, { schema }, JSON_TYPE) : objectIn(content);
  });
  const json = contents.map(jsonIn).find(Boolean);
  const types = new Set(contents.flatMap(Object.keys));
  if (json || types.size === 0) return json ?? { type: JSON_TYPE };
  throw new Unusable(`it returns ${[...types].join(' or ')}, and only JSON is read`);
}
