import { clip } from '../../core/clip.ts';
import { asOutage, Failure } from '../../core/failure.ts';
import type { FindBrokenRule } from '../../core/service.ts';
import type { Count } from '../../stores/callers.ts';
import { retryIn } from '../caller/admit.ts';
import type { Call, JudgedCall, Pinned, Settled, SignedIn } from '../request/call.ts';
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

/** Adds to a counter of the minute in which `time` lies. */
export type AddToCount = (counter: string, time: number, amount: number) => Promise<Count>;

function counterOf({ pin, caller }: JudgedCall, kind?: 'preview'): string {
  return `${pin?.service.name}/${pin?.name}${kind ? `/${kind}` : ''}#${caller.principal.id}`;
}

/** Counts a call or, apart, its preview, and throws beyond the tool's `rate`. */
export async function countAgainstRate(addToCount: AddToCount, call: JudgedCall, kind?: 'preview'): Promise<void> {
  const { pin } = call;
  if (pin?.policy.rate === undefined) return;
  const { count, secondsToReset } = await addToCount(counterOf(call, kind), call.startedAt, 1).catch(
    asOutage(`the rate limit of ${pin.name} could not be checked`),
  );
  if (count <= pin.policy.rate) return;
  const message = `over the rate limit of ${pin.name}, which is ${pin.policy.rate} a minute`;
  throw new Failure('rate_limited', message, retryIn(secondsToReset));
}

/** Refuses a principal's calls of one tool beyond that tool's own `rate`. */
export function toolRate(addToCount: AddToCount): Step<JudgedCall> {
  /** If this fails, the call stays counted. */
  async function giveBack(call: JudgedCall): Promise<void> {
    if (call.pin?.policy.rate !== undefined)
      await addToCount(counterOf(call), call.startedAt, -1).catch(() => undefined);
  }
  return {
    before: (call) => countAgainstRate(addToCount, call),
    // A tool's own code may refuse what its schema cannot, and a person may have to connect their account first.
    after: (call, { report }) => (report?.notBegun ? giveBack(call) : undefined),
    onError: (call, { fields }) => (fields?.url ? giveBack(call) : undefined),
  };
}
