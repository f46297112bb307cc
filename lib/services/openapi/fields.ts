import { isObject, type JsonObject } from '../../core/json.ts';

/** What is kept of a reply. */
export interface Fields {
  paths: readonly string[];
  /** If the document does not describe the reply, where its records are is known only when it comes. */
  isReplyDescribed: boolean;
}

/** What is left of each of `paths` below `key`: of `user.login` below `user`, `login`. */
export function below(key: string, paths: readonly string[]): string[] {
  return paths.filter((path) => path.startsWith(`${key}.`)).map((path) => path.slice(key.length + 1));
}

function pick(value: unknown, paths: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => pick(item, paths)).filter((item) => item !== undefined);
  if (!isObject(value)) return value === null ? null : undefined;
  const kept = Object.entries(value).map(([key, child]) => {
    const deeper = below(key, paths);
    return [key, paths.includes(key) ? child : deeper.length > 0 ? pick(child, deeper) : undefined];
  });
  return Object.fromEntries(kept.filter(([, child]) => child !== undefined));
}

const isEmpty = (value: unknown): boolean => Object.keys(value ?? {}).length === 0;

/** The lists below `wrapper`, however deep, whose records have some of `paths`. */
function wrappedLists(wrapper: JsonObject, paths: readonly string[]): JsonObject {
  const found = Object.entries(wrapper).map(([key, child]) => {
    if (!Array.isArray(child)) return [key, isObject(child) ? wrappedLists(child, paths) : undefined] as const;
    const records = pick(child, paths) as unknown[];
    return [key, records.every(isEmpty) ? undefined : records] as const;
  });
  return Object.fromEntries(found.filter(([, child]) => !isEmpty(child)));
}

/** A reply with only the fields of each record. An object that has none of them is taken to wrap its records. */
function pickRecords(reply: unknown, { paths, isReplyDescribed }: Fields): unknown {
  const kept = pick(reply, paths);
  if (!isObject(reply) || !isObject(kept)) return kept;
  const lists = isReplyDescribed ? {} : wrappedLists(reply, paths);
  if (!isEmpty(kept)) return { ...lists, ...kept };
  const inner = Object.entries(reply).map(([key, child]) => {
    const own = pick(child, paths);
    return [key, isObject(own) ? { ...(lists[key] as JsonObject), ...own } : own] as const;
  });
  return Object.fromEntries(inner.filter(([, child]) => Array.isArray(child) || !isEmpty(child)));
}

/** What an API says beside its `data` of what that lacks, as GraphQL and Prometheus do. */
const CAVEATS = ['errors', 'warnings'];

/** What an API says in place of records, as in `{ "errcode": 40001, "errmsg": "invalid credential" }`. */
const VERDICT = /^(?:err(?:or)?|status|ret)?_?(?:code|message|msg|reason|detail)$|^(?:error|status|result)$/i;

/** What a tool's `fields` leave of a reply. They never hide that it is incomplete, or why it has none of them. */
export function keepFields(reply: unknown, fields: Fields): unknown {
  const kept = pickRecords(reply, fields);
  if (!isObject(reply) || !isObject(kept) || 'id' in reply) return kept;
  const isBlank = Object.values(kept).every((value) => typeof value === 'object' && isEmpty(value));
  const caveats = Object.keys(reply).filter((key) =>
    typeof reply[key] === 'object'
      ? 'data' in reply && CAVEATS.includes(key) && Array.isArray(reply[key]) && !isEmpty(reply[key])
      : isBlank && VERDICT.test(key),
  );
  return { ...kept, ...Object.fromEntries(caveats.map((key) => [key, reply[key]])) };
}
