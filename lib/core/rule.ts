import type { JsonObject } from './json.ts';
import type { Principal } from './principal.ts';

export interface Rule {
  /** A CEL expression over `args`, `caller` and `now`. The call is refused unless it gives true. */
  require: string;
  /** What the model is then told. Say what it should change. */
  message: string;
}

/** The first rule that is not true of a call, and its `fault` if it could not be evaluated. */
export type FindBrokenRule = (
  rules: readonly Rule[],
  facts: { args: JsonObject; principal: Principal; now: number },
) => { rule: Rule; fault?: string } | undefined;
