import type { JsonObject } from '../../../lib/core/json.ts';
import { listIn, objectIn } from '../../../lib/services/portable/keywords.ts';

/**
 * A schema with a `discriminator` stands for any schema that extends it by `allOf`, though it need not name one. This
 * gives it an `anyOf` of them, in place. They then extend a copy without it, so that none gains another's fields.
 */
export function listKinds(root: JsonObject): void {
  const named = Object.values(objectIn(objectIn(root.components).schemas ?? root.definitions)).map(objectIn);
  const heirs = new Map<unknown, JsonObject[]>();
  for (const heir of named) {
    for (const base of listIn(heir.allOf)) heirs.set(base, [...(heirs.get(base) ?? []), heir]);
  }
  const bases = new Set(named.filter(({ discriminator, oneOf, anyOf }) => discriminator && !oneOf && !anyOf));
  // A set's loop also visits what is added during it, so the heirs of heirs are reached.
  for (const base of bases) {
    const kinds = heirs.get(base) ?? [];
    if (kinds.length === 0) continue;
    const { discriminator: _, ...plain } = base;
    for (const kind of kinds) {
      kind.allOf = listIn(kind.allOf).map((part) => (part === base ? plain : part));
      if (!kind.oneOf && !kind.anyOf) bases.add(kind);
    }
    base.anyOf = [plain, ...kinds];
  }
}
