import { setTimeout as sleep } from 'node:timers/promises';
import { clip } from '../../../core/clip.ts';
import { Failure, RETRY } from '../../../core/failure.ts';
import type { Channel } from '../../../identity/credentials/channel.ts';
import { callFault, statusFault } from '../../../platform/http/faults.ts';

const WHO = "the notes' OpenSearch cluster";
const MAX_REPLY_BYTES = 32 * 2 ** 20;
const LONGEST_WAIT_MS = 16_000;

/** What any reply may say of work that was done only in part. */
interface Outcome {
  error?: { type?: string; reason?: string };
  timed_out?: boolean;
  _shards?: { failed?: number };
  failures?: unknown[];
  items?: { index?: { status?: number; error?: Outcome['error'] } }[];
}

/** Sends JSON, or the lines of a bulk request as text. It throws unless all of the work was done. */
export type ClusterRequest = (method: 'POST' | 'PUT', path: string, body?: object | string) => Promise<unknown>;

export interface ClusterWay {
  url: string;
  open(): Promise<Channel>;
  timeoutMs: number;
  signal?: AbortSignal;
  /** An operator is told the cluster's own reason, and waits while it is busy. A model gets neither. */
  isOperator?: boolean;
}

/** The cluster refused a request, for the reason that it calls `type`. */
export class ClusterRefusal extends Error {
  override readonly name = 'ClusterRefusal';
  readonly type: string | undefined;

  constructor({ type, reason = '' }: Outcome['error'] = {}) {
    super(clip(`${type ?? 'It gave no reason'} ${reason}`.trim(), 300));
    this.type = type;
  }
}

export function clusterClient({ url, open, timeoutMs, signal, isOperator }: ClusterWay): ClusterRequest {
  let opening: Promise<Channel> | undefined;

  async function sendOnce(...[method, path, body]: Parameters<ClusterRequest>) {
    // An import can outlast a credential.
    opening = (!isOperator && opening) || open();
    const channel = await opening;
    const isBulk = typeof body === 'string';
    const headers = { accept: 'application/json', 'content-type': `application/${isBulk ? 'x-ndjson' : 'json'}` };
    const text = isBulk ? body : body && JSON.stringify(body);
    const outgoing = { method, headers, timeoutMs, signal, maxBytes: MAX_REPLY_BYTES, ...(text && { body: text }) };
    const received = await channel.send(new URL(`${url.replace(/\/$/, '')}/${path}`), outgoing, true);
    const reply: Outcome = received.headers['content-type']?.includes('json') ? JSON.parse(`${received.body}`) : {};
    const failed = reply.items?.find(({ index }) => index?.error)?.index;
    const error = failed?.error ?? reply.error;
    const reason = error && { type: String(error.type), reason: channel.hide(String(error.reason)) };
    return { reply, status: failed?.status ?? received.status, reason };
  }

  return async (...request) => {
    for (let wait = 250; ; wait *= 2) {
      const { reply, status, reason } = await sendOnce(...request).catch((cause: unknown) => {
        throw callFault(WHO, cause);
      });
      if (status === 429 && isOperator && wait <= LONGEST_WAIT_MS) {
        await sleep(wait);
        continue;
      }
      if (status >= 300 || Object.keys(reply).length === 0) {
        const cause = new ClusterRefusal(reason);
        const fault = statusFault(WHO, status, cause);
        throw isOperator ? new Failure('bad_upstream', fault.message, { hint: `${cause.message}.`, cause }) : fault;
      }
      if (!reply.timed_out && !reply._shards?.failed && !reply.failures?.length) return reply;
      throw new Failure('unavailable', `${WHO} gave only part of an answer`, { hint: RETRY });
    }
  };
}
