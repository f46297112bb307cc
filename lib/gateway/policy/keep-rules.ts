import { clip } from '../../core/clip.ts';
import { Failure } from '../../core/failure.ts';
import type { FindBrokenRule } from '../../core/rule.ts';
import type { Call, Pinned, Settled, SignedIn } from '../request/call.ts';
import type { Step } from '../request/steps.ts';

const ADVICE = 'Change the arguments so that they keep this rule. If that would not do what the user asked, tell them.';

/** Refuses a call that breaks one of its tool's rules. Only a project that has rules bundles `findBrokenRule`. */
export function keepRules(findBrokenRule: FindBrokenRule | undefined): Step<Call & SignedIn & Pinned & Settled> {
  return {
    before({ pin, args, caller: { principal }, startedAt }) {
      const rules = pin?.policy.rules;
      if (!rules?.length) return;
      if (!findBrokenRule) throw new Error('a tool has rules, and the gateway was built without their evaluator');
      const broken = findBrokenRule(rules, { args, principal, now: startedAt });
      if (!broken) return;
      const { rule, fault } = broken;
      const hint = fault ? `The rule could not be checked: ${clip(fault, 200)}. ${ADVICE}` : ADVICE;
      throw new Failure('forbidden', rule.message, {
        hint,
        forModel: true,
        audit: { rule: rule.require, ruleFault: fault },
      });
    },
  };
}
