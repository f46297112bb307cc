import * as z from 'zod';
import type { Secret } from './api.ts';

/** Where a request is announced. The secret holds the hook's URL. */
export type Hook = { slack: Secret } | { teams: Secret } | { webhook: Secret };

export interface ApprovalOptions {
  /** The groups and principal ids of which one other person must approve. Without it, the caller approves. */
  by?: readonly string[];
  /** How long a request waits, and then its verdict holds: 60 with `by` and 10 without, and at most 1,440. */
  minutes?: number;
  /** Each request is announced there, with who asks, the tool and the link. */
  notify?: Hook;
  /** With `by`: the asker may approve their own call, with a typed reason. That notifies and raises an alarm. */
  breakGlass?: boolean;
}

export interface ApprovalTerms extends ApprovalOptions {
  minutes: number;
}

export const CALLER_MINUTES = 10;
const OTHERS_MINUTES = 60;

/** What a tool's `approval` means, with its defaults. */
export function approvalTerms(approval: 'caller' | ApprovalOptions | undefined): ApprovalTerms {
  const options = typeof approval === 'object' ? approval : {};
  return { ...options, minutes: options.minutes ?? (options.by ? OTHERS_MINUTES : CALLER_MINUTES) };
}

export function hookSecret(hook: Hook): Secret {
  if ('slack' in hook) return hook.slack;
  return 'teams' in hook ? hook.teams : hook.webhook;
}

/** The names of the secrets that hold these tools' hooks. */
export function hookSecrets(
  tools: readonly { policy: { approval?: 'caller' | ApprovalOptions | undefined } }[],
): string[] {
  const hooks = tools.flatMap(({ policy }) => approvalTerms(policy.approval).notify ?? []);
  return [...new Set(hooks.map((hook) => hookSecret(hook).secret))];
}

/** What a call would do, for the person who is asked to approve it. */
export interface Preview {
  /** One sentence. It heads the page. */
  summary: string;
  /** What changes, from what to what. Leave `from` out for what is added, and `to` for what is removed. */
  changes?: readonly { name: string; from?: unknown; to?: unknown }[];
}

const shownPreview = z.object({
  summary: z.string(),
  changes: z.array(z.object({ name: z.string(), from: z.string().optional(), to: z.string().optional() })),
});

/** A preview as people see it: redacted, and all text. */
export type ShownPreview = z.infer<typeof shownPreview>;

/** The digest is taken before redaction, so that a change behind a mark counts too. */
export const madePreview = z.object({ shown: shownPreview, digest: z.string() });

export type MadePreview = z.infer<typeof madePreview>;
