import { createServer, type IncomingMessage } from 'node:http';
import type { Answer } from '../../lib/core/http.ts';
import { toResult } from '../../lib/platform/lambda.ts';
import { listen, type StandIn } from './loopback-server.ts';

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
