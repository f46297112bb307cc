import { isObject, type JsonObject } from '../../../lib/core/json.ts';
import { type Encoding, PATH_PARAMETER, type PagingRole, type Place } from '../../../lib/services/openapi/compiled.ts';
import { bare } from '../../../lib/services/openapi/page-signs.ts';
import { BrokenRef, listIn, objectIn, writableFields } from '../../../lib/services/portable/keywords.ts';
import { acceptedName, freeName } from '../../../lib/services/portable/names.ts';
import { JSON_PATCH, type RequestBody } from './media.ts';
import { Unusable } from './mistake.ts';
import type { Operation } from './operations.ts';

const NAMES: [PagingRole, RegExp][] = [
  [
    'token',
    /cursor$|^(?:(?:next)?page|next|continuation|paging|pagination|skip|start)token$|^(?:next|nextpage|marker|continue|continuation)$/,
  ],
  ['after', /^(?:page|starting)?after$/],
  ['before', /^(?:page|ending)?before$/],
  ['page', /^page(?:number|num|no|index)?$/],
  ['offset', /^(?:page)?offset$/],
  ['size', /^(?:limit|perpage|pagesize|pagelimit|maxresults|size|count|top)$/],
];
const ALSO_OFFSETS = /^(?:skip|start|startat|startindex)$/;
const DESCRIBES_TOKEN = /^[^.]{0,40}\b(?:cursor|(?:page|paging|pagination|continuation) token|next page)\b/i;
const FROM_ZERO =
  /\b(?:(?:zero|0)[- ](?:based|indexed)|(?:(?:start|begin|count|number|index)\w* (?:at|from|with)|base|first page is|defaults? (?:to|is)) \W?(?:zero|0)\b|(?:zero|0)\W? (?:is|being) the first)/i;
/** Slack's document lists the credential as a parameter of every operation. */
const DESCRIBES_CREDENTIAL = /^(?:auth(?:entication|orization)?|access|bearer|api) (?:token|key)\b/i;

/** What an input does for paging, by its name or else by the first words of its description. */
function guessPaging(name: string, schema: unknown, description?: unknown): Place['paging'] {
  const { type, format, default: usual, minimum, example, description: own } = objectIn(schema);
  if (String(format).startsWith('date')) return undefined;
  const byName = NAMES.find(([, pattern]) => pattern.test(bare(name)))?.[0];
  const isOffset = ['integer', 'number'].includes(String(type)) && ALSO_OFFSETS.test(bare(name));
  const isToken = type === 'string' && (bare(name) === 'startat' || DESCRIBES_TOKEN.test(String(description)));
  const role = byName ?? (isOffset ? 'offset' : isToken ? 'token' : undefined);
  // To take page 1 for page 0 costs a repeated page. The other mistake would skip one.
  const isFromZero = role === 'page' && (minimum === 0 || example === 0 || FROM_ZERO.test(`${description} ${own}`));
  return role && { role, usual: /^\d+$/.test(String(usual)) ? Number(usual) : isFromZero ? 0 : undefined };
}

/** A parameter or a field of the body: something that a config may fix, or leave to the model. */
export interface Input {
  /** No other input has it, and every client accepts it. */
  name: string;
  place: Place;
  schema: unknown;
  required: boolean;
  /** A config may name it, but has no need to: the credential, or a whole body beside its fields. */
  isSpare?: boolean;
}

const STYLES: Record<string, Encoding['style'][]> = {
  path: ['simple'],
  header: ['simple'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'deepObject'],
};
const COLLECTION_FORMATS: Record<string, Encoding['style']> = {
  ssv: 'spaceDelimited',
  tsv: 'tabDelimited',
  pipes: 'pipeDelimited',
};
/** We write these ourselves, or they would change where and how the request goes. */
const OWN_HEADER =
  /^(?:authorization|content-(?:type|length)|accept-encoding|host|cookie|connection|transfer-encoding|traceparent|x-notes-.*)$/i;

function readEncoding(declared: JsonObject, styles: Encoding['style'][] = []): Encoding {
  const [usual = 'form'] = styles;
  const { collectionFormat, type, style = usual, explode = style === 'form' } = declared;
  if (declared.content) return { style: 'json', explode: false };
  // Only in Swagger 2 has a parameter a type of its own.
  if (type && !declared.schema)
    return { style: COLLECTION_FORMATS[String(collectionFormat)] ?? usual, explode: collectionFormat === 'multi' };
  const known = styles.find((one) => one === style);
  if (known) return { style: known, explode: explode === true };
  throw new Unusable(`its parameter ${declared.name} has the style ${style}, which is not supported`);
}

function readParameters({ path, declared }: Operation, setHeaders: string[]): Input[] {
  const isFreeHeader = (name: string): boolean =>
    /^[\w.-]+$/.test(name) && !OWN_HEADER.test(name) && !setHeaders.includes(name);
  const inPath = [...path.matchAll(PATH_PARAMETER)].map(([, name]) => name);
  // A later one takes the place of an earlier: an operation's own of its path's, and either of our guess.
  const all = [...inPath.map((name) => ({ name, in: 'path', type: 'string' })), ...listIn(declared.parameters)];
  const distinct = new Map(all.map((one) => [`${objectIn(one).in} ${objectIn(one).name}`, one]));
  return [...distinct.values()].flatMap((parameter) => {
    if (!isObject(parameter) || parameter.$ref) throw new BrokenRef();
    const { description, content } = parameter;
    const [name, where] = [String(parameter.name), parameter.in];
    if (where === 'cookie' && parameter.required) throw new Unusable(`it needs the cookie ${name}`);
    if (where !== 'path' && where !== 'query' && where !== 'header') return [];
    const header = where === 'header' ? name.toLowerCase() : undefined;
    if (header && !isFreeHeader(header)) return [];
    if (where === 'path' && !inPath.includes(name)) return [];
    const holder = content ? objectIn(Object.values(content)[0]) : parameter;
    const schema = 'schema' in holder ? holder.schema : parameter;
    const paging = where === 'path' ? undefined : guessPaging(name, schema, description);
    return {
      name,
      place: { in: where, keys: [name], paging, ...readEncoding(parameter, STYLES[where]) },
      schema: { allOf: [schema], ...(description ? { description } : {}) },
      required: where === 'path' || (parameter.required === true && header !== 'accept'),
    };
  });
}

/** The fields of an input of the body, each named as in `incident.title`. */
export function fieldsBelow({ name, place, schema }: Input): Input[] {
  const fields = place.in === 'body' ? writableFields(schema) : undefined;
  return Object.entries(fields?.properties ?? {}).map(([key, field]) => ({
    name: place.keys.length > 0 ? `${name}.${acceptedName(key)}` : key,
    place: { ...place, keys: [...place.keys, key], paging: guessPaging(key, field) },
    schema: field,
    required: fields?.required.includes(key) ?? false,
  }));
}

function bodyInputs(body: RequestBody | undefined): Input[] {
  if (!body) return [];
  const place: Place = { in: 'body', keys: [], style: 'form', explode: true };
  const whole = { name: 'body', place, schema: body.schema, required: body.required === true };
  const fields = fieldsBelow(whole).map((field) => {
    const encoding = readEncoding(objectIn(objectIn(body.encoding)[field.name]), STYLES.query);
    return { ...field, place: { ...field.place, ...encoding } };
  });
  if (body.listType) {
    const either = { ...whole, schema: { anyOf: [body.schema, JSON_PATCH] } };
    return fields.length > 0 ? [...fields, { ...either, required: false, isSpare: true }] : [either];
  }
  if (fields.length > 0) return fields;
  const { type, properties, additionalProperties } = objectIn(body.schema);
  const isEmpty =
    (type ?? 'object') === 'object' && (properties || additionalProperties === false) && !additionalProperties;
  return isEmpty ? [] : [whole];
}

/** The service's `credential` says who calls, and a model must never be asked for one. */
function spareIfCredential(input: Input): Input {
  const isNamed = input.place.in !== 'path' && /^(?:access|api|auth)?(?:token|key)$/.test(bare(input.name));
  const isCredential = isNamed && DESCRIBES_CREDENTIAL.test(String(objectIn(input.schema).description));
  return isCredential ? { ...input, required: false, isSpare: true } : input;
}

/** All that an operation takes. Of two inputs with one name, the later is called by its place too: `body.name`. */
export function operationInputs(
  operation: Operation,
  body: RequestBody | undefined,
  setHeaders: string[] = [],
): Input[] {
  const inputs = [...readParameters(operation, setHeaders), ...bodyInputs(body)];
  const taken = new Set<string>();
  return inputs.map(spareIfCredential).map((input) => {
    const plain = acceptedName(input.name);
    const isOthers = taken.has(plain) || (plain !== input.name && inputs.some(({ name }) => name === plain));
    const placed = isOthers ? `${input.place.in}.${plain.slice(0, 54)}` : plain;
    const name = taken.has(placed) ? freeName(plain, new Set([plain, ...taken])) : placed;
    taken.add(name);
    return { ...input, name };
  });
}

/** The input that a config means by `name`: ours for it, the document's, either after its place, or a nested field's. */
export function findInput(inputs: Input[], name: string): Input | undefined {
  const spelt = ({ place }: Input): string[] => [place.keys.join('.'), [place.in, ...place.keys].join('.')];
  const own = inputs.find((input) => input.name === name) ?? inputs.find((input) => spelt(input).includes(name));
  const parents = inputs.filter((input) => [input.name, ...spelt(input)].some((one) => name.startsWith(`${one}.`)));
  return own ?? parents.map((parent) => findInput(fieldsBelow(parent), name)).find(Boolean);
}
