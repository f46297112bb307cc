import type { Secret } from '../core/api.ts';
import { type Hook, hookSecret } from '../core/approval.ts';
import { clip } from '../core/clip.ts';
import { Failure } from '../core/failure.ts';
import type { JsonObject } from '../core/json.ts';
import { remembered } from '../core/remember.ts';
import type { Telemetry } from '../core/telemetry.ts';
import { TIMEOUTS } from '../core/timeouts.ts';
import { OAUTH_PATHS } from '../identity/own-issuer.ts';
import type { StoredSecret } from '../platform/aws/secrets.ts';
import { isEncrypted } from '../platform/http/safe-url.ts';
import { SendError, send } from '../platform/http/send.ts';
import type { ApprovalRequest, Notified } from '../stores/approvals/approval.ts';

// A message holds nothing that the model chose: no argument, no preview and no name of an assistant.

const OPEN = 'Open the request';
/** A Teams connector that is throttled says so under HTTP 200. */
const TEAMS_REFUSAL = 'returned HTTP error';

export function approvalUrl(origin: string, id: string): string {
  return `${origin}${OAUTH_PATHS.approval}/${id}`;
}

/** Some providers let people choose their name, and chats make mentions and links of plain text. Only words are kept. */
function harmless(name: string): string {
  const isAddress = /^[a-z\d][\w.+-]*(?<=[a-z\d])@[a-z\d.-]+$/i.test(name);
  return clip(isAddress ? name : name.replace(/[^\p{L}\p{M}\p{N}'-]+/gu, ' ').trim(), 64) || 'Somebody';
}

/** Only `mrkdwn` is parsed. A button would want an answer from us, which a hook cannot give. */
function forSlack(text: string, url: string): JsonObject {
  const blocks = [
    { type: 'section', text: { type: 'plain_text', text, emoji: false } },
    { type: 'section', text: { type: 'mrkdwn', text: `<${url}|${OPEN}>`, verbatim: true } },
  ];
  return { text, blocks, mrkdwn: false, unfurl_links: false };
}

/** A `TextRun` is never read as Markdown, as a `TextBlock` is. */
function forTeams(text: string, url: string): JsonObject {
  const content = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.2',
    body: [{ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text }] }],
    actions: [{ type: 'Action.OpenUrl', title: OPEN, url }],
  };
  const card = { contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content };
  return { type: 'message', attachments: [card] };
}

type News = 'asked' | 'break-glass';

function message(hook: Hook, { name, service, tool }: ApprovalRequest, news: News, url: string): JsonObject {
  const asker = harmless(name);
  const text =
    news === 'asked'
      ? `${asker} asks for approval to call ${tool} in ${service}.`
      : `${asker} broke the glass, and approved their own call of ${tool} in ${service}.`;
  if ('slack' in hook) return forSlack(text, url);
  return 'teams' in hook ? forTeams(text, url) : { text, url, service, tool, asker };
}

/** Sends one message, once. It never throws. */
export type Notify = (hook: Hook, request: ApprovalRequest, news: News) => Promise<Notified>;

export function notifier(origin: string, secretNamed: (secret: Secret) => StoredSecret, telemetry: Telemetry): Notify {
  const addressOf = remembered((hook: Hook) => secretNamed(hookSecret(hook)));

  async function post(hook: Hook, body: JsonObject): Promise<void> {
    const address = await addressOf(hook).read();
    if (!URL.canParse(address) || !isEncrypted(address)) throw new Failure('invalid_input', 'it is not an https URL');
    const { status, body: reply } = await send(new URL(address), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
      timeoutMs: TIMEOUTS.hook,
      maxBytes: 64 * 1024,
    });
    if (status >= 300) throw new Failure('bad_upstream', `it answered HTTP ${status}`);
    if ('teams' in hook && reply.includes(TEAMS_REFUSAL)) throw new Failure('bad_upstream', 'Teams refused it');
  }

  return async (hook, request, news) => {
    try {
      await post(hook, message(hook, request, news, approvalUrl(origin, request.id)));
      return 'sent';
    } catch (error) {
      addressOf(hook).forget();
      // The URL is the secret, and the cause of an error may quote it.
      const reason = (error instanceof SendError ? error : Failure.from(error)).message;
      telemetry.log('error', 'hook not notified', { secret: hookSecret(hook).secret, approvalId: request.id, reason });
      return error instanceof SendError && !error.notSent ? 'unknown' : 'failed';
    }
  };
}
