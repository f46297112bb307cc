import { isLongInteger, isObject, type JsonObject } from '../../core/json.ts';
import type { Argument, CompiledTool, PagingRole } from './compiled.ts';
import type { PageSigns } from './page-signs.ts';

const MAX_TOKEN_LENGTH = 2000;
export const NO_WAY_ON = 'There is more, but this tool cannot ask for the next page: narrow the call.';

/** The arguments to change for the next page. With none, there is a next page that the tool cannot ask for. */
type Changes = [Argument | undefined, unknown][];

const parseQuery = (url: string): URLSearchParams => new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);

/** A link is never followed or shown. Only what it says of the model's own arguments is passed on. */
function changesInLink(tool: CompiledTool, target: string, link: string): Changes {
  const [now, then] = [parseQuery(target), parseQuery(link)];
  const moves = ({ in: where, keys: [key = ''], paging }: Argument): boolean =>
    where === 'query' && paging?.role !== 'size' && Boolean(then.get(key)) && then.get(key) !== now.get(key);
  const moved = tool.arguments.filter(moves);
  const ofPaging = moved.filter(({ paging }) => paging);
  // A parameter of another name, such as `since`, counts where the operation has no other way to page.
  const chosen = ofPaging.length > 0 || tool.isPaged ? ofPaging : moved;
  return chosen.map((argument) => [argument, then.get(String(argument.keys[0]))]);
}

function changesInReply(tool: CompiledTool, args: JsonObject, signs: PageSigns): Changes | undefined {
  const { records = [], next, hasMore, total, pages } = signs;
  const argumentFor = (role: PagingRole) => tool.arguments.find(({ paging }) => paging?.role === role);
  const [token, after, page, offset, size] = (['token', 'after', 'page', 'offset', 'size'] as const).map(argumentFor);
  const numberIn = (argument?: Argument) => argument && (args[argument.name] ?? argument.paging?.usual);
  if (next) {
    const argument = typeof next === 'number' ? (page ?? offset ?? token ?? after) : (token ?? after ?? page ?? offset);
    return argument && args[argument.name] === next ? undefined : [[argument, next]];
  }

  const pageSize = Number(tool.fixed.find(({ paging }) => paging?.role === 'size')?.value ?? numberIn(size));
  // Asked for no page, an API gives its first, and may say which that is.
  const first = page?.paging?.usual ?? (page && args[page.name] === undefined && signs.page === 0 ? 0 : 1);
  const pageNumber = Number(numberIn(page) ?? first);
  const pagesBefore = Math.max(0, pageNumber - first);
  const skipped = Number(numberIn(offset) || pagesBefore * (pageSize || records.length));
  const seemsMore = total === undefined || after ? records.length === pageSize : skipped + records.length < total;
  const isMore = hasMore ?? (page && pages !== undefined ? pagesBefore + 1 < pages : seemsMore);
  if (records.length === 0 || !isMore) return undefined;
  if (page) return [[page, pageNumber + 1]];
  if (offset) return [[offset, skipped + records.length]];
  const last = records.at(-1);
  return [[after, isObject(last) ? last.id : undefined]];
}

/** A sentence that says how to get the next page, if there is one. `target` is the path and query that `args` made. */
export function nextPage(tool: CompiledTool, args: JsonObject, target: string, signs: PageSigns): string | undefined {
  if (signs.hasMore === false || !signs.records || !(signs.link || tool.isPaged)) return undefined;
  const changes = signs.link ? changesInLink(tool, target, signs.link) : changesInReply(tool, args, signs);
  if (!changes) return undefined;
  const schemas = tool.definition.inputSchema.properties as Record<string, JsonObject>;
  const usable = changes.flatMap(([argument, value]) => {
    if (!argument || value === undefined || String(value).length > MAX_TOKEN_LENGTH) return [];
    const takesNumber = ['integer', 'number'].includes(String(schemas[argument.name]?.type));
    const isNumber = takesNumber && !isLongInteger(String(value));
    return isNumber && Number.isNaN(Number(value)) ? [] : [[argument.name, isNumber ? Number(value) : String(value)]];
  });
  return usable.length > 0
    ? `For the next page, repeat the call with ${JSON.stringify(Object.fromEntries(usable))}.`
    : NO_WAY_ON;
}
