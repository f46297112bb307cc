import { once } from 'node:events';
import { createServer, type IncomingMessage, Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Failure } from '../../lib/core/failure.ts';
import type { Answer } from '../../lib/core/http.ts';
import { toResult } from '../../lib/platform/lambda.ts';

export const LOOPBACK = '127.0.0.1';

export interface StandIn {
  /** With no trailing slash. */
  url: string;
  /** Drops every connection and stops listening. Its state is kept. */
  stop(): Promise<void>;
  /** Listens again on the same port. */
  resume(): Promise<void>;
}

async function bind(server: Server, port: number): Promise<void> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (cause) {
    const taken = (cause as NodeJS.ErrnoException).code === 'EADDRINUSE';
    throw new Failure('unavailable', `port ${port} ${taken ? 'is already in use' : 'cannot be opened'}`, {
      hint: 'The stack takes seven ports in a row: choose another first one with --port.',
      cause,
    });
  }
}

/** Puts a server on the loopback address; port 0 picks a free one. */
export async function listen(server: Server, port: number): Promise<StandIn> {
  await bind(server, port);
  const bound = (server.address() as AddressInfo).port;
  return {
    url: `http://${LOOPBACK}:${bound}`,
    stop: () =>
      new Promise((resolve) => {
        // Not `server.close`: dynalite's would close its database too.
        Server.prototype.close.call(server, () => resolve());
        server.closeAllConnections();
      }),
    resume: () => bind(server, bound),
  };
}

export interface LocalRequest {
  method: string;
  /** The path and query, as they were sent. */
  target: string;
  headers: Record<string, string>;
  body: Buffer;
}

async function read(request: IncomingMessage): Promise<LocalRequest> {
  const headers = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, String(value)]));
  return {
    method: request.method ?? 'GET',
    target: request.url ?? '/',
    headers,
    body: Buffer.concat(await request.toArray()),
  };
}

/** A loopback server whose whole behaviour is one function. */
export function serve(port: number, answer: (request: LocalRequest) => Answer | Promise<Answer>): Promise<StandIn> {
  const server = createServer(async (request, response) => {
    const failed: Answer = { status: 502, body: 'Internal Server Error' };
    const answered = await read(request)
      .then(answer)
      .catch(() => failed);
    const { statusCode, headers, body } = toResult(answered);
    response.writeHead(statusCode, headers).end(body);
  });
  return listen(server, port);
}
