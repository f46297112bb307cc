import { remembered } from '../../../lib/core/remember.ts';
import { PATH_PARAMETER } from '../../../lib/services/openapi/compiled.ts';
import { pathSegments } from '../../../lib/services/openapi/paths.ts';
import { listIn, objectIn } from '../../../lib/services/portable/keywords.ts';
import type { Operation } from './operations.ts';

const MAX_SPELLINGS = 50;

const isOpen = (segment = ''): boolean => segment.includes('{');
const ownText = (segment = ''): string => segment.replace(PATH_PARAMETER, '');
const lettersIn = (segment = ''): string => segment.replace(/[^a-z\d]/g, '');
const segments = remembered(({ path }: Operation) => pathSegments(path));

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
  const ours = segments(operation);
  function isMoreConcrete(segment: string, at: number): boolean {
    // GitHub's document spells one route twice, as `{basehead}` and as `{base}...{head}`.
    const isRespelt =
      isOpen(segment) && lettersIn(ownText(segment)) === '' && lettersIn(segment) === lettersIn(ours[at]);
    return isOpen(ours[at]) && ownText(segment).length > ownText(ours[at]).length && !isRespelt;
  }
  const overlaps = (theirs: string[]): boolean =>
    theirs.length === ours.length && theirs.every((segment, at) => segment === ours[at] || isOpen(ours[at]));
  function shadows(path: string, { method }: Operation): boolean {
    // A router may split off a suffix such as `:purge` before it looks at the method.
    const counts = (segment: string): boolean =>
      method === operation.method || (isOpen(segment) && !segment.endsWith('}'));
    return pathSegments(path).some((segment, at) => isMoreConcrete(segment, at) && counts(segment));
  }
  const near = operations.filter((other) => other.path !== operation.path && overlaps(segments(other)));
  return [...new Set(near.flatMap((other) => spellings(other).filter((path) => shadows(path, other))))];
}

/** The longer paths that begin as that of `operation` does, such as `/branches/{name}/protection` for `/branches/{name}`. */
export function pathsBelow(operation: Operation, operations: Operation[]): string[] {
  const ours = segments(operation);
  const start = ours.slice(0, ours.findIndex(isOpen));
  const isBelow = (theirs: string[]): boolean =>
    theirs.length > ours.length && start.every((segment, at) => segment === theirs[at] || isOpen(theirs[at]));
  return [...new Set(operations.filter((other) => isBelow(segments(other))).map(({ path }) => path))];
}
