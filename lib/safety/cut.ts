import { Failure } from '../core/failure.ts';
import { isObject } from '../core/json.ts';
import { cutMark, MARK } from './marks.ts';

// A log ends in its panic, and a series in its newest point. So every cut keeps both ends, and marks the gap.

export const MAX_RESULT_LENGTH = 16_000;
export const CUT_NOTICE = 'Cut to fit: each gap is marked where it is. Ask for less to see the rest.';
/** Room for a mark, and for the notice. */
const MARK_LENGTH = 48;
const NOTICE_LENGTH = 200;
/** How far a cut moves to fall between two lines, or else two words. */
const REACH = { '\n': 400, ' ': 40 };

/** Where to cut near `at`, moving only in `direction`. It is never inside a mark or a character. */
function seam(text: string, at: number, direction: 1 | -1, most: number): number {
  const from = Math.max(0, at - 600);
  const near = text.slice(from, at + 600);
  const marks = [...near.matchAll(MARK)].map(({ 0: mark, index }) => [from + index, from + index + mark.length]);
  const markAround = (place: number) => marks.find(([start = 0, end = 0]) => start < place && place < end);
  for (const [gap, reach] of Object.entries(REACH)) {
    for (let step = 0; step <= Math.min(reach, most); step++) {
      const place = at + step * direction;
      if (text[place - 1] === gap && !markAround(place)) return place;
    }
  }
  return markAround(at)?.[direction < 0 ? 0 : 1] ?? (/[\uDC00-\uDFFF]/.test(text.charAt(at)) ? at + direction : at);
}

/** The two ends of a text, in at most `length` characters. */
export function cutText(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.max(0, (length - MARK_LENGTH) >> 1);
  const [end, start] = [seam(text, half, -1, half / 2), seam(text, text.length - half, 1, half / 2)];
  const lineBreak = text[end - 1] === '\n' ? '\n' : '';
  return text.slice(0, end) + cutMark(start - end, text.length, 'characters') + lineBreak + text.slice(start);
}

/** The first and last of `all`, `size` in all, with `gap` between. The mark must be worth its own length. */
function ends<Item>(all: Item[], size: number, gap: (missing: number) => Item): Item[] {
  const missing = all.length - size;
  if (missing <= 0) return all;
  const [head, tail] = [size >> 1, (size >> 1) + missing];
  const isSlight = (item: unknown) => typeof item !== 'object' && String(item).length * missing < MARK_LENGTH;
  if (missing < MARK_LENGTH && all.slice(head, tail).every(isSlight)) return all;
  return [...all.slice(0, head), gap(missing), ...all.slice(tail)];
}

/** Cuts a value to lists of at most `size` items, and texts and objects in proportion. */
function shrinker(): (value: unknown, size: number) => unknown {
  // The bisection comes back to each object many times.
  const entries = new Map<object, [string, unknown][]>();
  return function shrink(value, size): unknown {
    if (typeof value === 'string') return cutText(value, 100 + size * 100);
    if (Array.isArray(value)) {
      return ends(value, size, (missing) => cutMark(missing, value.length, 'items')).map((item) => shrink(item, size));
    }
    if (!isObject(value)) return value;
    const fields = entries.get(value) ?? Object.entries(value);
    entries.set(value, fields);
    const kept = ends(fields, size + 100, (missing): [string, unknown] => [
      cutMark(missing, fields.length, 'fields'),
      null,
    ]);
    return Object.fromEntries(kept.map(([key, child]) => [key, shrink(child, size)]));
  };
}

export function tooLarge(): Failure {
  return new Failure('bad_upstream', 'the result is too large to show', { hint: 'Ask for less.' });
}

/** `value` itself if its JSON fits in `room`, else the most of it that does, or `undefined` if nothing does. */
export function cutToFit(value: unknown, room = MAX_RESULT_LENGTH): unknown {
  if (JSON.stringify(value).length <= room) return value;
  const shrink = shrinker();
  const fits = (size: number): boolean => JSON.stringify(shrink(value, size)).length <= room - NOTICE_LENGTH;
  if (!fits(1)) return undefined;
  let [low, high] = [1, MAX_RESULT_LENGTH];
  while (high - low > 1) {
    const middle = Math.min(low * 2, (low + high) >> 1);
    if (fits(middle)) low = middle;
    else high = middle;
  }
  return shrink(value, low);
}
