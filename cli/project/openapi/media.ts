import type { JsonObject } from '../../../lib/core/json.ts';
import { FORM } from '../../../lib/services/openapi/compiled.ts';
import { BrokenRef, listIn, objectIn } from '../../../lib/services/portable/keywords.ts';
import { Unusable } from './mistake.ts';
import type { Operation } from './operations.ts';

// What an operation takes and returns. Swagger 2 and OpenAPI 3 say it differently, and both are read as the latter.

const JSON_TYPE = 'application/json';
const JSON_PATCH_TYPE = 'application/json-patch+json';
/** Kubernetes' strategic patch comes first: a plain merge would replace every container in order to change one. */
const OBJECT_TYPES = [JSON_TYPE, 'application/strategic-merge-patch+json', 'application/merge-patch+json'];
const TEXT_TYPE =
  /^text\/(?!event-stream)|^application\/(?:[\w.-]+[-+.])?(?:yaml|xml|toml|ndjson|jsonl|diff|patch|text)\b/i;

/** RFC 6902. Documents often describe it as an object, or not at all. */
export const JSON_PATCH = {
  type: 'array',
  items: {
    properties: {
      op: { enum: ['add', 'remove', 'replace', 'move', 'copy', 'test'] },
      path: { type: 'string' },
      from: { type: 'string' },
      value: {},
    },
    required: ['op', 'path'],
  },
};

export interface Media {
  type: string;
  schema?: unknown;
  /** For each field of a form, its `style` and `explode`. */
  encoding?: unknown;
}

export interface RequestBody extends Media {
  /** Many documents leave it out of a body that is needed, so only `false` is taken to mean no. */
  required: unknown;
  /** JSON Patch, if it is offered beside a type for objects. */
  listType?: string | undefined;
}

/** The same media under each of a Swagger 2 list of types. */
function swaggerContent(types: unknown, media: JsonObject, otherwise: string): JsonObject {
  return Object.fromEntries((listIn(types).length > 0 ? listIn(types) : [otherwise]).map((type) => [type, media]));
}

function jsonIn(content: JsonObject): Media | undefined {
  const types = Object.keys(content);
  const isJson = (type: string): boolean =>
    /^(?:[\w.+-]+\/(?:[\w.*-]+\+)?json|(?:\*|application)\/\*)(?:;[ -~]*)?$/i.test(type);
  const type =
    OBJECT_TYPES.flatMap((wanted) => types.filter((one) => one.split(';')[0] === wanted))[0] ?? types.find(isJson);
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
  const listType = method === 'PATCH' ? types.find((type) => type.startsWith(JSON_PATCH_TYPE)) : undefined;
  if (!listType || media.type === FORM) return { ...media, required };
  // Where the document itself describes a list, that is all that the operation takes.
  if (objectIn(media.schema).items)
    return { ...media, type: media.type === JSON_TYPE ? JSON_TYPE : listType, required };
  return media.type === listType ? { type: listType, schema: JSON_PATCH, required } : { ...media, listType, required };
}

/** The JSON or text that a success gives. Its schema is unknown if the document says nothing of it. */
export function successMedia({ declared }: Operation): Media & { isText?: boolean } {
  const responses = Object.entries(objectIn(declared.responses));
  const withStatus = (pattern: RegExp) => responses.filter(([status]) => pattern.test(status));
  const successes = [withStatus(/^2/), withStatus(/^default$/)].find(({ length }) => length > 0) ?? [];
  if (successes.length === 0 && withStatus(/^30[1278]/).length > 0) {
    throw new Unusable('it answers with a redirect, which is never followed');
  }
  const contents = successes.map(([status, response]) => {
    const { content, schema } = objectIn(response);
    const hasText = listIn(declared.produces).some((type) => TEXT_TYPE.test(String(type)));
    if (objectIn(schema).type === 'file' && !hasText) throw new Unusable('it returns a file');
    const isSwagger = schema !== undefined || (declared.produces !== undefined && status === '200');
    return isSwagger ? swaggerContent(declared.produces, { schema }, JSON_TYPE) : objectIn(content);
  });
  const json = contents.map(jsonIn).find(Boolean);
  const types = new Set(contents.flatMap(Object.keys));
  const text = [...types]
    .filter((type) => TEXT_TYPE.test(type))
    .sort((a, b) => Number(/html/.test(a)) - Number(/html/.test(b)))[0];
  // Kubernetes offers a log as JSON too, and answers 406 to `text/plain` alone.
  const isText = text && (!json || /^(?:string|file)$/.test(String(objectIn(json.schema).type)));
  if (isText) return { type: `${text}, */*;q=0.1`, schema: { type: 'string' }, isText: true };
  if (json || types.size === 0) return json ?? { type: JSON_TYPE };
  throw new Unusable(`it returns ${[...types].join(' or ')}, and only JSON and text are read`);
}
