import type { Answer } from '../../core/http.ts';
import { isObject } from '../../core/json.ts';
import { isModern, type Message } from '../../core/rpc/message.ts';
import { methodNotFound, NO_CACHING, resultReply } from '../results/reply.ts';
import type { Routed, Understood } from './call.ts';
import type { Step } from './steps.ts';

/** What the gateway knows how to judge. Resources and prompts would reach a model with no pin and no audit. */
const FORWARDED = new Set([
  'initialize',
  'server/discover',
  'ping',
  'tools/list',
  'tools/call',
  'subscriptions/listen',
  'notifications/initialized',
  'notifications/cancelled',
]);

/** Some clients ask for these whatever a server offers, and take an error for a broken connection. */
const EMPTY_LISTS = new Map([
  ['resources/list', 'resources'],
  ['resources/templates/list', 'resourceTemplates'],
  ['prompts/list', 'prompts'],
]);

function ownAnswer(message: Message): Answer {
  const { id, method } = message;
  if (id === undefined) return { status: 202 };
  const list = EMPTY_LISTS.get(method);
  return list ? resultReply(message, { [list]: [], ...(isModern(message) && NO_CACHING) }) : methodNotFound(message);
}

/** Answers by itself every method that it does not forward. */
export function knownMethodsOnly(): Step<Routed & Understood> {
  return {
    answer: ({ message }) => (FORWARDED.has(message.method) ? undefined : ownAnswer(message)),
    // From 2026-07-28 a server should declare even a list that is empty. For a remote server that would read as an
    // offer of its own resources and prompts.
    after({ endpoint, message }, { body }) {
      const result = body?.result;
      if (
        message.method !== 'server/discover' ||
        endpoint.upstream?.kind === 'remote' ||
        !isObject(result?.capabilities)
      )
        return;
      result.capabilities = { ...result.capabilities, prompts: {}, resources: {} };
    },
  };
}
