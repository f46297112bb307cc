import * as z from 'zod';
import { type Api, type HostedTool, Refusal, tool } from '../../services/hosted/toolkit.ts';
import { fitting, groupedBy, howMany, isoTime, jsonLength, pagingEnd, ROOM } from '../answer.ts';
import { type Labels, labelsArgument, periodOf, type TimeSpan, timeArgument } from '../arguments.ts';
import { patternOf, SOUNDS_BAD } from './patterns.ts';

const FIELD_NAME = /^[@a-zA-Z][\w@./-]*$/;
const MAX_WORDS = 12;
const NEWEST = 5;
const NEWEST_ROOM = 1400;
const LINE_LENGTH = 350;

export interface LogSearch extends TimeSpan {
  /** When to stop waiting and paging. */
  stopAt: number;
  words: string[];
  labels: Labels;
}

export interface LogLine {
  time: number;
  text: string;
  /** Where it came from, under names that `labels` takes. */
  labels: Labels;
}

export interface LogLines {
  /** How many lines match. */
  total: number;
  /** The newest of them, and the newest first. */
  newest: LogLine[];
  /** A random sample of the others, if the store can give one. */
  sample?: LogLine[] | undefined;
  /** Why none match, or why some may be missing. */
  hint?: string | undefined;
}

export type LogStore = (search: LogSearch, api: Api) => Promise<LogLines>;

function patternsIn({ total, newest, sample = [] }: LogLines) {
  const weight = (total - newest.length) / sample.length;
  const weighed = [...newest.map((line) => ({ line, weight: 1 })), ...sample.map((line) => ({ line, weight }))];
  weighed.sort((a, b) => b.line.time - a.line.time);
  const patterns = [...groupedBy(weighed, ({ line }) => patternOf(line.text)).values()].map((group) => ({
    count: Math.round(group.reduce((sum, one) => sum + one.weight, 0)),
    first: group.at(-1)?.line.time,
    line: group[0].line,
    isBad: SOUNDS_BAD.test(group[0].line.text.slice(0, LINE_LENGTH)),
  }));
  return patterns.sort((a, b) => Number(b.isBad) - Number(a.isBad) || b.count - a.count);
}

function howCounted({ total, newest, sample = [] }: LogLines): string | undefined {
  if (newest.length >= total) return undefined;
  const some = `The patterns are from the newest ${newest.length} lines, back to ${isoTime(newest.at(-1)?.time)}`;
  const rest =
    sample.length > 0 ? `, and ${sample.length} earlier ones at random, so counts and first times are estimates` : '';
  return `${some}${rest}. To find a rare or earlier line, send words or until.`;
}

/** The one tool of a store of logs. `labels` tells the model what it may filter by. */
export function searchTool(store: LogStore, labels: string): HostedTool {
  return tool({
    name: 'search',
    description:
      'Search the logs. Gives each pattern of line with its count, first and last time, and then the newest lines.',
    // Both stores take a search by POST.
    writes: false,
    input: z.object({
      words: z.string().max(500).describe('Plain words, which must all be in a line. No operators.').optional(),
      labels: labelsArgument(FIELD_NAME, labels).optional(),
      since: timeArgument('By default, one hour before until.'),
      until: timeArgument('By default, now.'),
    }),
    async run({ words: text = '', labels = {}, ...times }, context) {
      const { api, redact } = context;
      const period = periodOf(times, '1h');
      const words = text
        .toWellFormed()
        .split(/\s+/)
        .map((word) => word.replace(/^["']|["']$/g, ''))
        .filter(Boolean);
      if (words.length > MAX_WORDS)
        throw new Refusal(`words may hold at most ${MAX_WORDS} words`, 'Send the rarest few.');
      const found = await store({ ...period, words, labels, stopAt: pagingEnd(context) }, api);

      const brief = (line: LogLine) => redact(line.text.trimEnd(), LINE_LENGTH);
      const newest = fitting(
        found.newest.slice(0, NEWEST),
        NEWEST_ROOM,
        (line) => `${isoTime(line.time)} ${brief(line)}`,
      );
      const all = patternsIn(found);
      const patterns = fitting(all, ROOM - 200 - jsonLength(newest), ({ count, first, line }) => ({
        count,
        first: isoTime(first),
        last: isoTime(line.time),
        line: brief(line),
        labels: Object.keys(line.labels).length > 0 ? line.labels : undefined,
      }));
      const rest = all.slice(patterns.length).reduce((sum, { count }) => sum + count, 0);
      return {
        now: isoTime(),
        found: `${howMany(found.total, 'line')} from ${isoTime(period.from)} to ${isoTime(period.to)}`,
        checked: howCounted(found),
        patterns,
        leftOut:
          rest > 0
            ? `${howMany(all.length - patterns.length, 'more pattern')}, of ${howMany(rest, 'line')}`
            : undefined,
        newest: newest.reverse(),
        hint: found.hint,
      };
    },
  });
}
