import type { MadePreview } from '../../core/approval.ts';
import { clip } from '../../core/clip.ts';
import { asOutage, Failure } from '../../core/failure.ts';
import { remember } from '../../core/remember.ts';
import type { Report } from '../../core/rpc/private-hop.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';
import type { Approval, Cancellation } from '../../stores/approvals/approval.ts';
import {
  cancelApproval,
  hasItem,
  noteEnding,
  readApproval,
  returnApproval,
  useApproval,
} from '../../stores/approvals/items.ts';
import type { ApprovalAudit } from '../../stores/audit.ts';
import { isRevoked } from '../../stores/callers.ts';
import { reportOf, startOfResult } from '../audit/audit-calls.ts';
import { type AddToCount, countAgainstRate } from '../policy/rules-and-rate.ts';
import type { Approved, JudgedCall, Upstream } from '../request/call.ts';
import type { Step } from '../request/steps.ts';
import type { Reply } from '../results/reply.ts';
import type { Pin } from '../tool/pins.ts';
import { type AskingParts, asker } from './ask.ts';
import { fetchPreview } from './preview.ts';
import { approvalNeeded, approvalRefused, refuseHopeless } from './refusals.ts';

type Approvable = JudgedCall & Approved;
type MakePreview = () => Promise<MadePreview | undefined>;

export interface ApprovalParts extends AskingParts {
  /** The MCP Lambda, asked only what a call would do. */
  previews: Upstream;
  addToCount: AddToCount;
  redact: Redactor;
  now: () => number;
}

export interface ApprovalSteps {
  /** Refuses a call whose tool has `approval`, until a person has approved these very arguments on our page. */
  requireApproval: Step<Approvable>;
  /** Uses the approval up, and notes how the call ended. It follows the last check, so a refused call keeps it. */
  spendApproval: Step<Approvable>;
}

/** With no report, the MCP Lambda refused before any tool ran. Once a hosted tool has begun, its own code may have acted. */
function neverBegan({ pin }: Approvable, { status, report }: Reply): boolean {
  if (!report) return status >= 400;
  return Boolean(report.notBegun || report.notDone || (report.url && pin?.service.kind !== 'hosted'));
}

/** The upstream was not reached or turned the call away, the tool has left its pin, or the caller has no account there. */
function changedNothing({ notDone, code, fields }: Failure): boolean {
  return notDone || code === 'unknown_tool' || fields?.url !== undefined;
}

function auditOf({ request: { id }, verdict, withdrawal }: Approval): ApprovalAudit {
  const last = withdrawal ?? verdict;
  return { approvalId: id, approval: last && { id, ...last } };
}

function askedAudit({ until, notified, request }: Approval, preview: MadePreview | undefined): ApprovalAudit['asked'] {
  return { lapsesAt: new Date(until).toISOString(), preview: preview?.shown, notified, earlier: request.earlier };
}

export function approvalSteps(parts: ApprovalParts): ApprovalSteps {
  const { callers, origin, previews, addToCount, redact, now } = parts;
  const ask = asker(parts);
  const granted = new WeakMap<Approvable, Approval>();

  /** A request's preview reads from the API before anyone has agreed, so the tool's rate bounds those too, apart. */
  function firstPreview(call: Approvable, pin: Pin): MakePreview {
    return remember(async () => {
      if (pin.hasPreview) await countAgainstRate(addToCount, call, 'preview');
      return fetchPreview(previews, call, pin);
    });
  }

  /** Gives an approval that is yet to be used, and throws in any other case. */
  async function check(call: Approvable, pin: Pin, preview: MakePreview): Promise<Approval> {
    call.approvalAudit = undefined;
    const { approval, isNew } = await ask(call, pin, preview);
    call.approvalAudit = { ...auditOf(approval), asked: isNew ? askedAudit(approval, await preview()) : undefined };
    if (approval.state === 'approved') return approval;
    if (['denied', 'withdrawn'].includes(approval.state)) throw approvalRefused(approval, now());
    const lastRun = await readApproval(callers, approval.request.lastRunId, now());
    throw approvalNeeded(call, approval, lastRun, origin);
  }

  async function whyCancelled({ request, verdict }: Approval, preview: MakePreview): Promise<Cancellation | undefined> {
    if (verdict && verdict.by !== request.principal) {
      if (await isRevoked(callers, verdict.by).catch(asOutage('revocations could not be checked'))) return 'void';
    }
    return (await preview())?.digest === request.previewDigest ? undefined : 'outdated';
  }

  async function spend(call: Approvable, approval: Approval, preview: MakePreview): Promise<boolean> {
    const { id } = approval.request;
    const cancellation = await whyCancelled(approval, preview);
    if (cancellation) await cancelApproval(callers, id, cancellation);
    if (cancellation || !(await useApproval(callers, id, call.requestId, now()))) return false;
    // The use is written before this is read, so a withdrawal is either seen here or finds the approval used.
    if (!(await hasItem(callers, 'withdrawn', id))) return true;
    await returnApproval(callers, id, call.requestId, { outcome: 'refused', reason: null, at: now() });
    return false;
  }

  /** If this fails, the approval stays used, and its page says that the outcome is unknown. */
  async function end(call: Approvable, { outcome, reason }: Report, isKept: boolean): Promise<void> {
    const id = granted.get(call)?.request.id;
    const ending = { outcome, reason: reason && clip(redact(reason), 256), at: now() };
    if (id) await (isKept ? returnApproval : noteEnding)(callers, id, call.requestId, ending).catch(() => false);
  }

  const reportOn = ({ kind, message }: Failure): Report => ({ outcome: kind.outcome, reason: message });

  return {
    requireApproval: {
      async before(call) {
        if (!call.pin?.policy.approval) return;
        refuseHopeless(call, call.pin);
        granted.set(call, await check(call, call.pin, firstPreview(call, call.pin)));
      },
    },
    spendApproval: {
      async before(call) {
        const { pin } = call;
        let approval = granted.get(call);
        if (!pin || !approval) return;
        const preview = remember(() => fetchPreview(previews, call, pin));
        async function keep(error: unknown): Promise<never> {
          await end(call, reportOn(Failure.from(error)), true);
          throw error;
        }
        // Another call used it first, or it no longer holds. Looking again then asks anew, and so throws.
        while (!(await spend(call, approval, preview).catch(keep))) {
          approval = await check(call, pin, preview);
          granted.set(call, approval);
        }
      },
      after(call, reply) {
        if (!granted.has(call)) return;
        const { outcome, reason } = reportOf(reply);
        // A remote tool's own words are all that says why it failed.
        const result = outcome === 'error' && call.pin?.service.kind === 'remote' && reply.body?.result;
        return end(call, { outcome, reason: (result && startOfResult(result)) || reason }, neverBegan(call, reply));
      },
      onError: (call, failure) => end(call, reportOn(failure), changedNothing(failure)),
    },
  };
}
