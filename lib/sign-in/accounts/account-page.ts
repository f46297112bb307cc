import { fromNow } from '../../approval/story.ts';
import { isNamedBy } from '../../core/principal.ts';
import { ACCOUNT_PATHS, fingerprint } from '../../identity/credentials/personal.ts';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import { LIFE } from '../limits.ts';
import { closedServices, sayClosed } from '../oauth/admission.ts';
import type { Visit } from '../pages/browser.ts';
import { link } from '../pages/notice.ts';
import { type Html, html } from '../pages/page.ts';
import type { Middleware } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import { type Account, type Accounts, connectedUrl } from './accounts.ts';
import { type ListedAssistant, listAssistants } from './assistants.ts';
import { connectPath } from './connect-page.ts';
import type { KnownService, PersonalService } from './services.ts';

const TOKEN_MINUTES = String(LIFE.accessToken / 60);
const BACK = html`<nav>${link(ACCOUNT_PATHS.account, 'Back to your accounts and assistants')}</nav>`;

const when = (time: number): string => fromNow(time, Date.now());

/** The few letters tell apart two sign-ins that are alike in all else. */
function assistantName({ name, grantId }: ListedAssistant, all: ListedAssistant[]): string {
  const isAlone = all.filter((other) => other.name === name).length === 1;
  return isAlone ? name : `${name} (${fingerprint(grantId).slice(1, 5)})`;
}

function aboutAssistant({ resource, began, lastUsed }: ListedAssistant): string {
  const facts = [
    new URL(resource).pathname,
    began && `signed in ${when(began)}`,
    lastUsed && `last used ${when(lastUsed)}`,
  ];
  return facts.filter(Boolean).join(', ');
}

function row(name: string, about: string, action: Html): Html {
  return html`<li><div><b><bdi>${name}</bdi></b><small>${about}</small></div>${action}</li>`;
}

/** Shows a person their connected accounts and signed-in assistants, and ends either. */
export function accountPage(site: Site, accounts: Accounts): Middleware {
  const { options, signIns, visit } = site;
  const { services } = options.accounts;

  /** With its time, so that Back and a second post cannot end a later connection. */
  const disconnectButton = (service: string, { since }: Account): Html =>
    html`<button name="disconnect" value="${service} ${String(since)}" aria-label="Disconnect ${service}">Disconnect</button>`;

  async function formerRow({ person, form }: Visit, { service, hasLeft }: KnownService): Promise<Html[]> {
    const account = hasLeft && (await accounts.read(service, person.id));
    if (!account) return [];
    const about = `${new URL(connectedUrl(account)).host}, no longer offered here. No assistant can use it.`;
    return [row(service, about, form(disconnectButton(service, account)))];
  }

  async function accountRow({ person, form }: Visit, party: PersonalService): Promise<Html[]> {
    const { service, url, allow } = party;
    const account = await accounts.find(party, person.id);
    const { host } = new URL(url);
    if (account)
      return [row(service, `${host}, connected ${when(account.since)}`, form(disconnectButton(service, account)))];
    const connect = html`<a class="button" href="${connectPath(service)}" aria-label="Connect ${service}">Connect</a>`;
    return allow.some((holder) => isNamedBy(person, holder)) ? [row(service, `${host}, not connected`, connect)] : [];
  }

  async function showAll(here: Visit): Promise<void> {
    const former = (await accounts.known()).map((known) => formerRow(here, known));
    const accountRows = (await Promise.all([...services.map((party) => accountRow(here, party)), ...former])).flat();
    const assistants = await listAssistants(site, here.person.id);
    const assistantRows = assistants.flatMap((assistant) => {
      const name = assistantName(assistant, assistants);
      const button = html`<button name="sign-out" value="${fingerprint(assistant.grantId)}" aria-label="Sign out ${name}">Sign out</button>`;
      return assistant.began ? row(name, aboutAssistant(assistant), here.form(button)) : [];
    });
    const offered = new Set(options.endpoints.flatMap((endpoint) => endpoint.services));
    const closed = closedServices(here.person, [...offered], options);
    const hasApprovals = [...offered].some(({ tools }) => tools.some(({ policy }) => policy.approval));
    const list = (rows: Html[], none: string): Html =>
      rows.length > 0 ? html`<ul class="rows">${rows}</ul>` : html`<p>${none}</p>`;
    here.show(
      200,
      'Your accounts and assistants',
      html`<h2>Accounts</h2>${list(accountRows, 'None of your services uses an account of your own.')}
<h2>Assistants</h2>${list(assistantRows, 'No assistant is signed in as you.')}
${assistantRows.length > 0 && html`<small>A use counts when the assistant renews its access, which lasts ${TOKEN_MINUTES} minutes.</small>`}
${closed.length > 0 && html`<h2>Services</h2><p>${sayClosed(here.person, closed, options)}</p>`}
${hasApprovals && html`<nav>${link(OAUTH_PATHS.approvals, 'Your approvals')}</nav>`}`,
    );
  }

  async function disconnect(here: Visit, chosen: string): Promise<void> {
    const [service = '', since] = chosen.split(' ');
    const account = await accounts.read(service, here.person.id);
    const isKnown = (await accounts.known()).some((known) => known.service === service);
    if (!isKnown || (account && String(account.since) !== since)) return showAll(here);
    const revokedThere = await accounts.disconnect(service, here.person.id);
    const place = account ? new URL(connectedUrl(account)).host : 'The third party';
    const there = revokedThere
      ? `${place} has taken its tokens back.`
      : `${place} may still list notes-mcp among your authorized apps. You can remove it there.`;
    here.show(
      200,
      `${service} is disconnected`,
      html`<p>Your assistants can no longer act as you there. ${there}</p>${BACK}`,
    );
  }

  async function signOut(here: Visit, chosen: string): Promise<void> {
    const assistants = await listAssistants(site, here.person.id);
    const assistant = assistants.find(({ grantId }) => fingerprint(grantId) === chosen);
    if (!assistant) return showAll(here);
    if (assistant.began) {
      await signIns.end(assistant.grantId);
      await options.recordAction(here.person, 'sign-out', { assistant: assistant.name, resource: assistant.resource });
    }
    const which = row(assistantName(assistant, assistants), aboutAssistant(assistant), html``);
    const words = `It has lost your connected accounts now, and loses all else within ${TOKEN_MINUTES} minutes.`;
    here.show(200, 'The assistant is signed out', html`<ul class="rows">${which}</ul><p>${words}</p>${BACK}`);
  }

  return async (context, next) => {
    if (context.path !== ACCOUNT_PATHS.account) return next();
    const here = await visit(context);
    if (!here) return;
    const [account, assistant] = [here.posted?.get('disconnect'), here.posted?.get('sign-out')];
    if (account) return disconnect(here, account);
    return assistant ? signOut(here, assistant) : showAll(here);
  };
}
