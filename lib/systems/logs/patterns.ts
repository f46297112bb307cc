export const SOUNDS_BAD = /error|exception|panic|fatal|fail|traceback|refused|denied|timed? ?out|killed/i;

const LENGTH_READ = 1000;
/** Of the masked text, whose length does not change with that of a number. */
const PATTERN_LENGTH = 300;
/** An HTTP status that means trouble is kept, so that a few 500s do not vanish among the 200s. */
const STATUS = /(?<=(?:status|code|HTTP\/[\d.]{1,3})\W{1,4}|\s\/\S{0,200}[ "]{1,4})[45]\d\d(?![\w.]| ?(?:ms|bytes))/gi;

/** What lines share that differ only in their numbers, times, ids and addresses. */
export function patternOf(line: string): string {
  const head = line.slice(0, LENGTH_READ);
  const statuses = /\W[45]\d\d/.test(head) ? (head.match(STATUS) ?? []) : [];
  const masked = head.replace(/[\w.@-]+/g, (word) => (/[\d@]/.test(word) && !/^[A-Z][a-z]/.test(word) ? '#' : word));
  return `${statuses} ${masked.replace(/#[#\s:,+/]*/g, '# ').slice(0, PATTERN_LENGTH)}`;
}
