/** Puts `text` in the place of the characters from `start` up to `end`. A list of edits is in order. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export function applyEdits(source: string, edits: Edit[]): string {
  if (edits.length === 0) return source;
  const pieces = edits.map(({ start, text }, index) => source.slice(edits[index - 1]?.end, start) + text);
  return pieces.join('') + source.slice(edits.at(-1)?.end);
}

/** The edits that turn `source` into `redacted`, which is `source` with markers put in and characters taken out. */
export function editsBetween(source: string, redacted: string): Edit[] {
  const edits: Edit[] = [];
  if (source === redacted) return edits;
  const pieces = redacted.split(/(\[redacted: [a-z-]+\])/);
  let at = 0;
  let pending = '';
  let whole = true;
  const resumeAt = (start: number, length: number) => {
    if (pending || start > at) edits.push({ start: at, end: start, text: pending });
    pending = '';
    at = start + length;
  };
  for (const [index, piece] of pieces.entries()) {
    if (index % 2) {
      pending += piece;
      continue;
    }
    const isEnd = index === pieces.length - 1 && source.endsWith(piece) && source.length - piece.length >= at;
    const start: number = isEnd ? source.length - piece.length : whole ? source.indexOf(piece, at) : -1;
    // A piece that lost a hidden character is not found whole. To fail that search only once keeps the time linear.
    whole = start >= 0;
    if (whole) resumeAt(start, piece.length);
    for (let place = 0; !whole && place < piece.length; place++) {
      const next = source.indexOf(piece.charAt(place), at);
      if (next < 0) return [{ start: 0, end: source.length, text: redacted }];
      resumeAt(next, 1);
    }
  }
  resumeAt(source.length, 0);
  return edits;
}
