import { getResolvedPDFJS } from 'unpdf';
import type { Piece } from './lines.ts';
import type { PdfPage } from './pdf.ts';

/** A thin level line, in a piece's units. */
interface Stroke {
  left: number;
  right: number;
  y: number;
}

const MAX_THICKNESS = 2;
/** How far above the baseline a strike lies, in units of the font's size. An underline lies below it. */
const HEIGHT = { least: 0.15, most: 0.5 };
const USUAL_GLYPH = 500;

// Node 20 lacks this, and pdf.js then ends a page's drawing at its first font. Only the converters' thread sees it.
(ArrayBuffer.prototype as { transferToFixedLength?: unknown }).transferToFixedLength ??= function (
  this: ArrayBuffer,
  length: number,
) {
  return this.slice(0, length);
};

/** A PDF strikes text by drawing a line over it. This splits the pieces where such a line begins and ends. */
export async function withStrikes(pieces: Piece[], page: PdfPage): Promise<Piece[]> {
  const { strokes, glyphs } = await readDrawing(page);
  const crossing = new Map<Piece, Stroke[]>();
  for (const stroke of strokes) {
    const level = pieces.filter(
      ({ y, size }) => y - stroke.y > HEIGHT.least * size && y - stroke.y < HEIGHT.most * size,
    );
    // A line that runs on past the text is a rule or a border.
    const endsInText = (end: number) => level.some(({ x, width, size }) => end > x - size && end < x + width + size);
    if (!endsInText(stroke.left) || !endsInText(stroke.right)) continue;
    for (const piece of level.filter(({ x, width }) => x < stroke.right && x + width > stroke.left)) {
      crossing.set(piece, [...(crossing.get(piece) ?? []), stroke]);
    }
  }

  return pieces.flatMap((piece) => {
    const over = crossing.get(piece);
    if (!over) return piece;
    const measure = (text: string) =>
      [...text].reduce((sum, letter) => sum + ((!piece.isCode && glyphs.get(letter)) || USUAL_GLYPH), 0);
    const scale = piece.width / measure(piece.text);
    let next = piece.x;
    return (piece.text.match(/\s+|[\p{L}\p{N}]+|./gu) ?? []).flatMap((text) => {
      const [x, width] = [next, measure(text) * scale];
      next += width;
      const isStruck = over.some(({ left, right }) => left < x + width / 2 && x + width / 2 < right);
      return text.trim() ? { ...piece, text, x, width, isStruck } : [];
    });
  });
}

/** The page's thin lines, and the width of each letter on it. */
async function readDrawing(page: PdfPage): Promise<{ strokes: Stroke[]; glyphs: Map<string, number> }> {
  const { OPS, Util, AnnotationMode } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const onPage = page.getViewport({ scale: 1 }).transform;
  const strokes: Stroke[] = [];
  const glyphs = new Map<string, number>();
  const saved: number[][] = [];
  let matrix = onPage;

  function add(box: ArrayLike<number>, by: number[], thickest: number): void {
    const corner = (at: number) => Util.transform(by, [1, 0, 0, 1, box[at], box[at + 1]]).slice(4);
    const [[x1 = 0, y1 = 0], [x2 = 0, y2 = 0]] = [corner(0), corner(2)];
    const stroke = { left: Math.min(x1, x2), right: Math.max(x1, x2), y: (y1 + y2) / 2 };
    if (Math.abs(y1 - y2) <= thickest && stroke.right - stroke.left > 2 * MAX_THICKNESS) strokes.push(stroke);
  }

  for (const [at, operator] of fnArray.entries()) {
    const values = argsArray[at];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push(matrix);
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) matrix = saved.pop() ?? onPage;
    if (operator === OPS.transform) matrix = Util.transform(matrix, values);
    if (operator === OPS.paintFormXObjectBegin && values[0]) matrix = Util.transform(matrix, values[0]);
    // Its values are how it is painted, its points, and the box around them.
    if (operator === OPS.constructPath && values[0] !== OPS.endPath && values[2]) add(values[2], matrix, MAX_THICKNESS);
    if (operator === OPS.showText)
      for (const glyph of values[0]) if (glyph?.unicode) glyphs.set(glyph.unicode, glyph.width);
  }
  // A reviewer's strike is an annotation, with four corners for each line.
  for (const { subtype, quadPoints } of await page.getAnnotations()) {
    const corners = subtype === 'StrikeOut' ? (quadPoints ?? []) : [];
    for (let at = 0; at < corners.length; at += 8) add(corners.slice(at + 2, at + 6), onPage, Infinity);
  }
  return { strokes, glyphs };
}
