import { readFile, stat } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { $RefParser, type FileInfo, ResolverError } from '@apidevtools/json-schema-ref-parser';
import { parse } from 'yaml';
import { Failure } from '../../../lib/core/failure.ts';
import { isObject, type JsonObject } from '../../../lib/core/json.ts';
import { listIn, objectIn } from '../../../lib/services/portable/keywords.ts';
import { savedText } from '../files.ts';

/**
 * A schema with a `discriminator` stands for any schema that extends it by `allOf`, though it need not name one. This
 * gives it an `anyOf` of them, in place. They then extend a copy without it, so that none gains another's fields.
 */
export function listKinds(root: JsonObject): void {
  const named = Object.values(objectIn(objectIn(root.components).schemas ?? root.definitions)).map(objectIn);
  const heirs = new Map<unknown, JsonObject[]>();
  for (const heir of named) {
    for (const base of listIn(heir.allOf)) heirs.set(base, [...(heirs.get(base) ?? []), heir]);
  }
  const bases = new Set(named.filter(({ discriminator, oneOf, anyOf }) => discriminator && !oneOf && !anyOf));
  // A set's loop also visits what is added during it, so the heirs of heirs are reached.
  for (const base of bases) {
    const kinds = heirs.get(base) ?? [];
    if (kinds.length === 0) continue;
    const { discriminator: _, ...plain } = base;
    for (const kind of kinds) {
      kind.allOf = listIn(kind.allOf).map((part) => (part === base ? plain : part));
      if (!kind.oneOf && !kind.anyOf) bases.add(kind);
    }
    base.anyOf = [plain, ...kinds];
  }
}

const MAX_MEGABYTES = 64;

/**
 * A document with each `$ref` replaced by what it names, so it may have cycles. One that leads nowhere, or to the
 * network, becomes `null` and is named in `brokenRefs`: it stops only the operations that need it.
 */
export interface Document {
  root: JsonObject;
  brokenRefs: string[];
}

const firstLine = ({ message }: Error): string => message.split('\n')[0] ?? '';

/** The parser's own YAML is quicker, but takes the merge key `<<` for a name, and so loses what it stands for. */
const withMergeKeys = {
  order: 150,
  canParse: ({ data }: FileInfo): boolean => /[\s{]<<:\s/.test(String(data)),
  parse: ({ data }: FileInfo): unknown =>
    parse(String(data), { merge: true, maxAliasCount: 100_000, logLevel: 'error' }),
};

/** A document is someone else's, so it may name only files in `folders`. */
async function readPart(path: string, folders: string[]): Promise<string> {
  const isIn = (folder: string): boolean =>
    !isAbsolute(relative(folder, path)) && !/^\.\.[\\/]/.test(relative(folder, path));
  if (!folders.some(isIn)) throw new Error(`${path} is outside the project`);
  const found = await stat(path);
  if (!found.isFile() || found.size > MAX_MEGABYTES * 2 ** 20) {
    throw new Error(`${path} is not a file of at most ${MAX_MEGABYTES} MB`);
  }
  return savedText(await readFile(path), path);
}

/** Reads a Swagger 2 or OpenAPI 3 document, with the files that it names in its own folder or the project's. */
export async function readOpenApi(spec: string, projectRoot: string): Promise<Document> {
  if (/^https?:/i.test(spec)) {
    throw new Failure('invalid_input', `${spec} is never fetched`, { hint: 'Save the document, and name the file.' });
  }
  const main = resolve(projectRoot, spec);
  const faults: string[] = [];
  const read = ({ url }: FileInfo): Promise<string> =>
    readPart(fileURLToPath(new URL(url, 'file:///')), [dirname(main), projectRoot]).catch((error: Error) => {
      // The parser's own error would not say why.
      faults.push(error.message);
      throw error;
    });

  const parser = new $RefParser();
  await parser
    .dereference(main, { resolve: { http: false, file: { read } }, parse: { withMergeKeys }, continueOnError: true })
    .catch((error: Error & { errors?: Error[] }) => {
      for (const one of error.errors ?? [error])
        if (!(one instanceof ResolverError) || faults.length === 0) faults.push(firstLine(one));
    });
  const root: unknown = parser.schema;
  if (!root && faults.length > 0) throw new Failure('invalid_input', `cannot read ${spec}: ${faults[0]}`);
  if (!isObject(root) || !/^(?:2(?:\.0)?|3(?:\.\d.*)?)$/.test(String(root.openapi ?? root.swagger))) {
    throw new Failure('invalid_input', `${spec} is not a Swagger 2 or OpenAPI 3 document`);
  }
  listKinds(root);
  return { root, brokenRefs: [...new Set(faults)] };
}
