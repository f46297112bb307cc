import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileTool } from '../../cli/project/openapi/compile-service.ts';
import { listOperations } from '../../cli/project/openapi/operations.ts';

export const STRING = { type: 'string' };
export const INTEGER = { type: 'integer' };
export const listOf = (items) => ({ type: 'array', items });
export const objectOf = (properties, required = []) => ({ type: 'object', properties, required });
export const json = (schema) => ({ content: { 'application/json': { schema } } });
export const inQuery = (name, schema = STRING, more = {}) => ({ name, in: 'query', schema, ...more });
export const inPath = (name, schema = STRING) => ({ name, in: 'path', required: true, schema });

/** Compiles one operation, given as a route and what a document without references says of it. */
export function compiled(route, declared, options = {}) {
  const [method, path] = route.split(' ');
  const operations = listOperations({ root: { paths: { [path]: { [method.toLowerCase()]: declared } } } });
  const tool = { operation: route, writes: method !== 'GET', ...options };
  return JSON.parse(JSON.stringify(compileTool('tool', tool, operations[0], { operations, maxDescription: 280 })));
}

/** Writes an OpenAPI document, and gives its path. */
export function writeSpec(folder, paths, more = {}) {
  const path = join(folder, 'api.json');
  writeFileSync(path, JSON.stringify({ openapi: '3.0.3', paths, ...more }));
  return path;
}
