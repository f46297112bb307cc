import type * as z from 'zod';
import { Failure } from '../core/failure.ts';
import type { ToolCall } from '../core/service.ts';
import type { OpenChannel } from '../identity/credentials/channel.ts';
import { bodyText } from '../platform/http/body-text.ts';
import { callFault, RETRY_ONCE, redirectTarget } from '../platform/http/faults.ts';
import type { Redactor } from '../safety/redact/redactor.ts';
import { type ApiReply, changedNothing, readJson, readText } from './api-reply.ts';
import {
  type ApiRequest,
  type EncodedRequest,
  encodeRequest,
  isSafePath,
  type Method,
  PATH_RULE,
} from './api-request.ts';

const MAX_REPLY_BYTES = 4 * 1024 * 1024;

/**
 * Sends one request and gives the JSON of its reply, checked by `schema` if there is one. Any status but 2xx throws,
 * and so does an error under 200.
 */
type Send = <Value = unknown>(request: ApiRequest, schema?: z.ZodType<Value>) => Promise<Value>;

/** One API, called as one caller. No write is repeated, and no redirect is followed. */
export interface Api {
  get: Send;
  post: Send;
  put: Send;
  patch: Send;
  delete: Send;
  /** `get` for one record, which is `undefined` whether it does not exist or is not the caller's to read. */
  find<Value = unknown>(request: ApiRequest, schema?: z.ZodType<Value>): Promise<Value | undefined>;
  /** `get` for a reply that is text, such as a log or a diff. */
  text(request: ApiRequest): Promise<string>;
  /** Any method, and the reply as it came: for its headers, a status other than 2xx, or a body that is not JSON. */
  request(method: Method, request: ApiRequest): Promise<ApiReply>;
  /** What `get` would make of a reply that `request` gave: its JSON, or the error for its status. */
  read<Value = unknown>(reply: ApiReply, schema?: z.ZodType<Value>): Value;
}

export interface ApiTarget {
  name: string;
  url: string;
  open: OpenChannel;
  /** For each request. The call's own deadline holds in any case. */
  timeoutMs: number;
  /** With it, the API's reason for refusing a request is passed on. The notes' own requests leave the model nothing to correct. */
  redact?: Redactor;
}

const READING: Method[] = ['GET', 'HEAD'];

/** What a hosted tool may send, and a count of what it has sent. */
export interface Reach {
  /** As in the config. Left out, the tool can only GET and HEAD. */
  writes?: boolean | undefined;
  isPreview?: boolean;
  /** The requests that may have changed something, those under way among them. */
  changes: number;
}

function refuseMethod(method: Method, tool: string, { writes, isPreview }: Reach): void {
  const allowed: Method[] = writes === false ? [...READING, 'OPTIONS', 'POST'] : READING;
  if (writes || allowed.includes(method)) return;
  if (isPreview) throw new Failure('internal', 'a preview may only read, and this one tried to change something');
  const orReads = writes === undefined ? ', or "writes: false" if that is a POST which only reads' : '';
  throw new Failure('internal', `${tool} may only read, so its ${method} was not sent`, {
    hint: `Retrying will not help: an operator must add "writes: true" to the tool's config${orReads}.`,
    notDone: true,
  });
}

/** Sends requests to an API as the caller, and counts in `reach` those that may have changed something. */
export function apiSender(
  { name, url, open, timeoutMs }: ApiTarget,
  { caller, signal, traceparent }: ToolCall,
  reach: Reach = { changes: 0 },
): (request: EncodedRequest) => Promise<ApiReply> {
  const who = `the ${name} API`;
  return async ({ method, target, body, ...asked }) => {
    const channel = await open(caller);
    const headers = {
      accept: 'application/json',
      ...(body && { 'content-type': body.type }),
      ...asked.headers,
      ...(traceparent && { traceparent }),
    };
    const outgoing = { method, headers, body: body?.text, signal, timeoutMs, maxBytes: MAX_REPLY_BYTES };
    const address = new URL(url.replace(/\/$/, '') + target);
    const change = READING.includes(method) ? 0 : 1;
    reach.changes += change;
    const reply = await channel.send(address, outgoing, method === 'GET').catch((cause: unknown) => {
      const failure = callFault(who, cause);
      if (failure.notDone) reach.changes -= change;
      throw failure;
    });
    const text = channel.hide(bodyText(reply));
    if (change && changedNothing(reply.status, text)) reach.changes -= change;
    if (reply.status === 401) {
      const message = `${who} did not accept the credential made for you (HTTP 401)`;
      throw new Failure('bad_upstream', message, { hint: RETRY_ONCE, notDone: true });
    }
    const movedTo = redirectTarget(reply, address);
    return { status: reply.status, headers: reply.headers, text, ...(movedTo && { movedTo: channel.hide(movedTo) }) };
  };
}

export function apiClient(target: ApiTarget, call: ToolCall, reach: Reach = { changes: 0 }): Api {
  const who = `the ${target.name} API`;

  async function request(method: Method, asked: ApiRequest): Promise<ApiReply> {
    refuseMethod(method, call.tool, reach);
    if (isSafePath(asked.path)) return apiSender(target, call, reach)(encodeRequest(method, asked));
    throw new Failure('invalid_input', `an argument cannot be sent to ${who} as part of a path`, { hint: PATH_RULE });
  }

  const sender =
    (method: Method): Send =>
    async (asked, schema) =>
      readJson(target, await request(method, asked), schema);

  return {
    get: sender('GET'),
    post: sender('POST'),
    put: sender('PUT'),
    patch: sender('PATCH'),
    delete: sender('DELETE'),
    request,
    read: (reply, schema) => readJson(target, reply, schema),
    // Kubernetes answers 406 to `text/plain` alone.
    text: async (asked) =>
      readText(target, await request('GET', { ...asked, headers: { accept: '*/*', ...asked.headers } })),
    async find(asked, schema) {
      if (!isSafePath(asked.path)) {
        const hint = `An id with / \\ % ? # or ; is never sent to ${who}. If a search gave it, use that passage or its url.`;
        throw new Failure('not_found', 'not found', { hint });
      }
      const reply = await request('GET', asked);
      return reply.status === 403 || reply.status === 404 ? undefined : readJson(target, reply, schema);
    },
  };
}
