import { ACCOUNT_PATHS } from '../../identity/credentials/personal.ts';
import type { Audience } from '../options.ts';
import { type Html, html, page } from '../pages/page.ts';
import { describeDestination } from './redirects.ts';

/** `check` looks for these words. */
export const NO_DOCUMENT = 'which did not answer';

interface Consent {
  clientId: string;
  clientName: string | undefined;
  redirect: string;
  endpoint: Audience;
  providerHost: string;
  action: string;
}

function whoNamedIt({ clientId, clientName }: Consent): string {
  if (!clientId.startsWith('https://')) {
    return clientName ? 'The assistant chose this name itself.' : `Its client id is ${clientId}.`;
  }
  const { host } = new URL(clientId);
  return clientName ? `Published by ${host}.` : `It says that it is from ${host}, ${NO_DOCUMENT}.`;
}

/** A sign-in outlasts deploys, and covers whatever tools they bring. So nothing here says what cannot be done. */
function serviceRows({ url, services }: Audience): Html {
  const names = services.map(
    ({ name, tools }) =>
      html`<div>${name}${tools.some(({ policy }) => policy.writes) && html` <span>can write</span>`}</div>`,
  );
  return html`<dt>${services.length > 1 ? 'Services' : 'Service'}</dt><dd>${names}<small>${url}</small></dd>
<dt>Access</dt><dd>Whatever you may do there<small>It acts as you. That includes tools that are added later, which may make changes.</small></dd>`;
}

export function consentPage(consent: Consent): string {
  const { clientName, redirect, endpoint, providerHost, action } = consent;
  const { place, kind } = describeDestination(redirect);
  return page(
    `Allow ${clientName ?? 'this assistant'} to use ${endpoint.name}?`,
    html`<dl>
<dt>Assistant</dt><dd><bdi>${clientName ?? 'Unnamed'}</bdi><small>${whoNamedIt(consent)}</small></dd>
<dt>Returns to</dt><dd>${place}<small>${redirect}</small></dd>
${serviceRows(endpoint)}
</dl>
${kind === 'unknown site' && html`<p class="warning">Your access will go to <b>${place}</b>, which is not an assistant that this server knows. Cancel unless you trust that site.</p>`}
<p>Allow this only if you have just asked ${kind === 'this computer' ? 'an assistant on this computer' : 'your assistant'} to connect.</p>
<form method="post" action="${action}">
<button class="primary" name="decision" value="allow">Allow</button>
<button name="decision" value="deny">Cancel</button>
</form>
<small>Next, you sign in at ${providerHost}. You can end this access later, on <a href="${ACCOUNT_PATHS.account}">your account page</a>.</small>`,
  );
}
