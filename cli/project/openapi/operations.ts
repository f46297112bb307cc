import { isObject, type JsonObject } from '../../../lib/core/json.ts';
import { METHODS, type Method } from '../../../lib/services/api-request.ts';
import { listIn, objectIn } from '../../../lib/services/portable/keywords.ts';
import type { Document } from './document.ts';

export interface Operation {
  /** What a config calls it: its `operationId` if no other has the same, and else its `route`. */
  id: string;
  /** Such as `GET /pets/{id}`. */
  route: string;
  method: Method;
  path: string;
  /** One line. It may be empty. */
  summary: string;
  /** As the document has it, with the parameters of its path and, in Swagger 2, the document's media types. */
  declared: JsonObject;
}

/** The first paragraph of a description, on one line, without Markdown's links. */
export function firstParagraph(text: unknown): string {
  const [paragraph = ''] =
    typeof text === 'string'
      ? text
          .trim()
          .slice(0, 2000)
          .split(/(?<!:)\r?\n\s*\n/)
      : [];
  return paragraph.replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1').replace(/\s+/g, ' ');
}

export function listOperations({ root }: Document): Operation[] {
  const { consumes, produces } = root;
  const paths = Object.entries(objectIn(root.paths)).filter(([path]) => !path.startsWith('x-'));
  const all = paths.flatMap(([path, item]) =>
    METHODS.flatMap((method) => {
      const own = objectIn(item)[method.toLowerCase()];
      if (!isObject(own)) return [];
      const parameters = [...listIn(objectIn(item).parameters), ...listIn(own.parameters)];
      const route = `${method} ${path}`;
      const id = typeof own.operationId === 'string' && own.operationId.trim() ? own.operationId : route;
      const summary = firstParagraph(own.summary) || firstParagraph(own.description);
      return { id, route, method, path, summary, declared: { consumes, produces, ...own, parameters } };
    }),
  );
  const uses = new Map<string, number>();
  for (const { id } of all) uses.set(id, (uses.get(id) ?? 0) + 1);
  return all.map((operation) => (uses.get(operation.id) === 1 ? operation : { ...operation, id: operation.route }));
}
