import { createHash } from 'node:crypto';

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif;
  --page: #f3f4f6; --card: #fff; --text: #1a1d23; --soft: #59616e; --line: #d9dde3; --accent: #2457c5;
  --warn: #7a4a00; --warn-back: #fff4dc }
@media (prefers-color-scheme: dark) { :root { --page: #14161a; --card: #1e2127; --text: #e9ebee; --soft: #a3abb8;
  --line: #383d47; --accent: #3b6fe0; --warn: #f5cd7e; --warn-back: #3a2e14 } }
* { box-sizing: border-box }
body { display: grid; place-items: center; min-height: 100vh; margin: 0; padding: 1rem; background: var(--page);
  color: var(--text) }
main { width: min(30rem, 100%); padding: clamp(1.25rem, 5vw, 2rem); background: var(--card);
  border: 1px solid var(--line); border-radius: .875rem; overflow-wrap: anywhere }
header { margin-bottom: .75rem; color: var(--soft); font-size: .875rem; font-weight: 600 }
h1 { margin: 0 0 1rem; font-size: 1.375rem; line-height: 1.3 }
dl { display: grid; grid-template-columns: max-content 1fr; margin: 0 0 1rem; border-bottom: 1px solid var(--line) }
dt, dd { margin: 0; padding: .625rem 0; border-top: 1px solid var(--line) }
dt { padding-right: 1.25rem; color: var(--soft) }
dd { font-weight: 600 }
.values, .values > div { display: flex; flex-wrap: wrap; column-gap: .75rem; margin: 0 }
.values > div { flex-basis: 100%; align-items: baseline; padding: .375rem 0; border-top: 1px solid var(--line) }
.values dt, .values dd { padding: 0; border: 0; font-weight: 400 }
.values dt { color: var(--text); font-weight: 600 }
.values dd + dd { flex-basis: 100% }
.values i { color: var(--soft); font-size: .875rem; font-style: normal }
.values ul { margin: 0; padding-left: 1rem }
.values b { font-size: .875rem; white-space: nowrap }
.members { display: flex; flex-wrap: wrap; gap: .125rem .75rem }
.members .members { padding-left: .5rem; border-left: 2px solid var(--line) }
code { display: inline-block; padding: 0 .375rem; border-radius: .25rem; background: var(--page); vertical-align: top;
  white-space: break-spaces; font: .875rem/1.5rem ui-monospace, monospace }
q::before, q::after { color: var(--soft) }
.past { padding: 0 .25rem; background: var(--warn-back); color: var(--warn) }
summary { padding: .5rem 0; cursor: pointer }
textarea { display: block; width: 100%; min-height: 4.5rem; font: inherit }
.values + p, small + dl, details + dl { margin-top: 1rem }
.values + dl > :nth-child(-n + 2) { border: 0 }
mark { background: var(--warn-back); color: var(--warn); outline: 1px solid var(--warn) }
small { display: block; color: var(--soft); font-size: .8125rem; font-weight: 400 }
.warning { padding: .75rem 1rem; border-radius: .5rem; background: var(--warn-back); color: var(--warn) }
dd span { color: var(--soft); font-weight: 400 }
form, nav { display: flex; flex-wrap: wrap; gap: .75rem; margin: 1.25rem 0 1rem }
nav form { display: contents }
nav button, nav .button { flex-basis: 100%; text-align: center }
footer { margin-top: 1.25rem; color: var(--soft); font-size: .8125rem }
a { color: inherit }
button, .button { flex: 1; padding: .625rem 1rem; border: 1px solid var(--line); border-radius: .5rem; background: none;
  color: inherit; font: inherit; font-weight: 600; text-decoration: none; cursor: pointer }
button:hover, .button:hover { border-color: var(--accent) }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
.primary { border-color: var(--accent); background: var(--accent); color: #fff }
h2 { margin: 1.5rem 0 .5rem; font-size: 1rem }
.rows { margin: 0; padding: 0; border-bottom: 1px solid var(--line) }
.rows li { display: flex; align-items: center; gap: 1rem; padding: .625rem 0; border-top: 1px solid var(--line) }
.rows div { flex: 1 }
.rows form, .rows .button { flex: none; margin: 0 }
.wide { flex-basis: 100%; text-align: left }`;

const STYLE_HASH = createHash('sha256').update(STYLE).digest('base64');

/** No `form-action`: Chrome applies it to every redirect that follows, and those lead wherever the provider likes. */
export const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; base-uri 'none'; frame-ancestors 'none'`,
  'x-frame-options': 'DENY',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

export interface Html {
  markup: string;
}

type Part = Html | string | false | undefined | Part[];

function toMarkup(part: Part): string {
  if (Array.isArray(part)) return part.map(toMarkup).join('');
  if (typeof part === 'string') return part.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  return part ? part.markup : '';
}

/** A template in which every string stays text. */
export function html(markup: TemplateStringsArray, ...parts: Part[]): Html {
  return { markup: String.raw({ raw: markup }, ...parts.map(toMarkup)) };
}

export function page(title: string | Html, body: Html): string {
  const words = { markup: toMarkup(title).replace(/<[^>]*>/g, '') };
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${words}</title>
<style>${{ markup: STYLE }}</style>
<main><header>notes-mcp</header><h1>${title}</h1>${body}</main>
</html>`.markup;
}
