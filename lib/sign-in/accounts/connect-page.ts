import { groupsRead, isNamedBy } from '../../core/principal.ts';
import { ACCOUNT_PATHS, fingerprint } from '../../identity/credentials/personal.ts';
import type { Visit } from '../pages/browser.ts';
import { noticeForFault } from '../pages/faults.ts';
import { link } from '../pages/notice.ts';
import { html } from '../pages/page.ts';
import { type Middleware, seeOther, type WebContext } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import { idAfter } from '../routes.ts';
import type { Accounts } from './accounts.ts';
import { connecting, type Outcome } from './connecting.ts';
import type { PersonalService } from './services.ts';
import { connectedPath } from './third-party.ts';

const TO_ACCOUNT = link(ACCOUNT_PATHS.account, 'Your accounts and assistants');

export function connectPath(service: string): string {
  return `${ACCOUNT_PATHS.connect}/${service}`;
}

function showOffer({ person, form, show }: Visit, party: PersonalService, origin: string, wanted?: string[]): void {
  const { service, url, config } = party;
  const scopes = wanted ?? config.scopes ?? [];
  const words = wanted
    ? `Your account is connected, but ${service} wants more of it for a tool that your assistant called.`
    : `Your assistants will then use the tools of ${service} under your own name.`;
  const register =
    config.clientId &&
    html`<small>The app at the third party must have this address registered as its redirect.</small>`;
  show(
    200,
    wanted ? `Allow ${service} more?` : `Connect your account for ${service}?`,
    html`<p>${words} Assistants never see your password or token.</p>
<dl>
<dt>For</dt><dd><bdi>${person.name}</bdi></dd>
<dt>Account at</dt><dd>${new URL(url).host}</dd>
${scopes.length > 0 && html`<dt>Asks for</dt><dd>${scopes.join(', ')}</dd>`}
<dt>Returns to</dt><dd><span>${origin}${connectedPath(service)}</span>${register}</dd>
</dl>
${form(html`<button class="primary" name="decision" value="allow">Connect</button>`)}`,
  );
}

function showConnected({ show }: Visit, service: string): void {
  const words = html`<p>Your assistants now use ${service} under your own name.</p><p><b>Go back to your assistant, and ask it to try again.</b></p>`;
  show(200, `Your account for ${service} is connected`, html`${words}<nav>${TO_ACCOUNT}</nav>`);
}

function showFault({ show }: Visit, { service, fault }: Outcome, contact: string): void {
  const again = service ? link(connectPath(service), 'Try again') : undefined;
  const words = html`<p>${fault?.cause}</p><p><b>If you did not expect this, try again or tell ${contact}.</b></p>`;
  show(fault?.status ?? 400, 'Your account was not connected', html`${words}<nav>${again}${TO_ACCOUNT}</nav>`);
}

/** The page behind the link in `account not connected`, and the way back from the third party. */
export function connectPages(site: Site, accounts: Accounts): Middleware {
  const { options, visit } = site;
  const { begin, finish } = connecting(site, accounts);

  async function offer(context: WebContext, here: Visit, name: string): Promise<void> {
    const { person, show } = here;
    const party = options.accounts.services.find(({ service }) => service === name);
    if (!party) {
      return show(
        404,
        'There is nothing to connect',
        html`<p>No service of that name uses your own account.</p><nav>${TO_ACCOUNT}</nav>`,
      );
    }
    if ((context.query.for ?? fingerprint(person.id)) !== fingerprint(person.id)) {
      const remedy = 'If your assistant gave it to you, use the account with which that assistant signed in.';
      return show(403, 'This link is for someone else', html`<p>Nothing was connected.</p><p><b>${remedy}</b></p>`);
    }
    if (!party.allow.some((holder) => isNamedBy(person, holder))) {
      const words = html`<p>It is for other groups. ${groupsRead(person)}</p><p><b>Ask ${options.contact} to allow you.</b></p>`;
      return show(403, `You may not use ${name}`, words);
    }
    const account = await accounts.find(party, person.id);
    if (account && !account.wanted) return showConnected(here, name);
    // Never on a GET: a third party may let the person through unasked, and any page can make a browser open a link.
    if (here.posted?.get('decision') !== 'allow') return showOffer(here, party, options.origin, account?.wanted);
    await begin(party, person, account?.wanted ? [...account.authority.scopes, ...account.wanted] : []).then(
      (url) => seeOther(context, url),
      (error: unknown) => showFault(here, { service: name, fault: noticeForFault(error, options) }, options.contact),
    );
  }

  return async (context, next) => {
    const name = idAfter(ACCOUNT_PATHS.connect, context.path);
    const arrivedFor = idAfter(ACCOUNT_PATHS.connected, context.path);
    if ((name ?? arrivedFor) === undefined && context.path !== ACCOUNT_PATHS.connected) return next();
    const here = await visit(context);
    if (!here) return;
    if (name !== undefined) return offer(context, here, name);
    const outcome = await finish(here.person, arrivedFor, new URLSearchParams(context.querystring));
    if (outcome.fault) showFault(here, outcome, options.contact);
    else seeOther(context, connectPath(String(outcome.service)));
  };
}
