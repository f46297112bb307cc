/** The beginning of a `[redacted: KIND]` at the end of a text, cut at one of its spaces. */
const OPEN_MARKER = /\[redacted: [^\]\n]{0,40}$/;
const MIN_LENGTH = 100;

/** Where to end a stretch of `text` that begins at `start` and is at most `length` long: at a line if it can, else a word. */
export function cutPoint(text: string, start: number, length: number): number {
  if (start + length >= text.length) return text.length;
  const half = start + Math.ceil(length / 2);
  const tail = text.slice(half, start + length);
  const gap = ['\n', ' '].map((mark) => tail.lastIndexOf(mark)).find((index) => index >= 0);
  if (gap === undefined) return start + length - (/[\uD800-\uDBFF]$/.test(tail) ? 1 : 0);
  // The gateway redacts each page again, and would take half a marker for a password.
  const kept = text.slice(start, half + gap + 1);
  return start + (OPEN_MARKER.exec(kept)?.index || kept.length);
}

/** The same, for a stretch that takes at most `room` as JSON, whose escapes lengthen some text sixfold. */
export function cutToFit(text: string, start: number, room: number, length = room): number {
  const end = cutPoint(text, start, Math.max(length, MIN_LENGTH));
  const size = JSON.stringify(text.slice(start, end)).length;
  if (size <= room || length <= MIN_LENGTH) return end;
  return cutToFit(text, start, room, Math.floor(((end - start) * room) / size) - 1);
}
