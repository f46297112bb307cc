import { causeChain, Failure } from '../../lib/core/failure.ts';

/** Text that cannot steer a terminal or fake a line: control and invisible characters are shown as escapes. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}

/** One line of the result, on standard output. */
export function print(line = ''): void {
  process.stdout.write(`${printable(line)}\n`);
}

/** One line of progress, warning or error, on standard error. */
export function warn(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** One line of JSON. The escapes that `printable` adds are JSON's own, so the value is unchanged. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

export function printTable(heading: string[], rows: string[][]): void {
  const cells = [heading, ...rows].map((row) => row.map(printable));
  const widths = heading.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  for (const row of cells) {
    const padded = row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
    print(padded.join('  ').trimEnd());
  }
}

/** An error as an operator may see it: a foreseen one with its remedy, and any other with its causes. */
export function errorSentence(error: unknown): string {
  return error instanceof Failure ? error.sentence : (causeChain(error) ?? String(error)).replaceAll('\n', ' ');
}

/** Ends the command with its cause on one line. */
export function fail(error: unknown): never {
  warn(`notes-mcp: ${errorSentence(error)}`);
  process.exit(1);
}

/** `text` as one word of a POSIX shell command. */
export function shellWord(text: string): string {
  return /^[\w./:@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** `1 note`, `2 notes`. */
export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
