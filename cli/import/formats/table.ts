import { Failure } from '../../../lib/core/failure.ts';

export interface Cell {
  /** In Markdown. */
  text: string;
  isHeading?: boolean;
  rowSpan?: number;
  columnSpan?: number;
}

/** A merged cell is repeated, so a small table can make a huge one. */
const MAX_LENGTH = 2 * 1024 * 1024;
const CELL_MARKS = ' | '.length;
const MAX_LABEL_LENGTH = 80;
/** What one line of a Markdown table cannot hold: a code block, a heading or another table. */
const BLOCK = /^[ \t]*(?:```|#{1,6} |\| --- \|)/m;

/** A table in Markdown, with every value under its own heading. */
export function layOutTable(rows: readonly (readonly Cell[])[]): string {
  const grid = fillGrid(rows).filter((row) => row.length > 0);
  if (rows.some((row) => row.some(({ text }) => BLOCK.test(text)))) return asRecords(grid);

  const width = grid.reduce((most, row) => Math.max(most, row.length), 0);
  checkLength(width * grid.length * CELL_MARKS);
  const [head, ...body] = grid.map((row) => {
    // A cell across the whole table is a caption, which belongs to no one column.
    const cells = row.length === width && new Set(row).size === 1 ? row.slice(0, 1) : row;
    return `| ${Array.from({ length: width }, (_, column) => inOneLine(cells[column]?.text ?? '')).join(' | ')} |`;
  });
  return head ? [head, `|${' --- |'.repeat(width)}`, ...body].join('\n') : '';
}

/** Puts a merged cell in every place that it covers, as HTML's table model does. */
function fillGrid(rows: readonly (readonly Cell[])[]): (Cell | undefined)[][] {
  const grid = rows.map((): (Cell | undefined)[] => []);
  let length = 0;
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const cell of row) {
      while (grid[top]?.[left]) left++;
      const { rowSpan = 1, columnSpan = 1 } = cell;
      for (const covered of grid.slice(top, top + rowSpan)) {
        length += (cell.text.length + CELL_MARKS) * Math.max(columnSpan, left + columnSpan - covered.length);
        checkLength(length);
        for (let column = left; column < left + columnSpan; column++) covered[column] ??= cell;
      }
      left += columnSpan;
    }
  }
  return grid;
}

/** Each row as paragraphs, and each value after its heading. A command then stays exactly as it was typed. */
function asRecords(grid: readonly (Cell | undefined)[][]): string {
  const [first = [], ...others] = grid;
  const isLabel = (cell?: Cell) => !cell || (cell.text.length <= MAX_LABEL_LENGTH && !BLOCK.test(cell.text));
  // Word marks no cell as a heading. A row with both kinds has its heading at the side.
  const kinds = new Set(first.filter((cell) => cell?.text).map((cell) => cell?.isHeading));
  const hasLabels = others.length > 0 && kinds.size === 1 && first.every(isLabel);

  function field(cell: Cell | undefined, column: number, row: readonly (Cell | undefined)[]): string[] {
    if (!cell?.text || cell === row[column - 1]) return [];
    const above = hasLabels ? new Set(first.slice(column, column + (cell.columnSpan ?? 1))) : [];
    const label = [...above].map((heading) => heading?.text.replace(/\*\*|:$/g, '').replace(/\s+/g, ' ')).join(', ');
    return [label ? `**${label}:**${cell.text.includes('\n') ? '\n\n' : ' '}${cell.text}` : cell.text];
  }
  return (hasLabels ? others : grid).map((row) => row.flatMap(field).join('\n\n')).join('\n\n---\n\n');
}

function inOneLine(text: string): string {
  return text.replaceAll('|', '\\|').replace(/\n+/g, '<br>');
}

function checkLength(length: number): void {
  if (length > MAX_LENGTH) throw new Failure('too_large', 'it has a table of over 2 MB, with merged cells repeated.');
}
