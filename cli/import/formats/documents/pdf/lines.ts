import { scripted } from '../../page.ts';

/** A run of text. Lengths are in points, from the top left corner of its page. */
export interface Piece {
  text: string;
  page: number;
  x: number;
  y: number;
  width: number;
  size: number;
  isCode: boolean;
  isStruck?: boolean;
  /** What the PDF's tags know it by. */
  id?: string | undefined;
}

/** Text that belongs together: a paragraph if tags say so, and else all that lies between a page's tables. */
export interface Prose {
  pieces: Piece[];
  tags?: { level: number | undefined; listDepth: number; opensItem: boolean };
}

/** Rows of cells. Unless they are tagged, they were told by their places. */
export interface Grid {
  rows: Piece[][][];
  isTagged: boolean;
}

export type Part = Prose | Grid | { mark: string };

export interface Line extends Piece {
  pieces: Piece[];
  right: number;
}

/** What begins a step or an item. The last range holds the bullets of Word's symbol fonts. */
export const ITEM_LABEL =
  /^(?:(\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]|[ivx]{2,6}|[IVX]{2,6})[.)])|[-–•◦▪■●○‣∗\uf000-\uf0ff])(?: |$)/;

// These are in units of the font's size.
const WORD_GAP = 0.15;
const RAISED = 0.2;
const LOWERED = 0.07;
const SCRIPT_SIZE = 0.9;

/** The dots that lead the eye to a page's number. */
const LEADER = /(?: ?\.){5,}/g;
const MAX_COLUMN = 300;

/** In the order in which the file gives them, which follows a page's columns where sorting by place would not. */
export function joinLines(pieces: readonly Piece[]): Line[] {
  const rows: Piece[][] = [];
  for (const piece of pieces) {
    const [row = [], last] = [rows.at(-1), rows.at(-1)?.at(-1)];
    const isLevel = (other: Piece) => Math.abs(piece.y - other.y) < Math.max(piece.size, other.size) * 0.55;
    if (last && piece.x >= last.x && row.slice(-2).some(isLevel)) row.push(piece);
    else rows.push([piece]);
  }
  return rows.map(lineOf);
}

export function lineOf(pieces: Piece[]): Line {
  const words = pieces.filter(({ text }) => /[\p{L}\p{N}]/u.test(text) && !/^\w{1,3}[.)]$/.test(text));
  // A line's main type is its largest, and of that its longest run.
  const weight = ({ size, text }: Piece) => Math.round(size) + text.length / (text.length + 1);
  const main = (words.length > 0 ? words : pieces).reduce((most, it) => (weight(it) > weight(most) ? it : most));
  const text = written(pieces, main, (_, at) => (gapBefore(pieces, at) > WORD_GAP ? ' ' : '')).replace(LEADER, ' …');
  const isCode = pieces.every((piece) => piece.isCode);
  return { ...main, x: leftmost(pieces), right: rightmost(pieces), text, isCode, pieces };
}

/** A line of code with each piece in its column, since indents are part of the meaning of YAML or Python. */
export function typed(line: Line, margin: number): string {
  let column = 0;
  return written(line.pieces, line, ({ x, width, text }, at) => {
    const wanted = Math.min(Math.round(((x - margin) * text.length) / width) || 0, MAX_COLUMN);
    const isTight = at > 0 && gapBefore(line.pieces, at) <= WORD_GAP;
    const spaces = isTight ? 0 : Math.max(wanted - column, Math.min(at, 1));
    column += spaces + text.length;
    return ' '.repeat(spaces);
  });
}

/** The pieces' text, with marks for what is raised, lowered or struck. */
function written(pieces: Piece[], main: Piece, spaceBefore: (piece: Piece, at: number) => string): string {
  const runs: { look: string; space: string; text: string }[] = [];
  for (const [at, piece] of pieces.entries()) {
    const rise = piece.size < SCRIPT_SIZE * main.size ? (main.y - piece.y) / main.size : 0;
    const isLabel = at === 0 && ITEM_LABEL.test(piece.text);
    const script = isLabel ? '' : rise > RAISED ? '^' : rise < -LOWERED && gapBefore(pieces, at) <= WORD_GAP ? '_' : '';
    const [look, space, last] = [script || (piece.isStruck ? '~~' : ''), spaceBefore(piece, at), runs.at(-1)];
    if (last?.look === look) last.text += space + piece.text;
    else runs.push({ look, space, text: piece.text });
  }
  const marked = runs.map(({ look, space, text }, at) => {
    const following = (runs[at + 1]?.space ?? '') + (runs[at + 1]?.text ?? '');
    return space + (look === '^' || look === '_' ? scripted(look, text, following) : look + text + look);
  });
  return marked.join('').trimEnd();
}

export function gapBefore(pieces: readonly Piece[], at: number): number {
  const [before, piece] = [pieces[at - 1], pieces[at]];
  return before && piece ? (piece.x - before.x - before.width) / piece.size : 0;
}

export function leftmost(pieces: readonly Piece[]): number {
  return pieces.reduce((least, { x }) => Math.min(least, x), Infinity);
}

export function rightmost(pieces: readonly Piece[]): number {
  return pieces.reduce((most, { x, width }) => Math.max(most, x + width), 0);
}
