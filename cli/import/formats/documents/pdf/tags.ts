import { pictureMark } from '../../page.ts';
import { joinLines, type Part, type Piece, type Prose } from './lines.ts';
import { findTables } from './tables.ts';

/** A node of a tagged PDF's structure (ISO 32000, 14.8.4), as far as it lies on one page. */
export interface StructureNode {
  role?: string;
  id?: string;
  alt?: string;
  children?: StructureNode[];
}

/** The roles that lie within a paragraph. Chromium calls any plain element `NonStruct`, be it a `span` or a `pre`. */
const INLINE = /^(?:Span|NonStruct|Link|Reference|Code|Quote|Em|Strong|Sub|Annot|Lbl|LBody|Ruby|R[BTP]|Form)$/;

/** A page's text in the order and the blocks that its tags give, unless they cover too little of it. */
export function taggedParts(root: StructureNode, pieces: readonly Piece[]): Part[] | undefined {
  const byId = new Map<string | undefined, Piece[]>();
  for (const piece of pieces) byId.get(piece.id)?.push(piece) ?? byId.set(piece.id, [piece]);
  const piecesIn = ({ id, children = [] }: StructureNode): Piece[] =>
    id ? (byId.get(id) ?? []) : children.flatMap(piecesIn);
  const tagged = new Set(piecesIn(root));
  if (tagged.size === 0 || tagged.size < pieces.length / 2) return undefined;

  const parts: Part[] = [];
  let open: Prose | undefined;
  let opensItem = false;

  function visit(node: StructureNode, inherited: number | undefined, listDepth: number): void {
    const { role = '', id, alt, children = [] } = node;
    if (id) {
      for (const piece of piecesIn(node)) {
        if (!open) {
          open = { pieces: [], tags: { level: inherited, listDepth, opensItem } };
          parts.push(open);
          opensItem = false;
        }
        open.pieces.push(piece);
      }
      return;
    }
    const isBlock = role !== '' && !INLINE.test(role);
    if (isBlock) open = undefined;
    if (role === 'LI') opensItem = true;
    const rows = role === 'Table' ? rowsIn(node).map(({ children = [] }) => children.filter(isCell).map(piecesIn)) : [];
    // A table of one column only frames its text.
    if (rows.some((row) => row.length > 1)) {
      for (const caption of children.filter((child) => child.role === 'Caption')) visit(caption, undefined, listDepth);
      parts.push({ rows, isTagged: true });
      for (const piece of rows.flat(2)) placed.add(piece);
    } else if (role === 'Formula') {
      const inside = piecesIn(node);
      for (const piece of inside) placed.add(piece);
      parts.push({
        mark: `(A formula, whose layout is lost: ${
          alt ??
          joinLines(inside)
            .map(({ text }) => text)
            .join(' ')
        })`,
      });
    } else {
      if (role === 'Figure' && piecesIn(node).length === 0) parts.push({ mark: pictureMark(alt) });
      const level = /^(?:H[1-6]?|Title)$/.test(role) ? Number(role[1]) || 1 : inherited;
      for (const child of children) visit(child, level, listDepth + Number(role === 'LI'));
    }
    if (role === 'LI') opensItem = false;
    if (isBlock) open = undefined;
  }

  const placed = new Set<Piece>();
  visit(root, undefined, 0);
  for (const part of parts) if ('pieces' in part) for (const piece of part.pieces) placed.add(piece);
  // Text that no tag holds is kept too: before the rest if it stands above it.
  const top = [...tagged].reduce((least, { y }) => Math.min(least, y), Infinity);
  const rest = (isAbove: boolean) => findTables(pieces.filter((it) => !placed.has(it) && it.y < top === isAbove));
  return [...rest(true), ...parts, ...rest(false)];
}

function rowsIn({ children = [] }: StructureNode): StructureNode[] {
  return children.flatMap((child) => (child.role === 'TR' ? [child] : rowsIn(child)));
}

function isCell({ role }: StructureNode): boolean {
  return role !== undefined;
}
