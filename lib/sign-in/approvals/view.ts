import { fromNow, storyOf, whoWasTold } from '../../approval/story.ts';
import type { ApprovalTerms } from '../../core/approval.ts';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import type { Approval, ApprovalState, AskedCall } from '../../stores/approvals/approval.ts';
import type { Visit } from '../pages/browser.ts';
import { type Html, html } from '../pages/page.ts';
import { exactText } from './exact-text.ts';
import { argumentList, changeList } from './values.ts';

export const MAX_REASON = 300;

const STATE_TITLES: Record<ApprovalState, string> = {
  waiting: 'Waiting',
  approved: 'Approved',
  denied: 'Denied',
  withdrawn: 'Withdrawn',
  lapsed: 'Lapsed',
  outdated: 'Outdated',
  void: 'No longer valid',
  running: 'The call is running',
  ran: 'The call ran',
  failed: 'The call failed',
  unknown: 'The outcome is unknown',
};

export function stateTitle({ state, ending }: Approval): string {
  return state === 'approved' && ending ? 'The call failed, and may be tried again' : STATE_TITLES[state];
}

const ASK_AGAIN = 'If it is still wanted, have the assistant make the call again.';
const WHAT_NEXT: Partial<Record<ApprovalState, string>> = {
  approved: 'Whoever asked can now tell the assistant to go on.',
  lapsed: ASK_AGAIN,
  outdated: ASK_AGAIN,
  void: ASK_AGAIN,
  running: 'Reload this page to see how it ends.',
  unknown: 'Look whether it took effect before it is tried again.',
};

/** One request, as one person may see it. */
export interface RequestView {
  approval: Approval;
  call: AskedCall;
  terms: ApprovalTerms;
  isApprover: boolean;
  /** What came before it. */
  past: string;
  clientName: string | undefined;
  /** About the answer that this person has just given. */
  remark: string | undefined;
  now: number;
}

/** The preview's sentence, or else the first of the tool's description, which leaves the rest. */
export function headline({ request }: Approval, { preview, description: written }: AskedCall): [string, string?] {
  if (preview) return [preview.summary];
  // A Python server's is a docstring: it begins with a line break, and a line may end in the middle of a sentence.
  const description = written?.trim().replace(/(?<=[^\s.!?:])[ \t\r]{0,8}\n[ \t]*(?=\p{Ll})/gu, ' ');
  if (!description) return [`Call ${request.tool} in ${request.service}`];
  const end = /(?<=\w\w[.!?])\s+(?=\p{Lu})|\n/u.exec(description)?.index;
  return end ? [description.slice(0, end), description.slice(end).trim()] : [description];
}

const warning = (text: string | undefined): Html | false => !!text && html`<p class="warning">${exactText(text)}</p>`;
const LEGEND = html`<small>What is marked would be invisible, or would pass for another letter.</small>`;
const LOOK_BELOW = 'Something is marked in the exact arguments below. Look at it first.';
const DENY = html`<button name="decision" value="deny">Deny</button>`;

function glass(here: Visit): Html {
  return html`<details><summary>It is an emergency, and nobody answers</summary>
<p>You can approve it yourself. That raises an alarm, and is marked in the audit with your reason.</p>
${here.form(html`<label class="wide">Your reason<textarea name="reason" required maxlength="${String(MAX_REASON)}"></textarea></label><button name="decision" value="break-glass">Break the glass</button>`)}</details>`;
}

function choices(here: Visit, { approval, terms, isApprover }: RequestView): Html {
  if (isApprover) {
    return html`${here.form(html`<button class="primary" name="decision" value="approve">Approve</button>${DENY}`)}
<small>An assistant may be obeying text that it has read. Approve only what was really asked of it.</small>`;
  }
  const others = terms.by?.join(' or ');
  const next = approval.notified === 'sent' ? `It waits for ${others}.` : `Send the link of this page to ${others}.`;
  return html`${warning(`Another person must approve your call. ${whoWasTold(approval, !!terms.notify)} ${next}`)}
${here.form(DENY)}${terms.breakGlass && glass(here)}`;
}

/** It takes two taps, so that the second of a double tap on Approve cannot land on it. */
function withdrawing(here: Visit): Html {
  return html`<details><summary>Stop it before it runs</summary>${here.form(html`<button name="decision" value="deny">Withdraw the approval</button>`)}</details>`;
}

function origins({ approval: { request }, clientName }: RequestView): Html {
  return html`<dl>
<dt>Asked by</dt><dd><bdi>${exactText(request.name)}</bdi><small>${exactText(request.principal)}</small></dd>
<dt>Through</dt><dd><bdi>${exactText(clientName ?? request.client)}</bdi>${clientName && html`<small>${exactText(request.client)}</small>`}</dd>
</dl>`;
}

export function showRequest(here: Visit, view: RequestView, status = 200): void {
  const { approval, call, past, remark, now } = view;
  const { request, state } = approval;
  const [sentence, rest] = headline(approval, call);
  const [heading, args] = [exactText(sentence), argumentList(call, now)];
  const judged = call.preview ? changeList(call.preview, now) : args;
  const exact = call.preview && html`<h2>The exact arguments</h2>${args}`;
  const legend = html`${heading}${judged}${args}`.markup.includes('<mark>') && LEGEND;
  // A preview is cleaned, and need not mention every argument.
  const caution = call.preview && /<mark>|class="past"/.test(args.markup) ? LOOK_BELOW : undefined;
  const clock = new Date(now).toISOString().slice(11, 16);
  const end = html`${origins(view)}<small>Times count from ${clock} UTC, when this page was made. <a href="${OAUTH_PATHS.approvals}">All requests</a></small>`;
  const asked = html`${rest && html`<small>${exactText(rest)}</small>`}<b>${request.service}/${request.tool}</b>, asked by <bdi>${exactText(request.name)}</bdi> ${fromNow(Math.min(request.askedAt, now), now)}.`;
  const story = exactText(storyOf(approval, now));

  if (state === 'waiting') {
    const body = html`${warning(remark)}${warning(past)}<p>${asked} ${story}</p>${judged}${warning(caution)}${choices(here, view)}${exact}${legend}${end}`;
    here.show(status, heading, body);
    return;
  }
  const body = html`${warning(remark)}<p>${story} <b>${WHAT_NEXT[state]}</b></p>${state === 'approved' && withdrawing(here)}
<h2>${heading}</h2><p>${asked}</p>${judged}${exact}${legend}${end}`;
  here.show(status, stateTitle(approval), body);
}
