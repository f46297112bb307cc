import { clip } from '../core/clip.ts';
import type { Approval, ApprovalState, Notified, Verdict } from '../stores/approvals/approval.ts';

// What has become of a request, in the sentences that both its page and the assistant get.

const UNITS = [
  ['day', 24 * 60],
  ['hour', 60],
  ['minute', 1],
] as const;

/** As in "in 9 minutes", or "2 hours 5 minutes ago". It needs no time zone, which a page without scripts cannot know. */
export function fromNow(time: number, now: number): string {
  let minutes = Math.round(Math.abs(time - now) / 60_000);
  if (minutes === 0) return time > now ? 'in less than a minute' : 'just now';
  const parts = UNITS.flatMap(([unit, size]) => {
    const count = Math.floor(minutes / size);
    minutes %= size;
    return count > 0 ? `${count} ${unit}${count > 1 ? 's' : ''}` : [];
  });
  const span = parts.slice(0, 2).join(' ');
  return time > now ? `in ${span}` : `${span} ago`;
}

export const sentences = (...all: (string | false | undefined)[]): string => all.filter(Boolean).join(' ');

const because = (reason: string | null | undefined): string => (reason ? `: ${reason.replace(/\.$/, '')}.` : '.');

function said({ decision, name, at, breakGlass }: Verdict, now: number): string {
  const [who, when] = [clip(name, 64), fromNow(Date.parse(at), now)];
  if (breakGlass) return `${who} broke the glass and approved their own call ${when}${because(breakGlass)}`;
  return decision === 'withdrawn' ? `${who} withdrew the approval ${when}.` : `${who} ${decision} it ${when}.`;
}

/** `subject` begins the sentence. */
function run(subject: string, { state, usedAt = 0, ending }: Approval, now: number): string {
  const when = fromNow(Math.min(usedAt, now), now);
  if (state === 'ran') return `${subject} ran ${when}.`;
  if (state === 'running') return `${subject} began ${when}, and has not ended.`;
  if (state === 'failed') return `${subject} was made ${when}, and failed${because(ending?.reason)}`;
  const reason = ending?.reason?.replace(/^the outcome is unknown: /, '') ?? 'no outcome is on record';
  return `${subject} was begun ${when}, and may have run${because(reason)}`;
}

function standing(approval: Approval, now: number): string {
  const { state, until, usedAt, withdrawal, verdict, ending } = approval;
  if (usedAt) return sentences(withdrawal && 'That came too late.', run('The call', approval, now));
  const lapse = fromNow(until, now);
  const ofState: Partial<Record<ApprovalState, string>> = {
    waiting: `Nothing has been done yet. The request lapses ${lapse}.`,
    approved: `The approval is good for one call, and lapses ${lapse}.`,
    lapsed: verdict ? `The approval lapsed unused ${lapse}.` : `Nobody answered, and the request lapsed ${lapse}.`,
    outdated: 'What the call would do then changed, so it did not run on this approval.',
    void: 'Their access was then revoked, so the approval does not count.',
  };
  const tried =
    ending && `A try ${fromNow(Math.min(ending.at, now), now)} failed, and changed nothing${because(ending.reason)}`;
  return sentences(state === 'approved' && tried, ofState[state] ?? 'The call did not run on this request.');
}

export function storyOf(approval: Approval, now: number): string {
  const { verdict, withdrawal } = approval;
  return sentences(verdict && said(verdict, now), withdrawal && said(withdrawal, now), standing(approval, now));
}

const FOLLOWS: Partial<Record<ApprovalState, string>> = {
  lapsed: 'The last request for this call lapsed, so this is a new one.',
  outdated: 'This call was approved, but what it would do has changed since, so it is asked again.',
  void: 'This call was approved by someone whose access has been revoked, so it is asked again.',
  denied: 'The last request for this call was denied.',
  withdrawn: 'The last approval of this call was withdrawn.',
};

/** What came before a request. `lastRun` is the approval that its `lastRunId` names. */
export function pastOf({ request }: Approval, lastRun: Approval | undefined, now: number): string {
  const ran = lastRun?.usedAt
    ? run('This very call', lastRun, now)
    : request.isRepeat && 'This very call may have run.';
  return sentences(request.earlier && FOLLOWS[request.earlier.state], ran, ran && 'A new approval makes it again.');
}

const TOLD: Record<Notified, string> = {
  sent: "The team's channel was notified.",
  failed: "Nobody was notified, because the team's channel could not be reached.",
  unknown: "It is not known whether the team's channel was notified.",
  held: 'Nobody was notified, because several requests of this caller are unanswered already.',
};

export function whoWasTold({ notified = 'unknown' }: Approval, hasHook: boolean): string {
  return hasHook ? TOLD[notified] : 'Nobody was notified.';
}
