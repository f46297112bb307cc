import { readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';

/** A stack trace in which each place in `script` is given by its source file, line and column instead. */
export function inSourceLines(stack: string, script: string, mapText: string): string {
  const map = new SourceMap(JSON.parse(mapText));
  const [start, ...places] = stack.split(`${script}:`);
  const mapped = places.map((place) =>
    place.replace(/^(?:(\d+):(\d+))?/, (numbers, line, column) => {
      const entry = map.findEntry(Number(line) - 1, Number(column) - 1);
      if (!numbers || !('originalSource' in entry)) return `${script}:${numbers}`;
      return `${entry.originalSource}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
    }),
  );
  return start + mapped.join('');
}

/**
 * An error's stack trace, by the source map beside this bundle, if it has one. The map is read only now, since Node's
 * own support would read it at every cold start.
 */
export function sourceStack({ stack }: Error): string | undefined {
  try {
    return stack && inSourceLines(stack, import.meta.url, readFileSync(new URL(`${import.meta.url}.map`), 'utf8'));
  } catch {
    return stack;
  }
}
