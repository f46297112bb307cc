import { clip } from '../core/clip.ts';
import { Failure } from '../core/failure.ts';
import { isObject } from '../core/json.ts';

export const MAX_RESULT_LENGTH = 16_000;
/** Of the limit, this much is kept for saying what was cut. */
const NOTICE_LENGTH = 800;
const CUTS_NAMED = 5;

/** A copy with lists of at most `size` items, and texts and objects in proportion. Each cut is named in `cuts`. */
function shrink(value: unknown, size: number, cuts: string[], path = ''): unknown {
  function keep(most: number, all: number, unit: string): number {
    if (all > most) cuts.push(`${clip(path, 80) || 'the result'} shows ${most} of ${all} ${unit}`);
    return most;
  }
  if (typeof value === 'string') return clip(value, keep(size * 100, value.length, 'characters'));
  if (Array.isArray(value)) {
    const items = value.slice(0, keep(size, value.length, 'items'));
    return items.map((item, at) => shrink(item, size, cuts, `${path}[${at}]`));
  }
  if (!isObject(value)) return value;
  const fields = Object.entries(value);
  const kept = fields.slice(0, keep(size + 100, fields.length, 'fields'));
  return Object.fromEntries(
    kept.map(([key, child]) => [key, shrink(child, size, cuts, path ? `${path}.${key}` : key)]),
  );
}

export function tooLarge(): Failure {
  return new Failure('bad_upstream', 'the result is too large to show', { hint: 'Ask for less.' });
}

/** What is shown of a value, if anything, and a sentence on what is missing. */
export interface Cut {
  shown?: unknown;
  notice?: string | undefined;
}

export const LEFT_OUT: Cut = { notice: 'Cut to fit: a part is left out. Ask for less to see it.' };

/** The most of `value` that fits, found by bisection. */
export function cutToFit(value: unknown, room = MAX_RESULT_LENGTH): Cut {
  if (JSON.stringify(value).length <= room) return { shown: value };
  const fits = (size: number): boolean => JSON.stringify(shrink(value, size, [])).length <= room - NOTICE_LENGTH;
  if (!fits(1)) return LEFT_OUT;
  let [low, high] = [1, MAX_RESULT_LENGTH];
  while (high - low > 1) {
    const middle = Math.min(low * 2, (low + high) >> 1);
    if (fits(middle)) low = middle;
    else high = middle;
  }
  const cuts: string[] = [];
  const shown = shrink(value, low, cuts);
  const more = cuts.length > CUTS_NAMED ? `; and ${cuts.length - CUTS_NAMED} more cuts` : '';
  return { shown, notice: `Cut to fit: ${cuts.slice(0, CUTS_NAMED).join('; ')}${more}. Ask for less to see the rest.` };
}
