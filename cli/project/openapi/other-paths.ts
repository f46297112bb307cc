import { PATH_PARAMETER } from '../../../lib/services/openapi/compiled.ts';
import { pathSegments } from '../../../lib/services/openapi/paths.ts';
import { listIn, objectIn } from '../../../lib/services/portable/keywords.ts';
import type { Operation } from './operations.ts';

const MAX_SPELLINGS = 50;

const isOpen = (segment = ''): boolean => segment.includes('{');
const ownText = (segment = ''): string => segment.replace(PATH_PARAMETER, '');

/** `/pulls/{id}.{format}` takes `/pulls/v1.2` only if `2` can be a format, so a parameter's choices are spelt out. */
function spellings({ path, declared }: Operation): string[] {
  return listIn(declared.parameters)
    .map(objectIn)
    .filter((parameter) => parameter.in === 'path' && !path.split('/').includes(`{${parameter.name}}`))
    .reduce(
      (paths, { name, schema, enum: own }) => {
        const choices = listIn(own ?? objectIn(schema).enum);
        if (choices.length === 0 || choices.length * paths.length > MAX_SPELLINGS) return paths;
        return paths.flatMap((one) => choices.map((choice) => one.replace(`{${name}}`, () => String(choice))));
      },
      [path],
    );
}

/**
 * The paths that would take a request of `operation` for some argument. OpenAPI matches the more concrete path first:
 * `/pets/mine` and `/pets/{id}.diff` both come before `/pets/{id}`.
 */
export function pathsThatShadow(operation: Operation, operations: Operation[]): string[] {
  const ours = pathSegments(operation.path);
  function shadows(path: string, isSameMethod: boolean): boolean {
    const theirs = pathSegments(path);
    // A router may split off a suffix such as `:purge` before it looks at the method.
    const counts = (segment: string): boolean => isSameMethod || (isOpen(segment) && !segment.endsWith('}'));
    const isMoreConcrete = (segment: string, at: number): boolean =>
      isOpen(ours[at]) && ownText(segment).length > ownText(ours[at]).length && counts(segment);
    return (
      theirs.length === ours.length &&
      theirs.every((segment, at) => segment === ours[at] || isOpen(ours[at])) &&
      theirs.some(isMoreConcrete)
    );
  }
  const near = operations.filter(({ path }) => path !== operation.path && shadows(path, true));
  return [
    ...new Set(
      near.flatMap((other) => spellings(other).filter((path) => shadows(path, other.method === operation.method))),
    ),
  ];
}
