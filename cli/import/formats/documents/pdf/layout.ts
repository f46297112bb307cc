import { asProse, fenced } from '../../code.ts';
import { pictureMark, prefixLines } from '../../page.ts';
import {
  type Grid,
  ITEM_LABEL,
  joinLines,
  type Line,
  leftmost,
  type Part,
  type Prose,
  rightmost,
  typed,
} from './lines.ts';
import { writeGrid } from './tables.ts';
import { joint, mayWrap, WRAP_MARK } from './wraps.ts';

/** A line as its author typed it, which may fill several on the page. */
interface TypedLine {
  text: string;
  first: Line;
  last: Line;
  isCode: boolean;
  /** Of a heading. */
  level: number | undefined;
  prose: Prose;
  opensItem: boolean;
}

interface Setting {
  /** Where the lines of a page end. */
  marginOn(page: number): number;
  levelOf(line: Line, prose: Prose): number | undefined;
}

// These are in units of the font's size.
const PARAGRAPH_GAP = 1.7;
const WIDEST_SPACING = 2.5;
const HEADING_SIZE = 1.15;
const SAME_INDENT = 1.1;

/** In units of a listing's line spacing. */
const BLANK_LINE = 1.6;
/** Lines end no further left than this share of a page's width. */
const LEAST_MARGIN = 0.75;
const MAX_HEADING_LENGTH = 120;
const MAX_LIST_DEPTH = 9;

/** A PDF has only letters at places, and perhaps tags. This writes its headings, paragraphs, lists, listings and tables. */
export function layOut(parts: readonly Part[], pageWidths: number[], bookmarks: [string, number][]): string {
  const lines = parts.flatMap((part) => ('pieces' in part ? joinLines(part.pieces) : []));
  const margins = pageWidths.map((width) => width * LEAST_MARGIN);
  for (const { page, right } of lines) margins[page - 1] = Math.max(margins[page - 1] ?? 0, right);
  const hasTaggedHeadings = parts.some((part) => 'pieces' in part && part.tags?.level);
  const levelOf: Setting['levelOf'] = hasTaggedHeadings
    ? (_, { tags }) => tags?.level
    : headingFinder(lines, bookmarks);
  const setting = { marginOn: (page: number) => margins[page - 1] ?? 0, levelOf };

  const runs: (Prose[] | Exclude<Part, Prose>)[] = [];
  for (const part of parts) {
    const last = runs.at(-1);
    if ('pieces' in part && Array.isArray(last)) last.push(part);
    else if ('rows' in part && last && 'rows' in last && goesOn(last, part)) append(last, part);
    else runs.push('pieces' in part ? [part] : part);
  }
  const written = runs.map((run) => {
    if (Array.isArray(run)) return writeProse(run, setting);
    return 'mark' in run ? run.mark : writeGrid(run, writeCell);
  });
  return written.filter((text, at) => text && !(text === written[at - 1] && text === pictureMark())).join('\n\n');
}

/** A table that a page's end cuts in two. */
function goesOn(above: Grid, below: Grid): boolean {
  const width = ({ rows }: Grid) => rows.reduce((most, row) => Math.max(most, row.length), 0);
  const [last, first] = [above.rows.at(-1)?.flat()[0], below.rows.flat(2)[0]];
  return last?.page !== first?.page && width(below) <= width(above);
}

function append(above: Grid, { rows }: Grid): void {
  const heading = ([row = []]: Grid['rows']) => row.flatMap((cell) => cell.map(({ text }) => text)).join();
  above.rows = above.rows.concat(rows.slice(heading(rows) === heading(above.rows) ? 1 : 0));
}

function writeCell(pieces: Prose['pieces']): string {
  const [only, ...others] = joinLines(pieces);
  if (others.length === 0) return only?.text ?? '';
  const margin = rightmost(pieces);
  return writeProse([{ pieces }], { marginOn: () => margin, levelOf: () => undefined });
}

/** Goes by the file's bookmarks, else by type that is larger than most. */
function headingFinder(lines: Line[], bookmarks: [string, number][]): (line: Line) => number | undefined {
  const lengths = new Map<number, number>();
  const size = (line: Line) => Math.round(line.size * 2) / 2;
  for (const line of lines) lengths.set(size(line), (lengths.get(size(line)) ?? 0) + line.text.length);
  // Code is often set smaller than prose, and may be the most of a page.
  const prose = new Set(lines.filter(({ isCode }) => !isCode).map(size));
  const [usual = 0] =
    [...lengths].filter(([it]) => prose.size === 0 || prose.has(it)).sort((a, b) => b[1] - a[1])[0] ?? [];
  const larger = [...lengths.keys()].filter((other) => other >= usual * HEADING_SIZE).sort((a, b) => b - a);
  // A bookmark often lacks its heading's number.
  const key = (text: string) => text.toLowerCase().replace(/^[\d.\s]+|[^\p{L}\p{N}]/gu, '');
  const titles = new Set(bookmarks.map(([title]) => title));
  const marked = new Map(bookmarks.map(([title, level]) => [key(title), level]));

  return (line) => {
    if (line.text.length > MAX_HEADING_LENGTH || !/\p{L}/u.test(line.text) || size(line) < usual) return undefined;
    // A step in a list may have a section's name.
    const isStep = size(line) === usual && /^\d+[.)] /.test(line.text) && !titles.has(line.text);
    return (isStep ? undefined : marked.get(key(line.text))) ?? (larger.indexOf(size(line)) + 1 || undefined);
  };
}

function isNear(above: Line, line: Line, gap = PARAGRAPH_GAP): boolean {
  return above.page === line.page && line.y > above.y && line.y - above.y < gap * Math.max(line.size, above.size);
}

/** Joins the lines that the page's width broke. Those of a listing stay apart. */
function unwrap(run: readonly Prose[], { marginOn, levelOf }: Setting): TypedLine[] {
  const lines: TypedLine[] = [];
  for (const prose of run) {
    for (const [at, line] of joinLines(prose.pieces).entries()) {
      const [above, level] = [lines.at(-1), levelOf(line, prose)];
      const opensItem = at === 0 && Boolean(prose.tags?.opensItem);
      let glue: string | undefined;
      if (above && above.level === level && !(above.isCode && line.isCode && !level)) {
        // A page may be double-spaced.
        const isNext =
          above.prose === prose &&
          isNear(
            above.last,
            line,
            !level && (prose.tags || /^[\p{Ll}-]/u.test(line.text)) ? WIDEST_SPACING : PARAGRAPH_GAP,
          );
        // Tags do not say that a paragraph goes on from the page before.
        const isOverleaf = above.last.page < line.page && !level && !/[.:!?]$/.test(above.text) && !opensItem;
        if (isNext && level) glue = ' ';
        else if (isNext || isOverleaf)
          glue = joint(above.last, line, marginOn(above.last.page), isNext && !!prose.tags);
      }
      if (above && glue !== undefined)
        Object.assign(above, { text: above.text + glue + line.text, last: line, isCode: false, prose });
      else
        lines.push({
          text: line.text,
          first: line,
          last: line,
          isCode: line.isCode && !level && !opensItem,
          level,
          prose,
          opensItem,
        });
    }
  }
  return lines;
}

function writeProse(run: readonly Prose[], setting: Setting): string {
  const lines = unwrap(run, setting);
  /** Where each open item of a list begins, from the outermost. */
  let indents: number[] = [];
  let markdown = '';
  for (let at = 0; at < lines.length; at++) {
    const [above, line] = [lines[at - 1], lines[at] as TypedLine];
    const { first, level, prose, opensItem } = line;
    const label = line.isCode ? null : ITEM_LABEL.exec(line.text);
    const isItem = !level && (opensItem || label !== null);
    // Tags may show a deeper list that its indent does not.
    const indent = first.x + (prose.tags?.listDepth ?? 0) * first.size;
    const slack = (isItem ? SAME_INDENT : SAME_INDENT / 2) * first.size;
    const wasInList = indents.length > 0;
    indents = level ? [] : indents.filter((other) => other < indent - slack).slice(0, MAX_LIST_DEPTH);
    const margin = '    '.repeat(indents.length);
    if (isItem) indents.push(indent);

    let text = asProse(margin + line.text).slice(margin.length);
    if (level) text = `${'#'.repeat(Math.min(level, 6))} ${line.text}`;
    else if (isItem && !label?.[1]) text = `- ${line.text.slice(label?.[0].length).replace(/^o /, '')}`;
    else if (line.isCode) {
      const start = at;
      while (lines[at + 1]?.isCode) at++;
      text = listing(lines.slice(start, at + 1), setting);
    }
    const isTight = above && !level && !above.level && !line.isCode && !above.isCode;
    const goesOn = isTight && ((isItem && wasInList) || (above.prose === prose && isNear(above.last, first)));
    markdown += (goesOn ? '\n' : '\n\n') + prefixLines(text, margin);
  }
  return markdown.slice(2);
}

function listing(code: readonly TypedLine[], { marginOn }: Setting): string {
  const lines = code.map(({ first }) => first);
  const left = leftmost(lines);
  const drops = lines.map((line, at) => (lines[at + 1]?.page === line.page ? (lines[at + 1]?.y ?? 0) - line.y : 0));
  const pitch = drops.reduce((least, drop) => (drop > 0 ? Math.min(least, drop) : least), Infinity);
  /** The runs of lines between blank ones, each of which may be set in a box of its own. */
  const stretches: TypedLine[][] = [[]];
  for (const [at, line] of code.entries()) {
    stretches.at(-1)?.push(line);
    if ((drops[at] ?? 0) > BLANK_LINE * pitch) stretches.push([]);
  }
  const written = stretches.map((stretch) => {
    const widest = rightmost(stretch.flatMap(({ first }) => first.pieces));
    return stretch.map(({ first: line, prose }, at) => {
      const next = stretch[at + 1];
      // Word and its like tag each line that was typed, but not across pages.
      const mayGoOn = next && (next.prose === prose || next.first.page > line.page);
      return typed(line, left) + (mayGoOn && mayWrap(line, next.first, marginOn(line.page), widest) ? WRAP_MARK : '');
    });
  });
  return fenced(written.map((stretch) => stretch.join('\n')).join('\n\n'));
}
