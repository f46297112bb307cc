import { APPROVAL_MS, type Approval } from '../../stores/approvals.ts';
import { type Html, html } from '../pages/page.ts';
import { argumentRows, exactText } from './exact-text.ts';

function utc(time: number | string): string {
  return `${new Date(time).toISOString().slice(11, 16)} UTC`;
}

export function approvalTitle({ request: { service, tool }, state }: Approval): string {
  return {
    pending: `Approve ${tool} in ${service}?`,
    approved: 'Approved',
    denied: 'Denied',
    used: 'This approval has been used',
    expired: 'This request has expired',
  }[state];
}

/** Where the request stands, and what comes next. */
export function approvalStatus({ request, verdict, state }: Approval): Html {
  if (state === 'pending') {
    const repeat = html`<p class="warning">The very same call was approved a few minutes ago, and may have run. Approving it again lets it run once more.</p>`;
    return html`${request.isRepeat && repeat}<p>Nothing has been done yet. The request lapses at ${utc(request.askedAt + APPROVAL_MS)}.</p>`;
  }
  const next = {
    approved: 'Tell the assistant to go on. It can make this call once, within ten minutes of that.',
    denied: 'The call will not run.',
    used: 'It cannot be used again.',
    expired: 'The call did not run. If it is still wanted, have the assistant make it again, for a new link.',
  }[state];
  const said = verdict && html`<bdi>${exactText(verdict.name)}</bdi> ${verdict.decision} it at ${utc(verdict.at)}. `;
  return html`<p>${said}<b>${next}</b></p>`;
}

export function callDetails({ request }: Approval, clientName: string | undefined): Html {
  const rows = [
    ...argumentRows(request.arguments),
    ...argumentRows(request.defaults, 'not given: this is its default'),
  ];
  return html`<dl>
<dt>Asked by</dt><dd><bdi>${exactText(request.name)}</bdi><small>${exactText(request.principal)}</small></dd>
<dt>Through</dt><dd><bdi>${exactText(clientName ?? request.client)}</bdi>${clientName && html`<small>${exactText(request.client)}</small>`}</dd>
<dt>Tool</dt><dd>${request.service}/${request.tool}</dd>
</dl>
${rows.length > 0 ? html`<dl class="arguments">${rows}</dl>` : html`<p>It has no arguments.</p>`}`;
}
