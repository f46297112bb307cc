import type { ToolContext } from '../services/hosted/toolkit.ts';
import type { Labels } from './arguments.ts';

// What keeps a result short and honest, in every system.

export type Redact = ToolContext['redact'];

/** The characters that a result's lists may take. With its frame, it then stays under 4,000. */
export const ROOM = 3300;

/** When to stop paging, so that what was read can still be told. Of 14 seconds, that is after nine. */
export function pagingEnd({ deadline }: ToolContext): number {
  return deadline - (deadline - Date.now()) * 0.35;
}

/** In UTC, to the second. */
export function isoTime(time: number | string = Date.now()): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}

/** As in "1 pod" and "3 pods". */
export function howMany(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export const jsonLength = (value: unknown): number => JSON.stringify(value).length + 1;

/** The first of `items`, as many as fit in `room` once they are `shown`, and never none. */
export function fitting<Item, Shown = Item>(
  items: readonly Item[],
  room: number,
  shown = (item: Item) => item as unknown as Shown,
): Shown[] {
  const kept: Shown[] = [];
  let used = 0;
  for (const item of items) {
    const next = shown(item);
    used += jsonLength(next);
    if (used > room && kept.length > 0) break;
    kept.push(next);
  }
  return kept;
}

/** Some names on one line, and how many more there are. */
export function listed(names: readonly string[], most = 15): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

export function groupedBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, [Item, ...Item[]]> {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The labels that all of `sets` share, and a function that takes them out of one. */
export function sharedLabels(sets: readonly Labels[]): [shared: Labels, rest: (labels: Labels) => Labels] {
  const same = Object.entries(sets[0] ?? {}).filter(([name, value]) => sets.every((set) => set[name] === value));
  const shared = Object.fromEntries(same);
  return [shared, (set) => Object.fromEntries(Object.entries(set).filter(([name]) => !Object.hasOwn(shared, name)))];
}

/** A sentence with the `names` that share most pairs of letters with `wanted`, or nothing if none is near. */
export function nearestNames(wanted: string, names: readonly string[]): string {
  const pairsIn = (text: string) =>
    new Set([...` ${text.toLowerCase()} `.matchAll(/(?=(..))/g)].map(([, pair]) => pair));
  const own = pairsIn(wanted);
  const scored = [...new Set(names)].map((name) => {
    const pairs = [...pairsIn(name)];
    return { name, score: (2 * pairs.filter((pair) => own.has(pair)).length) / (own.size + pairs.length) };
  });
  const near = scored.filter(({ score }) => score >= 0.4).sort((a, b) => b.score - a.score);
  return near.length > 0
    ? `The nearest: ${near
        .slice(0, 5)
        .map(({ name }) => name)
        .join(', ')}.`
    : '';
}

/** How many items to ask for next, so that a page stays at half of what a reply may be. */
export function nextPageSize(replyLength: number, items: number): number {
  return Math.max(10, Math.min(1000, Math.floor((1_800_000 * items) / replyLength)));
}
