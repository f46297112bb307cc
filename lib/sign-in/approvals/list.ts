import type { ECDH } from 'node:crypto';
import { fromNow } from '../../approval/story.ts';
import { approvalTerms } from '../../core/approval.ts';
import { clip } from '../../core/clip.ts';
import type { Person } from '../../identity/claims.ts';
import { OAUTH_PATHS } from '../../identity/own-issuer.ts';
import { idsAskedBy, idsForOthers } from '../../stores/approvals/queue.ts';
import { type Html, html } from '../pages/page.ts';
import type { Middleware } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import { decideApproval } from './decide.ts';
import { exactText } from './exact-text.ts';
import { isAmong, mayApprove, type OpenedRequest, type OpenRequest, requestOpener } from './requests.ts';
import { headline, stateTitle } from './view.ts';

/** Of a person's own requests. It is more than may wait at once. */
const MAX_OWN = 50;

function row({ approval, call }: OpenedRequest, now: number): Html {
  const { request, state, until } = approval;
  const [sentence] = headline(approval, call);
  const standing = state === 'waiting' ? `Lapses ${fromNow(until, now)}` : stateTitle(approval);
  return html`<li><div><a href="${OAUTH_PATHS.approval}/${request.id}">${exactText(clip(sentence, 160))}</a>
<small>${request.service}/${request.tool}, asked by <bdi>${exactText(request.name)}</bdi> ${fromNow(Math.min(request.askedAt, now), now)}. ${standing}.</small></div></li>`;
}

function section(title: string, requests: OpenedRequest[], ifNone: string, now: number): Html {
  const rows = requests.map((opened) => row(opened, now));
  return html`<h2>${title}</h2>${rows.length > 0 ? html`<ul class="rows">${rows}</ul>` : html`<p>${ifNone}</p>`}`;
}

/** The page that lists what a person may approve, and what they have asked. Verdicts are given on each request's own. */
function listApprovals({ options, visit }: Site, open: OpenRequest): Middleware {
  const { callers } = options;
  const { services, record } = options.verdicts;

  async function requestsFor(person: Person, now: number): Promise<OpenedRequest[]> {
    const ofOthers = services.flatMap(({ name: service, tools }) =>
      tools
        .filter(({ policy }) => isAmong(person, approvalTerms(policy.approval)))
        .map(({ name: tool }) => idsForOthers(callers, { service, tool }, now)),
    );
    const own = idsAskedBy(callers, person.id, now).then((ids) => ids.slice(-MAX_OWN));
    const ids = new Set((await Promise.all([own, ...ofOthers])).flat());
    const found = await Promise.all([...ids].map((id) => open(id, now)));
    return found
      .flatMap((opened) => opened ?? [])
      .sort((a, b) => b.approval.request.askedAt - a.approval.request.askedAt);
  }

  return async (context, next) => {
    if (context.path !== OAUTH_PATHS.approvals) return next();
    const here = await visit(context);
    if (!here) return;
    const now = Date.now();
    const all = await requestsFor(here.person, now);
    await Promise.all(all.map(({ approval }) => approval.state === 'lapsed' && record(approval)));
    const forMe = all.filter((opened) => opened.approval.state === 'waiting' && mayApprove(here.person, opened));
    const mine = all.filter(
      (opened) => opened.approval.request.principal === here.person.id && !forMe.includes(opened),
    );
    const waiting = section('Waiting for you', forMe, 'Nothing waits for you.', now);
    here.show(
      200,
      'Approvals',
      html`${waiting}${section('Your other requests', mine, 'You have no other recent request.', now)}`,
    );
  };
}

/** All that serves approvals. `key` is the one to which the gateway seals each request. */
export function approvalMiddleware(site: Site, key: ECDH): Middleware[] {
  const open = requestOpener(site.options.callers, site.options.verdicts.services, key);
  const publishKey: Middleware = async (context, next) => {
    if (context.path !== OAUTH_PATHS.approvalKey) return next();
    context.body = { key: key.getPublicKey('base64') };
  };
  return [publishKey, listApprovals(site, open), decideApproval(site, open)];
}
