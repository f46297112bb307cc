import { parseJson, stringifyJson, withExactNumbers } from '../../core/json.ts';
import { APPROVAL_MS, type Approval } from '../../stores/approvals.ts';
import { type Html, html } from '../pages/page.ts';

/** All that takes no ink or passes for a space, and what a pile of accents could cover other text with. */
const UNSEEN = /((?:(?![ \n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc]|(?<=\p{M}{2})\p{M})+)/u;

/** Indentation may add this much. Deep nesting would otherwise make a small value into megabytes. */
const MAX_INDENT_LENGTH = 64 * 1024;

function escaped(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Text in which every invisible character is spelled out and marked. */
function exactText(text: string): Html {
  return html`${text.split(UNSEEN).map((part, at) => (at % 2 ? html`<mark>${escaped(part)}</mark>` : part))}`;
}

/** As JSON, so that a value's type and its ends show. A line break in a text is both spelled out and made. */
function exactValue(value: unknown): Html {
  const [compact, indented] = [stringifyJson(value), stringifyJson(value, 2)];
  const json = indented.length - compact.length <= MAX_INDENT_LENGTH ? indented : compact;
  // One break for a run of them, or blank lines could push the rest of a text out of sight.
  return exactText(json.replace(/(?:\\n)+|\\./g, (escapes) => (escapes.startsWith('\\n') ? `${escapes}\n` : escapes)));
}

/** A row for each member of a JSON object. Nothing is cut. */
function argumentRows(json: string, note?: string): Html[] {
  return Object.entries(withExactNumbers(parseJson(json), json) as object).map(
    ([name, value]) =>
      html`<dt>${exactText(JSON.stringify(name).slice(1, -1))}${note && html` <i>${note}</i>`}</dt><dd><pre>${exactValue(value)}</pre></dd>`,
  );
}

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
