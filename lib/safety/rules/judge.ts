import { ExactNumber, isLongInteger, isObject } from '../../core/json.ts';
import { groupName } from '../../core/principal.ts';
import { remembered } from '../../core/remember.ts';
import type { FindBrokenRule, Rule } from '../../core/service.ts';
import { withinMs } from '../../core/time-limit.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import { causeInRule, compileRule } from './language.ts';

const compiled = remembered((rule: Rule) => compileRule(rule.require));

/** JSON in CEL's types. A whole number is an `int`, and a map has no keys but its own. */
function celValue(value: unknown): unknown {
  if (value instanceof ExactNumber) return isLongInteger(value.digits) ? BigInt(value.digits) : celValue(Number(value));
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  if (Array.isArray(value)) return value.map(celValue);
  return isObject(value) ? new Map(Object.entries(value).map(([key, child]) => [key, celValue(child)])) : value;
}

export const findBrokenRule: FindBrokenRule = (rules, { args, principal: { id, name, kind, groups }, now }) => {
  // In the provider's spelling, and in the one that `allow` compares.
  const caller = { id, name, kind, groups: [...new Set([...groups, ...groups.map(groupName)])] };
  const variables = { args: celValue(args), caller, now: new Date(now) };
  for (const rule of rules) {
    try {
      const evaluate = compiled(rule);
      if (withinMs(TIMEOUTS.rule, () => evaluate(variables)) !== true) return { rule };
    } catch (error) {
      return { rule, fault: causeInRule(error) };
    }
  }
  return undefined;
};
