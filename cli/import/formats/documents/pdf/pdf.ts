import { getDocumentProxy } from 'unpdf';
import { Failure } from '../../../../../lib/core/failure.ts';
import type { Page } from '../../page.ts';
import { layOut } from './layout.ts';
import { joinLines, type Line, type Part, type Piece } from './lines.ts';
import { withStrikes } from './strikes.ts';
import { findTables } from './tables.ts';
import { type StructureNode, taggedParts } from './tags.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
export type PdfPage = Awaited<ReturnType<Pdf['getPage']>>;
type Bookmark = { title: string; items: Bookmark[] };

interface Sheet {
  pieces: Piece[];
  structure: StructureNode;
  width: number;
  height: number;
}

const PAGES_NAMED = 10;
/** The share of a page's height, at each end, that may hold a header or a footer. */
const EDGE = 0.09;
const PAGE_NUMBER = /(?:^|\bpage | (?=\d+\/))(\d+)(?: ?(?:of|\/) ?\d+)?$/i;

export async function readPdf(bytes: Buffer): Promise<Page> {
  // No picture is decoded.
  const options = { isEvalSupported: false, verbosity: 0, maxImageSize: 0 };
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch((error: Error) => {
    if (error.name !== 'PasswordException') throw error;
    throw new Failure('invalid_input', 'it has a password', { hint: 'Save a copy that has none.' });
  });
  try {
    const sheets: Sheet[] = [];
    for (let number = 1; number <= pdf.numPages; number++) sheets.push(await readSheet(await pdf.getPage(number)));
    const blank = sheets.flatMap(({ pieces }, index) => (pieces.length > 0 ? [] : [index + 1]));
    if (blank.length === sheets.length) {
      throw new Failure('invalid_input', 'it holds no text, and seems to be a scan', { hint: 'Run OCR on it first.' });
    }
    const named = `${blank.slice(0, PAGES_NAMED).join(', ')}${blank.length > PAGES_NAMED ? ', …' : ''}`;
    const remarks = blank.length > 0 ? [`these pages hold no text, and may be scans: ${named}`] : [];

    const running = runningPieces(sheets);
    const parts = sheets.flatMap(({ pieces, structure }, index): Part[] => {
      if (pieces.length === 0) return [{ mark: `(Page ${index + 1} of the PDF holds no text, and may be a scan.)` }];
      const own = pieces.filter((piece) => !running.has(piece));
      return taggedParts(structure, own) ?? findTables(own);
    });
    const widths = sheets.map(({ width }) => width);
    return { markdown: layOut(parts, widths, bookmarkLevels((await pdf.getOutline()) ?? [])), remarks };
  } finally {
    await pdf.destroy();
  }
}

async function readSheet(page: PdfPage): Promise<Sheet> {
  const { items, styles } = await page.getTextContent({ includeMarkedContent: true });
  const viewport = page.getViewport({ scale: 1 });
  const open: string[] = [];
  const pieces: Piece[] = [];
  for (const item of items) {
    if (!('str' in item)) {
      if (item.type === 'endMarkedContent') open.pop();
      else open.push(item.id);
    } else if (item.str.trim()) {
      const [, , slant, height, left, bottom] = item.transform;
      const [x, y] = viewport.convertToViewportPoint(left, bottom);
      const place = { page: page.pageNumber, x, y, width: item.width, size: Math.hypot(slant, height) };
      const isCode = styles[item.fontName]?.fontFamily === 'monospace';
      pieces.push({ text: item.str.replaceAll('\u2011', '-'), ...place, isCode, id: open.findLast(Boolean) });
    }
  }
  const structure = (await page.getStructTree()) ?? {};
  const sheet = { pieces: await withStrikes(pieces, page), structure, width: viewport.width, height: viewport.height };
  page.cleanup();
  return sheet;
}

/** Page numbers, and the repeats of a header or a footer, which would land in the middle of a command or a table. */
function runningPieces(sheets: readonly Sheet[]): Set<Piece> {
  const repeats = new Map<string, Line[]>();
  for (const { pieces, height } of sheets) {
    // TeX sets its page numbers further in.
    const lowest = pieces.reduce((most, { y }) => Math.max(most, y), (1 - 2 * EDGE) * height);
    const atEdge = pieces.filter(({ y }) => y < EDGE * height || y > (1 - EDGE) * height || y === lowest);
    for (const line of joinLines(atEdge).filter(({ isCode }) => !isCode)) {
      const text = line.text.replace(PAGE_NUMBER, (_, number) => `#${number - line.page}`);
      const key = `${Math.round(line.y)} ${text}`;
      repeats.get(key)?.push(line) ?? repeats.set(key, [line]);
    }
  }
  const running = [...repeats.values()].filter(({ length }) => length > Math.max(sheets.length / 2, 1));
  const dropped = running.flatMap((lines) => {
    if (lines.every(({ text }) => !text.replace(PAGE_NUMBER, ''))) return lines;
    // One stays, at the start or the end, since it may say "Draft" or head a table.
    return lines.every(({ y, page }) => y < (sheets[page - 1]?.height ?? 0) / 2) ? lines.slice(1) : lines.slice(0, -1);
  });
  return new Set(dropped.flatMap(({ pieces }) => pieces));
}

function bookmarkLevels(bookmarks: Bookmark[], level = 1): [string, number][] {
  return bookmarks.flatMap(({ title, items }) => [[title, level], ...bookmarkLevels(items, level + 1)]);
}
