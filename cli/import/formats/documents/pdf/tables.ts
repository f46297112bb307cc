import { type Cell, layOutTable } from '../../table.ts';
import {
  type Grid,
  gapBefore,
  ITEM_LABEL,
  joinLines,
  type Line,
  leftmost,
  lineOf,
  type Part,
  type Piece,
  rightmost,
} from './lines.ts';

/** Where a cell or a column begins and ends. */
interface Extent {
  left: number;
  right: number;
}

// These are in units of the font's size.
const COLUMN_GAP = 1.3;
const NARROW_GAP = 0.5;
const LINE_GAP = 1.45;
const ROW_GAP = 4;

const MAX_CELL_LINES = 15;
const GUESSED =
  '(The PDF does not mark out the cells of this table. They were told by their places, so a value may belong to a neighbouring row or column.)';
const MAY_BE_MERGED =
  '(The PDF does not say whether a blank cell of this table is empty, or is merged with a neighbour.)';

const extentOf = (pieces: readonly Piece[]): Extent => ({ left: leftmost(pieces), right: rightmost(pieces) });
const overlaps = (a: Extent, b: Extent) => a.left < b.right && b.left < a.right;

/** Splits untagged text at its tables: two rows or more, each with text side by side. */
export function findTables(pieces: readonly Piece[]): Part[] {
  const parts: Part[] = [];
  const rows = groupRows(fragments(joinLines(pieces)));
  const piecesIn = (cell: Line[]) => cell.flatMap((line) => line.pieces);
  for (let at = 0; at < rows.length; ) {
    const table = rows.slice(at, tableEnd(rows, at));
    if (table.filter((row) => row.length > 1).length > 1) {
      parts.push({ rows: table.map((row) => row.map(piecesIn)), isTagged: false });
      at += table.length;
      continue;
    }
    const [last, text] = [parts.at(-1), rows[at++]?.flatMap(piecesIn) ?? []];
    if (last && 'pieces' in last) for (const piece of text) last.pieces.push(piece);
    else parts.push({ pieces: text });
  }
  return parts;
}

/** Lines, cut at wide gaps, and at narrow ones where another line has a column begin. */
function fragments(lines: readonly Line[]): Line[] {
  const isCut = ({ pieces }: Line, at: number, gap: number) =>
    gapBefore(pieces, at) > gap && !(at === 1 && ITEM_LABEL.exec(pieces[0]?.text ?? '')?.[0] === pieces[0]?.text);
  const starts = new Set(
    lines.flatMap((line) => line.pieces.filter((_, at) => isCut(line, at, COLUMN_GAP)).map(({ x }) => Math.round(x))),
  );
  return lines.flatMap((line) => {
    const cut: Piece[][] = [];
    for (const [at, piece] of line.pieces.entries()) {
      const gap = starts.has(Math.round(piece.x)) && !line.isCode ? NARROW_GAP : COLUMN_GAP;
      if (at === 0 || isCut(line, at, gap)) cut.push([]);
      cut.at(-1)?.push(piece);
    }
    return cut.map(lineOf);
  });
}

/** Most programs draw a table cell by cell, so a cell goes on below, a row goes on to the right, or a row begins. */
function groupRows(lines: readonly Line[]): Line[][][] {
  const rows: Line[][][] = [];
  for (const line of lines) {
    const row = rows.at(-1) ?? [];
    const [cell = [], before = []] = [row.at(-1), row.at(-2)];
    const last = cell.at(-1);
    const drop = last ? (line.y - last.y) / line.size : Infinity;
    const isLevel = Math.abs(drop) < 0.3;
    if (last && line.x > last.right && isLevel && row.length === 1 && cell.length > 1) {
      // The lines above were a paragraph.
      rows.push([cell.splice(-1), [line]]);
    } else if (drop < MAX_CELL_LINES / 2 && drop > -MAX_CELL_LINES && cell.every(({ right }) => line.x > right)) {
      if (drop < LINE_GAP / 2 || (row.length > 1 && line.y <= bottomOf(row))) row.push([line]);
      else rows.push([[line]]);
    } else if (
      last &&
      drop > 0 &&
      drop < LINE_GAP &&
      line.right > last.x &&
      before.every(({ right }) => line.x > right)
    ) {
      cell.push(line);
    } else rows.push([[line]]);
  }
  return rows;
}

function bottomOf(row: readonly Line[][]): number {
  return row.reduce((most, cell) => Math.max(most, cell.at(-1)?.y ?? 0), 0);
}

/** The row after the table that begins at `start`. A listing's columns keep their places without one. */
function tableEnd(rows: readonly Line[][][], start: number): number {
  const head = rows[start] ?? [];
  const second = head[1]?.[0];
  if (!second || head.flat().every(({ isCode }) => isCode)) return start;
  let end = start + 1;
  for (let at = end; at < rows.length; at++) {
    const [row = [], above = []] = [rows[at], rows[at - 1]];
    const first = row[0]?.[0];
    const drop = first ? (first.y - bottomOf(above)) / first.size : 0;
    if (!first || drop < 0 || drop > ROW_GAP) break;
    const isIndented = head[0]?.every(({ right }) => first.x > right);
    // A lone cell at the left is the table's only if more rows follow.
    if (row.length > 1 || isIndented) end = at + 1;
    else if (at > end || row[0]?.some(({ right }) => right > second.x)) break;
  }
  return end;
}

/** @param write gives a cell's Markdown */
export function writeGrid({ rows, isTagged }: Grid, write: (pieces: Piece[]) => string): string {
  const filled = rows.filter((row) => row.some((cell) => cell.length > 0));
  // The tags that reach us say neither which cells are merged, nor where those with no content at all were.
  const isWhole = isTagged && new Set(filled.map(({ length }) => length)).size <= 1;
  if (isWhole) return layOutTable(filled.map((row) => row.map((cell) => ({ text: write(cell) }))));

  const cells = filled.map((row) => row.filter((cell) => cell.length > 0));
  const { columns, places } = findColumns(cells);
  const table = cells.map((row) => {
    const texts = columns.map((): Cell => ({ text: '' }));
    for (const cell of row) {
      const text = write(cell);
      for (const column of places.get(cell) ?? []) {
        const target = texts[columns.indexOf(column)] as Cell;
        target.text = `${target.text} ${text}`.trim();
      }
    }
    return texts;
  });
  const lacksHeading = table[0]?.slice(1).some(({ text }) => !text);
  const mayBeMerged = table.slice(1).some((row) => row.some(({ text }) => !text));
  const mark = !isTagged || lacksHeading ? GUESSED : mayBeMerged ? MAY_BE_MERGED : '';
  return `${mark}\n\n${layOutTable(table)}`.trim();
}

/** The fullest rows set the columns, and each other cell goes to those that it lies under. */
function findColumns(rows: readonly Piece[][][]): { columns: Extent[]; places: Map<Piece[], Extent[]> } {
  const columns: Extent[] = [];
  const places = new Map<Piece[], Extent[]>();
  for (const row of rows.toSorted((a, b) => b.length - a.length)) {
    const extents = row.map(extentOf);
    const isBetween = ({ left, right }: Extent, at: number) =>
      left > (columns[at - 1]?.right ?? -Infinity) && right < (columns[at + 1]?.left ?? Infinity);
    // A number at the right of its column need not lie under a heading at the left.
    const isFull = row.length === columns.length && extents.every(isBetween);
    for (const [at, extent] of extents.entries()) {
      const under = isFull ? columns.slice(at, at + 1) : columns.filter((column) => overlaps(column, extent));
      const [only] = under;
      if (!only) columns.push(extent);
      else if (under.length === 1) {
        Object.assign(only, { left: Math.min(only.left, extent.left), right: Math.max(only.right, extent.right) });
      }
      places.set(row[at] as Piece[], only ? under : [extent]);
    }
    columns.sort((a, b) => a.left - b.left);
  }
  return { columns, places };
}
