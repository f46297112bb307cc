import { pastOf } from '../../approval/story.ts';
import type { ApprovalTerms } from '../../core/approval.ts';
import { clip } from '../../core/clip.ts';
import { Failure } from '../../core/failure.ts';
import { groupsRead } from '../../core/principal.ts';
import type { Person } from '../../identity/claims.ts';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import type { Approval, Verdict } from '../../stores/approvals/approval.ts';
import { readApproval, storeVerdict } from '../../stores/approvals/items.ts';
import type { Visit } from '../pages/browser.ts';
import { html } from '../pages/page.ts';
import { type Middleware, seeOther } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import { idAfter } from '../routes.ts';
import { mayApprove, type OpenedRequest, type OpenRequest } from './requests.ts';
import { MAX_REASON, showRequest } from './view.ts';

const ID_LENGTH = 36;
const TOO_LATE = 'Your answer came too late, and changed nothing.';
const NO_REASON = 'Nothing was approved: type your reason first.';

const ALL_REQUESTS = html`<nav><a class="button" href="${OAUTH_PATHS.approvals}">All requests</a></nav>`;

function showUnknown(here: Visit): void {
  const words = html`<p>The link is not whole, the request is over a day old, or its tool has changed.</p><p><b>If the call is still wanted, have the assistant make it again, for a new link.</b></p>`;
  here.show(404, 'This request is not known', html`${words}${ALL_REQUESTS}`);
}

function showNotYours(here: Visit, { by }: ApprovalTerms): void {
  const cause = by
    ? `It is for other people to approve. ${groupsRead(here.person)}`
    : 'Only the person whose assistant made the call can see it.';
  here.show(403, 'This request is not for you', html`<p>${cause}</p>`);
}

function verdictBy({ id, name }: Person, decision: Verdict['decision']): Verdict {
  return { decision, by: id, name, at: new Date().toISOString() };
}

/** Whether things now stand as this answer wanted, whoever gave the same one first. */
function isHeeded(isYes: boolean, { verdict, withdrawal, usedAt }: Approval): boolean {
  if (isYes) return verdict?.decision === 'approved' && !withdrawal;
  return verdict?.decision === 'denied' || (withdrawal !== undefined && !usedAt);
}

/** The page on which a person sees one call and what has become of it, and approves or denies it. */
export function decideApproval({ options, provider, visit }: Site, open: OpenRequest): Middleware {
  const { callers, telemetry } = options;
  const { notify, record, redact } = options.verdicts;

  /** A denial that finds an unused approval withdraws it. */
  async function deny(person: Person, { request, state }: Approval): Promise<void> {
    if (state === 'waiting' && (await storeVerdict(callers, request, verdictBy(person, 'denied')))) return;
    const current = await readApproval(callers, request.id, Date.now());
    // A run that is under way may yet give its approval back.
    const isUnspent = current?.state === 'approved' || current?.state === 'running';
    if (isUnspent) await storeVerdict(callers, request, verdictBy(person, 'withdrawn'));
  }

  async function breakGlass(person: Person, { approval, terms }: OpenedRequest, reason: string): Promise<void> {
    // First, so that no fault can leave the verdict without its alarm.
    telemetry.count('BrokenGlass', 1);
    const verdict = { ...verdictBy(person, 'approved'), breakGlass: clip(await redact(reason), MAX_REASON) };
    const isFirst = await storeVerdict(callers, approval.request, verdict);
    if (isFirst && terms.notify) await notify(terms.notify, approval.request, 'break-glass');
  }

  async function answer(person: Person, opened: OpenedRequest, decision: string | null, reason: string): Promise<void> {
    const { request, state } = opened.approval;
    if (decision === 'deny') return deny(person, opened.approval);
    if (decision === 'approve') {
      if (!mayApprove(person, opened)) throw new Failure('forbidden', 'you cannot approve your own call');
      if (state === 'waiting') await storeVerdict(callers, request, verdictBy(person, 'approved'));
      return;
    }
    if (decision !== 'break-glass') throw new Failure('invalid_request', 'the form has no decision');
    if (!opened.terms.breakGlass || person.id !== request.principal) {
      throw new Failure('forbidden', 'you cannot break the glass for this call');
    }
    if (state === 'waiting') await breakGlass(person, opened, reason);
  }

  async function show(here: Visit, opened: OpenedRequest, remark: string | undefined, status?: number): Promise<void> {
    const { approval } = opened;
    const now = Date.now();
    const [client, lastRun] = await Promise.all([
      // The name is a courtesy: the client's id is shown in any case.
      provider.Client.find(approval.request.client).catch(() => undefined),
      readApproval(callers, approval.request.lastRunId, now),
      record(approval),
    ]);
    const [isApprover, past] = [mayApprove(here.person, opened), pastOf(approval, lastRun, now)];
    showRequest(here, { ...opened, isApprover, past, clientName: client?.clientName, remark, now }, status);
  }

  return async (context, next) => {
    // A chat may take the mark after a link for a part of it.
    const id = idAfter(OAUTH_PATHS.approval, context.path)?.slice(0, ID_LENGTH);
    if (context.path === OAUTH_PATHS.approval) return seeOther(context, OAUTH_PATHS.approvals);
    if (!id) return next();
    const here = await visit(context);
    if (!here) return;
    const opened = await open(id, Date.now());
    if (!opened) return showUnknown(here);
    const { person, posted } = here;
    const { request, state } = opened.approval;
    if (!mayApprove(person, opened) && person.id !== request.principal) return showNotYours(here, opened.terms);
    if (!posted) return show(here, opened, 'late' in context.query && state !== 'waiting' ? TOO_LATE : undefined);

    const [decision, reason] = [posted.get('decision'), posted.get('reason')?.trim() ?? ''];
    if (decision === 'break-glass' && !/[\p{L}\p{N}]/u.test(reason)) return show(here, opened, NO_REASON, 400);
    await answer(person, opened, decision, reason);
    const after = await readApproval(callers, id, Date.now());
    if (after) await record(after);
    const isLate = after && !isHeeded(decision !== 'deny', after);
    seeOther(context, `${OAUTH_PATHS.approval}/${id}${isLate ? '?late' : ''}`);
  };
}
