import { parseJson, stringifyJson, withExactNumbers } from '../../core/json.ts';
import { type Html, html } from '../pages/page.ts';

/** All that takes no ink or passes for a space, and what a pile of accents could cover other text with. */
const UNSEEN = /((?:(?![ \n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc]|(?<=\p{M}{2})\p{M})+)/u;

/** Indentation may add this much. Deep nesting would otherwise make a small value into megabytes. */
const MAX_INDENT_LENGTH = 64 * 1024;

function escaped(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Text in which every invisible character is spelled out and marked. */
export function exactText(text: string): Html {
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
export function argumentRows(json: string, note?: string): Html[] {
  return Object.entries(withExactNumbers(parseJson(json), json) as object).map(
    ([name, value]) =>
      html`<dt>${exactText(JSON.stringify(name).slice(1, -1))}${note && html` <i>${note}</i>`}</dt><dd><pre>${exactValue(value)}</pre></dd>`,
  );
}
