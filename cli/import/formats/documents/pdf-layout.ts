import { fenced, indentHashes } from '../code.ts';

/** A run of text on a page. Lengths are in points, from the top left corner. */
export interface Piece {
  text: string;
  x: number;
  y: number;
  width: number;
  size: number;
  isCode: boolean;
  /** Of the heading that a tagged PDF says it is in. */
  level: number | undefined;
}

interface Line extends Piece {
  pieces: Piece[];
}

// These are in units of the font's size.
const WORD_GAP = 0.15;
const COLUMN_GAP = 1.5;
const PARAGRAPH_GAP = 1.7;
const HEADING_SIZE = 1.15;
/** Narrower than most type, so that the text of one column ends before the next begins. */
const LETTER_WIDTH = 0.4;

const MAX_HEADING_LENGTH = 120;
const MAX_COLUMN = 300;

/** A PDF has only letters at places. This finds its lines, paragraphs, headings, listings and columns. */
export function layOutPages(pages: readonly Piece[][], bookmarks: [title: string, level: number][]): string {
  const lines = pages.flatMap(joinLines);
  const findLevel = headingFinder(lines, bookmarks);
  const blocks: { level: number | undefined; isCode: boolean; lines: Line[] }[] = [];
  for (const line of lines) {
    const level = findLevel(line);
    const isCode = line.isCode && !level;
    const block = blocks.at(-1);
    const drop = line.y - (block?.lines.at(-1)?.y ?? 0);
    const isNear = isCode || (drop > 0 && drop < PARAGRAPH_GAP * line.size);
    if (block && block.level === level && block.isCode === isCode && isNear) block.lines.push(line);
    else blocks.push({ level, isCode, lines: [line] });
  }
  const margin = leftmost(lines);
  const written = blocks.map(({ level, isCode, lines }) => {
    if (level) return `${'#'.repeat(Math.min(level, 6))} ${lines.map(({ text }) => text).join(' ')}`;
    return isCode ? listing(lines) : indentHashes(lines.map((line) => inColumns(line, margin)).join('\n'));
  });
  return written.join('\n\n');
}

/** In the order in which the file gives them, which follows a page's columns where sorting by place would not. */
function joinLines(pieces: readonly Piece[]): Line[] {
  const rows: Piece[][] = [];
  for (const piece of pieces.filter(({ text }) => text.trim())) {
    const last = rows.at(-1)?.at(-1);
    const isBeside = last && piece.x >= last.x && Math.abs(piece.y - last.y) < Math.max(piece.size, last.size) / 2;
    if (isBeside) rows.at(-1)?.push(piece);
    else rows.push([piece]);
  }
  return rows.map((row) => {
    const longest = row.reduce((most, piece) => (piece.text.length > most.text.length ? piece : most));
    const text = row.map((piece, at) => (gapBefore(row, at) > WORD_GAP ? ' ' : '') + piece.text).join('');
    return { ...longest, x: leftmost(row), text: text.trim(), isCode: row.every(({ isCode }) => isCode), pieces: row };
  });
}

/** Goes by the file's tags, else by its bookmarks, else by type that is larger than most. */
function headingFinder(lines: Line[], bookmarks: [string, number][]): (line: Line) => number | undefined {
  if (lines.some(({ level }) => level)) return ({ level }) => level;

  const lengths = new Map<number, number>();
  const size = (line: Line) => Math.round(line.size * 2) / 2;
  for (const line of lines) lengths.set(size(line), (lengths.get(size(line)) ?? 0) + line.text.length);
  const [usual] = [...lengths].reduce((most, entry) => (entry[1] > most[1] ? entry : most));
  const larger = [...lengths.keys()].filter((other) => other >= usual * HEADING_SIZE).sort((a, b) => b - a);
  // A bookmark often lacks its heading's number.
  const key = (text: string) => text.toLowerCase().replace(/^[\d.\s]+|[^\p{L}\p{N}]/gu, '');
  const marked = new Map(bookmarks.map(([title, level]) => [key(title), level]));

  return (line) => {
    if (line.text.length > MAX_HEADING_LENGTH || !/\p{L}/u.test(line.text) || size(line) < usual) return undefined;
    return marked.get(key(line.text)) ?? (larger.indexOf(size(line)) + 1 || undefined);
  };
}

/** Keeps a line with wide gaps at its place on the page, so that a table's values stay under their headings. */
function inColumns({ text, pieces }: Line, margin: number): string {
  if (!pieces.some((_, at) => gapBefore(pieces, at) > COLUMN_GAP)) return text;
  return pieces.reduce((line, piece, at) => {
    const gap = gapBefore(pieces, at);
    const spaced = gap > WORD_GAP ? `${line} ` : line;
    const column = at === 0 || gap > COLUMN_GAP ? (piece.x - margin) / (LETTER_WIDTH * piece.size) : 0;
    return spaced.padEnd(Math.min(Math.round(column), MAX_COLUMN)) + piece.text;
  }, '');
}

/** Indents are part of the meaning of YAML or Python. */
function listing(lines: readonly Line[]): string {
  const margin = leftmost(lines);
  const column = ({ x, width, text }: Piece) => Math.min(Math.round(((x - margin) * text.length) / width), MAX_COLUMN);
  const typed = lines.map(({ pieces }) => pieces.reduce((line, piece) => line.padEnd(column(piece)) + piece.text, ''));
  return fenced(typed.join('\n'));
}

function gapBefore(pieces: readonly Piece[], at: number): number {
  const [before, piece] = [pieces[at - 1], pieces[at]];
  return before && piece ? (piece.x - before.x - before.width) / piece.size : 0;
}

function leftmost(pieces: readonly Piece[]): number {
  return pieces.reduce((least, { x }) => Math.min(least, x), Infinity);
}
