import { fromNow } from '../../approval/story.ts';
import type { ShownPreview } from '../../core/approval.ts';
import {
  isNested,
  type JsonObject,
  mapLeaves,
  nestsDeeperThan,
  parseJson,
  stringifyJson,
  withExactNumbers,
} from '../../core/json.ts';
import type { AskedCall } from '../../stores/approvals/approval.ts';
import { type Html, html } from '../pages/page.ts';
import { exactText } from './exact-text.ts';

// The arguments of a call and the changes of its preview, laid out for a phone. Nothing is cut.

/** A value that is deeper or has more parts is shown as JSON. */
const MAX_DEPTH = 5;
const MAX_LEAVES = 200;

const TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?<zone>Z|[+-]\d\d:?\d\d)?$/i;
/** By whole words, since `sender`, `update_id` and `timeout` are no times. */
const NAMES_A_TIME =
  /\b(?:(?:start|end|date)?time(?:stamp|end)?|(?:start|end)?date|starts?|ends?|since|until|expir\w+|deadline)\b(?!.*\b(?:id|number)$)|\b(?:at|from|to)$/;
const EPOCH_SECONDS = /^[12]\d{9}$/;
const EPOCH_MS = /^[12]\d{12}$/;

function timeIn(name: string, text: string): number {
  if (TIME.exec(text)?.groups?.zone) return Date.parse(text);
  const words = name.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  if (!NAMES_A_TIME.test(words)) return Number.NaN;
  // Ten digits under a bare `from` or `to` may as well be a phone number.
  if (EPOCH_SECONDS.test(text) && !['from', 'to'].includes(words)) return Number(text) * 1000;
  return EPOCH_MS.test(text) ? Number(text) : Number.NaN;
}

/** A time that has passed stands out, since it is seldom what was meant. */
function whenIs(name: string, text: string, now: number): Html | false {
  const time = timeIn(name, text);
  if (Number.isNaN(time)) {
    const fault = TIME.exec(text)?.groups?.zone ? 'not a real time' : 'no time zone';
    return TIME.test(text) && html` <b class="past">${fault}</b>`;
  }
  return html` <b class="${time < now - 60_000 ? 'past' : 'time'}">${fromNow(time, now)}</b>`;
}

function textValue(name: string, text: string, now: number, isQuoted = text === '' || text !== text.trim()): Html {
  const shown = isQuoted ? html`<q>${exactText(text)}</q>` : exactText(text);
  return html`<code>${shown}</code>${whenIs(name, text, now)}`;
}

function nestedValue(name: string, value: unknown, now: number): Html {
  // Quotes tell the text "1" from the number.
  if (typeof value === 'string') return textValue(name, value, now, parseJson(value) !== undefined || undefined);
  if (!isNested(value) || Object.keys(value).length === 0) return textValue(name, stringifyJson(value), now);
  if (Array.isArray(value))
    return html`<ul>${value.map((item) => html`<li>${nestedValue(name, item, now)}</li>`)}</ul>`;
  const members = Object.entries(value).map(
    ([key, member]) => html`<div><i>${exactText(key)}</i> ${nestedValue(key, member, now)}</div>`,
  );
  return html`<div class="members">${members}</div>`;
}

function argumentValue(name: string, value: unknown, now: number): Html {
  let leaves = 0;
  mapLeaves(value, () => leaves++);
  const isBulky = leaves > MAX_LEAVES || nestsDeeperThan(value, MAX_DEPTH);
  return isBulky ? textValue(name, stringifyJson(value), now) : nestedValue(name, value, now);
}

function row(name: string, value: Html, description?: string): Html {
  const about = description && html`<dd><small>${exactText(description)}</small></dd>`;
  return html`<div><dt>${exactText(name)}</dt><dd>${value}</dd>${about}</div>`;
}

export function argumentList({ arguments: json, about = {} }: AskedCall, now: number): Html {
  const descriptions = new Map(Object.entries(about));
  const rows = Object.entries(withExactNumbers(parseJson(json), json) as JsonObject).map(([name, value]) =>
    row(name, argumentValue(name, value, now), descriptions.get(name)),
  );
  return rows.length > 0 ? html`<dl class="values">${rows}</dl>` : html`<p>It has no arguments.</p>`;
}

export function changeList({ changes }: ShownPreview, now: number): Html | false {
  const rows = changes.map(({ name, from, to }) => {
    const [old, fresh] = [from, to].map((text) => text !== undefined && textValue(name, text, now));
    if (old && fresh) return row(name, html`<i>from</i> ${old} <i>to</i> ${fresh}`);
    return row(name, old ? html`<i>removes</i> ${old}` : html`${fresh}`);
  });
  return rows.length > 0 && html`<dl class="values changes">${rows}</dl>`;
}
