import { Failure } from '../../core/failure.ts';
import { groupsRead, isNamedBy } from '../../core/principal.ts';
import type { Policy } from '../../core/service.ts';
import type { Person } from '../../identity/claims.ts';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import { type ApprovalRequest, readApproval, storeVerdict } from '../../stores/approvals.ts';
import type { Visit } from '../pages/browser.ts';
import { type Html, html } from '../pages/page.ts';
import { type Middleware, seeOther } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import { idAfter } from '../routes.ts';
import { approvalStatus, approvalTitle, callDetails } from './view.ts';

type Approvers = NonNullable<Policy['approval']>;

function mayApprove(person: Person, { principal }: ApprovalRequest, approvers: Approvers): boolean {
  if (approvers === 'caller' || !approvers.by) return person.id === principal;
  return person.id !== principal && approvers.by.some((holder) => isNamedBy(person, holder));
}

function choices(here: Visit, request: ApprovalRequest, approvers: Approvers): Html {
  const deny = html`<button name="decision" value="deny">Deny</button>`;
  if (mayApprove(here.person, request, approvers)) {
    return html`<p>An assistant may be obeying text that it has read. Approve only what was really asked of it.</p>
${here.form(html`<button class="primary" name="decision" value="approve">Approve</button>${deny}`)}`;
  }
  const others = approvers === 'caller' ? [] : (approvers.by ?? []);
  return html`<p class="warning">You cannot approve your own call. Send the link of this page to ${others.join(' or ')}.</p>${here.form(deny)}`;
}

function showUnknown(here: Visit): void {
  const words = html`<p>It is over an hour old, or the link is not whole.</p><p><b>If the call is still wanted, have the assistant make it again, for a new link.</b></p>`;
  here.show(404, 'This request has expired', words);
}

function showNotYours(here: Visit, approvers: Approvers): void {
  const cause =
    approvers === 'caller'
      ? 'Only the person whose assistant made the call can see it.'
      : `It is for other people to approve. ${groupsRead(here.person)}`;
  here.show(403, 'This request is not for you', html`<p>${cause}</p>`);
}

/** The page on which a person sees one call, and approves or denies it. Who may is read from the config, each time. */
export function decideApproval({ options, provider, visit }: Site): Middleware {
  const { callers, endpoints, recordAction } = options;

  function findApprovers({ service, tool }: ApprovalRequest): Approvers | undefined {
    const found = endpoints.flatMap(({ services }) => services).find(({ name }) => name === service);
    return found?.tools.find(({ name }) => name === tool)?.policy.approval;
  }

  async function decide(person: Person, request: ApprovalRequest, action: 'approve' | 'deny'): Promise<void> {
    const { id, principal, service, tool } = request;
    const decision = action === 'approve' ? 'approved' : 'denied';
    const verdict = { decision, by: person.id, name: person.name, at: new Date().toISOString() } as const;
    if (await storeVerdict(callers, id, verdict)) {
      await recordAction(person, action, { approvalId: id, principal, service, tool });
    }
  }

  return async (context, next) => {
    const id = idAfter(OAUTH_PATHS.approval, context.path);
    if (!id) return next();
    const here = await visit(context);
    if (!here) return;
    const approval = id.length <= 64 ? await readApproval(callers, id, Date.now()) : undefined;
    const approvers = approval && findApprovers(approval.request);
    if (!approvers) return showUnknown(here);
    const { person, posted } = here;
    const { request, state } = approval;
    const isApprover = mayApprove(person, request, approvers);
    if (!isApprover && person.id !== request.principal) return showNotYours(here, approvers);

    if (posted) {
      const action = posted.get('decision');
      if (action !== 'approve' && action !== 'deny') throw new Failure('invalid_request', 'the form has no decision');
      if (action === 'approve' && !isApprover) throw new Failure('forbidden', 'you cannot approve your own call');
      if (state === 'pending') await decide(person, request, action);
      return seeOther(context, context.path);
    }
    // The name is a courtesy: the client's id is shown in any case.
    const client = await provider.Client.find(request.client).catch(() => undefined);
    const body = html`${approvalStatus(approval)}${callDetails(approval, client?.clientName)}
${state === 'pending' && choices(here, request, approvers)}`;
    here.show(200, approvalTitle(approval), body);
  };
}
