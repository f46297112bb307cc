import { getDocumentProxy } from 'unpdf';
import { Failure } from '../../../../lib/core/failure.ts';
import type { Page } from '../page.ts';
import { layOutPages, type Piece } from './pdf-layout.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
/** A bookmark, or a node of a tagged PDF's structure. */
type Bookmark = { title: string; items: Bookmark[] };
type Tag = { role?: string; id?: string; children?: Tag[] };

const PAGES_NAMED = 10;

export async function readPdf(bytes: Buffer): Promise<Page> {
  const options = { isEvalSupported: false, verbosity: 0 };
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch((error: Error) => {
    if (error.name !== 'PasswordException') throw error;
    throw new Failure('invalid_input', 'it has a password', { hint: 'Save a copy that has none.' });
  });
  try {
    const pages: Piece[][] = [];
    for (let number = 1; number <= pdf.numPages; number++) pages.push(await piecesOn(pdf, number));
    const blank = pages.flatMap((pieces, index) => (pieces.some(({ text }) => text.trim()) ? [] : [index + 1]));
    if (blank.length === pages.length) {
      throw new Failure('invalid_input', 'it holds no text, and seems to be a scan', { hint: 'Run OCR on it first.' });
    }
    const named = `${blank.slice(0, PAGES_NAMED).join(', ')}${blank.length > PAGES_NAMED ? ', …' : ''}`;
    const remarks = blank.length > 0 ? [`these pages hold no text, and may be scans: ${named}`] : [];
    return { markdown: layOutPages(pages, bookmarkLevels((await pdf.getOutline()) ?? [])), remarks };
  } finally {
    await pdf.destroy();
  }
}

async function piecesOn(pdf: Pdf, number: number): Promise<Piece[]> {
  const page = await pdf.getPage(number);
  const { items, styles } = await page.getTextContent({ includeMarkedContent: true });
  const levels = new Map(taggedLevels((await page.getStructTree()) ?? {}));
  const viewport = page.getViewport({ scale: 1 });
  const open: string[] = [];
  const pieces: Piece[] = [];
  for (const item of items) {
    if (!('str' in item)) {
      if (item.type === 'endMarkedContent') open.pop();
      else open.push(item.id);
    } else if (item.str) {
      const [, , slant, height, left, bottom] = item.transform;
      const [x, y] = viewport.convertToViewportPoint(left, bottom);
      const isCode = styles[item.fontName]?.fontFamily === 'monospace';
      const level = levels.get(open.findLast(Boolean) ?? '');
      pieces.push({ text: item.str, x, y, width: item.width, size: Math.hypot(slant, height), isCode, level });
    }
  }
  page.cleanup();
  return pieces;
}

function taggedLevels({ role = '', id, children = [] }: Tag, inherited?: number): [string, number][] {
  const level = /^H[1-6]?$/.test(role) ? Number(role[1] ?? 1) : inherited;
  return id && level ? [[id, level]] : children.flatMap((child) => taggedLevels(child, level));
}

function bookmarkLevels(bookmarks: Bookmark[], level = 1): [string, number][] {
  return bookmarks.flatMap(({ title, items }) => [[title, level], ...bookmarkLevels(items, level + 1)]);
}
