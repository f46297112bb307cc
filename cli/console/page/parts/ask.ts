import type { Line, ReadProgress } from '../../progress.ts';

export type Query = Record<string, string | number | undefined>;

/** Leaves out the fields that are empty. */
export function withValues(fields: Iterable<[string, string]>): Record<string, string> {
  return Object.fromEntries([...fields].map(([name, value]) => [name, value.trim()]).filter(([, value]) => value));
}

export function readQuery(): Record<string, string> {
  return withValues(new URLSearchParams(location.search));
}

export function linkTo(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

function stopped(): never {
  throw new Error('the console does not answer. Run "notes-mcp console" again, and open its new link.');
}

async function* readLines({ body }: Response): AsyncGenerator<string> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader() ?? stopped();
  let rest = '';
  for (;;) {
    const { done, value } = await reader.read().catch(stopped);
    if (done) break;
    const lines = (rest + value).split('\n');
    rest = lines.pop() ?? '';
    yield* lines;
  }
  if (rest) yield rest;
}

/** Asks the console's API. What it throws has a message that is fit to show. */
export async function askServer<Value>(
  path: string,
  init: RequestInit,
  onProgress?: (at: ReadProgress) => void,
): Promise<Value> {
  for await (const text of readLines(await fetch(`api/${path}`, init).catch(stopped))) {
    const line: Line<Value> = JSON.parse(text);
    if ('value' in line) return line.value;
    if ('error' in line) throw new Error(line.error);
    onProgress?.(line.progress);
  }
  return stopped();
}
