import * as z from 'zod';
import { type Api, type HostedService, Refusal } from '../../services/hosted/toolkit.ts';
import { howMany, isoTime, listed, nearestNames, nextPageSize } from '../answer.ts';
import { checkOptions, type SystemOptions, system } from '../system.ts';
import { type LogLine, type LogLines, type LogSearch, searchTool } from './search.ts';

const FIRST_PAGE = 50;
const MAX_NEWEST = 2000;

// What Fluent Bit, Logstash, Filebeat, Vector and OpenTelemetry call a line's parts.
const TIMES = ['@timestamp', 'timestamp', 'time'];
const LEVELS = ['level', 'log.level', 'severity', 'severityText'];
const MESSAGES = ['message', 'log', 'msg', 'body', 'error', 'error.message'];
const ORIGINS = [
  ...['service', 'service.name', 'serviceName', 'app', 'kubernetes.pod_name', 'kubernetes.pod.name', 'pod'],
  ...['host', 'host.name'],
];

export interface OpensearchLogsOptions extends SystemOptions {
  /** An index, an alias or a pattern such as `logs-*`. */
  index: string;
  /** The fields that hold a line's time and its text, if they have none of the usual names. */
  fields?: { time?: string; message?: string };
}

/** For each field, the types that it has in the indexes. */
type Types = Map<string, string[]>;

interface Layout {
  types: Types;
  time: string;
  /** In the order in which a line shows them. */
  texts: string[];
}

interface Hits {
  timed_out: boolean;
  _shards?: { failed: number };
  hits: { total?: { value: number }; hits: { _source?: object; fields?: Record<string, string[]> }[] };
}

async function layoutOf(api: Api, { index, fields = {} }: OpensearchLogsOptions, labels: string[]): Promise<Layout> {
  const [times, messages] = [fields.time ? [fields.time] : TIMES, fields.message ? [fields.message] : MESSAGES];
  const types = await typesOf(api, index, [
    ...times,
    ...LEVELS,
    ...messages,
    ...labels.flatMap((name) => [name, `${name}.keyword`]),
  ]);
  const has = (type: RegExp) => (name: string) => types.get(name)?.some((one) => type.test(one));
  const [time, isText] = [times.find(has(/^date/)), has(/text|keyword|wildcard/)];
  if (time && messages.some(isText)) return { types, time, texts: [...LEVELS, ...messages].filter(isText) };
  const [key, names] = time ? ['message', messages] : ['time', times];
  throw new Refusal(
    `no index ${index} has a ${key} in ${names.join(' or ')}`,
    `Tell the operator to check index, or to set fields.${key}.`,
  );
}

async function typesOf(api: Api, index: string, names: string[]): Promise<Types> {
  const { fields } = await api.get<{ fields: Record<string, object> }>({
    path: [index, '_field_caps'],
    query: { fields: names.join(), ignore_unavailable: true },
  });
  return new Map(Object.entries(fields).map(([name, types]) => [name, Object.keys(types)]));
}

/** The field in which a label's whole value stands. A field of type text holds only its words. */
function exactField(types: Types, name: string): string | undefined {
  return [name, `${name}.keyword`].find((field) =>
    types.get(field)?.every((type) => !/text|object|nested|^_/.test(type)),
  );
}

async function noSuchLabel(api: Api, index: string, name: string): Promise<never> {
  const types = await typesOf(api, index, ['*']);
  const names = [...types.keys()].filter((one) => !/^_|\.keyword$/.test(one) && exactField(types, one)).sort();
  const fault = types.has(name) ? `the field ${name} cannot be matched exactly` : `the logs have no field ${name}`;
  throw new Refusal(
    fault,
    (names.length > 30 && nearestNames(name, names)) || `These can be labels: ${listed(names, 30)}.`,
  );
}

/** A number or a short word is part of too much. */
const mayBePart = (word: string): boolean => /\p{L}{3}/u.test(word);

/** A word is looked up as OpenSearch splits it. With `inPart`, it may also be part of one, as in `java.io.IOException`. */
function holding(word: string, { types, texts }: Layout, inPart: boolean): object {
  const part = { value: `*${word.replace(/[\\*?]/g, '\\$&')}*`, case_insensitive: true };
  const should = texts.flatMap((field) => [
    { match_phrase: { [field]: word } },
    ...(inPart || types.get(field)?.some((type) => !type.includes('text')) ? [{ wildcard: { [field]: part } }] : []),
  ]);
  return { bool: { should, minimum_should_match: 1 } };
}

/** A dot in a field's name may be a step into an object, or part of a key. */
function valueAt(source: unknown, name: string): string | undefined {
  if (typeof source !== 'object' || source === null) return undefined;
  for (const [key, value] of Object.entries(source)) {
    if (key === name && (typeof value !== 'object' || Array.isArray(value))) return String(value);
    const within = name.startsWith(`${key}.`) ? valueAt(value, name.slice(key.length + 1)) : undefined;
    if (within !== undefined) return within;
  }
  return undefined;
}

function linesIn({ hits }: Hits, { time, texts }: Layout): LogLine[] {
  return hits.hits.map(({ _source, fields }) => ({
    time: Math.floor(Number(fields?.[time]?.[0])),
    text: [...new Set(texts.flatMap((field) => valueAt(_source, field) ?? []))].join(' '),
    labels: Object.fromEntries(
      ORIGINS.map((name) => [name, valueAt(_source, name)])
        .filter(([, value]) => value)
        .slice(0, 2),
    ),
  }));
}

async function searchIndex(
  options: OpensearchLogsOptions,
  { from, to, words, labels, stopAt }: LogSearch,
  api: Api,
): Promise<LogLines> {
  const layout = await layoutOf(api, options, Object.keys(labels));
  const { time, texts, types } = layout;
  const terms: object[] = [];
  for (const [name, value] of Object.entries(labels))
    terms.push({ term: { [exactField(types, name) ?? (await noSuchLabel(api, options.index, name))]: value } });

  let isPartial = false;
  async function ask(query: object, more: object): Promise<Hits> {
    const shown = { _source: [...texts, ...ORIGINS], docvalue_fields: [{ field: time, format: 'epoch_millis' }] };
    const reply = await api.post<Hits>({
      path: [options.index, '_search'],
      query: { ignore_unavailable: true },
      body: { query, ...shown, timeout: '4s', ...more },
    });
    isPartial ||= reply.timed_out || Boolean(reply._shards?.failed);
    return reply;
  }
  const between = (ends: object) => ({ range: { [time]: { ...ends, format: 'epoch_millis' } } });
  const inPeriod = between({ gte: from, lte: to });
  const all = (...filter: object[]) => ({ bool: { filter } });
  const matching = (inPart: boolean) =>
    all(inPeriod, ...terms, ...words.map((word) => holding(word, layout, inPart && mayBePart(word))));
  const sort = [{ [time]: { order: 'desc', unmapped_type: 'date' } }];
  const first = { sort, size: FIRST_PAGE, track_total_hits: true };
  const totalOf = ({ hits }: Hits) => hits.total?.value ?? 0;

  // Looking inside words reads every word of an index, so it is the second try, for when the first finds little.
  let query = matching(false);
  let page = await ask(query, first);
  const [hasParts, isPlenty] = [words.some(mayBePart), totalOf(page) >= FIRST_PAGE];
  if (hasParts && !isPlenty) {
    query = matching(true);
    page = await ask(query, first);
  }
  const [total, newest] = [totalOf(page), linesIn(page, layout)];
  const size = () => nextPageSize(JSON.stringify(page).length, page.hits.hits.length);
  while (newest.length < Math.min(total, MAX_NEWEST) && page.hits.hits.length > 0 && Date.now() < stopAt) {
    page = await ask(query, { sort, from: newest.length, size: Math.min(size(), MAX_NEWEST - newest.length) });
    newest.push(...linesIn(page, layout));
  }
  const earlier = {
    function_score: {
      query: all(query, between({ lt: newest.at(-1)?.time })),
      random_score: {},
      boost_mode: 'replace',
    },
  };
  const sample =
    total > newest.length && Date.now() < stopAt ? linesIn(await ask(earlier, { size: size() }), layout) : [];

  async function whyNone(): Promise<string> {
    const others = totalOf(await ask(inPeriod, { size: 0, track_total_hits: true }));
    const [last] = others === 0 ? linesIn(await ask({ exists: { field: time } }, { sort, size: 1 }), layout) : [];
    if (others === 0)
      return `Nothing at all was logged in this period.${last ? ` The last line is from ${isoTime(last.time)}.` : ''}`;
    const hasLabels = terms.length === 0 || totalOf(await ask(all(inPeriod, ...terms), { size: 0 })) > 0;
    return `The period has ${howMany(others, 'line')}, but none ${hasLabels ? 'holds all of those words' : 'has those labels'}.`;
  }
  const whole = hasParts && isPlenty ? 'Lines that hold a word only inside a longer one were left out.' : undefined;
  const why = total === 0 ? await whyNone() : whole;
  return {
    total,
    newest,
    sample,
    hint: isPartial ? 'Some shards failed or ran out of time, so lines may be missing.' : why,
  };
}

/**
 * Logs in OpenSearch. The model never writes a query.
 *
 * @example opensearchLogs({ allow: ['oncall'], api: { url, credential: { aws: 'es' } }, index: 'logs-*' })
 */
export function opensearchLogs(options: OpensearchLogsOptions): HostedService {
  const name = z.string('is required').regex(/^[^\s/\\%?#;]+$/, 'must be a name, with no space or slash');
  checkOptions(opensearchLogs, options, {
    index: name,
    fields: z.strictObject({ time: name, message: name }).partial().optional(),
  });
  const labels = 'Only lines whose fields have these exact values.';
  return system(options, [searchTool((search, api) => searchIndex(options, search, api), labels)]);
}
