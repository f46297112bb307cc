import { approvalUrl } from '../../approval/notify.ts';
import { fromNow, pastOf, sentences, storyOf, whoWasTold } from '../../approval/story.ts';
import { personalClient } from '../../core/api.ts';
import { approvalTerms } from '../../core/approval.ts';
import { Failure } from '../../core/failure.ts';
import { refuseOthers } from '../../identity/credentials/personal.ts';
import type { Approval } from '../../stores/approvals/approval.ts';
import type { JudgedCall } from '../request/call.ts';
import type { Pin } from '../tool/pins.ts';

// What the assistant is told of a call that does not run yet.

/** Nobody is asked about a call that could never run. */
export function refuseHopeless({ caller }: JudgedCall, { name, service, policy }: Pin): void {
  if (caller.principal.kind === 'person') return;
  if (personalClient(service.api)) refuseOthers(service.name, caller);
  if (approvalTerms(policy.approval).by) return;
  throw new Failure('forbidden', `${name} needs its caller's approval, and only a person can give that`, {
    hint: "Retrying will not help: a person must call it, or an operator must set the tool's approval to { by }.",
    forModel: true,
  });
}

export function approvalNeeded(
  { caller, pin, startedAt: now }: JudgedCall,
  approval: Approval,
  lastRun: Approval | undefined,
  origin: string,
): Failure {
  const { by, notify, breakGlass } = approvalTerms(pin?.policy.approval);
  const hint = sentences(
    pastOf(approval, lastRun, now),
    `Show the user this url, where ${by ? `another person (${by.join(' or ')})` : 'they'} can approve the call.`,
    (by || notify) && whoWasTold(approval, notify !== undefined),
    by && approval.notified !== 'sent' && 'The user must pass the url on.',
    breakGlass && caller.principal.kind === 'person' && 'In an emergency the user can approve it there, with a reason.',
    `The request lapses ${fromNow(approval.until, now)}.`,
    'Once the user says that it is approved, repeat the call with the very same arguments.',
  );
  const fields = { url: approvalUrl(origin, approval.request.id) };
  return new Failure('forbidden', 'approval needed', { hint, fields, forModel: true });
}

/** For one that was denied or withdrawn. */
export function approvalRefused(approval: Approval, now: number): Failure {
  const hint = `${storyOf(approval, now)} Do not repeat it or work around it: tell the user.`;
  return new Failure('forbidden', `approval ${approval.state}`, { hint, forModel: true });
}
