import {
  type CallToolResult,
  createMcpHandler,
  isLegacyRequest,
  ProtocolError,
  ProtocolErrorCode,
  type Tool as SdkTool,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import type { Answer, Incoming } from '../core/http.ts';
import type { Listing } from '../core/lock.ts';
import type { Message } from '../core/rpc/message.ts';

export const SERVER_NAME = 'notes-mcp-server';

const PROTOCOL_HEADER = /^(?:mcp-|last-event-id$)/;

interface Offer {
  listing: Listing;
  call(tool: string): Promise<CallToolResult>;
}

/** The SDK's low-level server, because its high-level one words argument errors itself and ours are contract. */
function createServer({ listing: { tools, instructions }, call }: Offer): Server {
  // With `listChanged`, `subscriptions/listen` would hold a buffered Lambda open for good.
  const options = { capabilities: { tools: { listChanged: false } }, instructions };
  const server = new Server({ name: SERVER_NAME, version: '1.0.0' }, options);
  server.setRequestHandler('tools/list', () => ({ tools: tools as SdkTool[] }));
  server.setRequestHandler('tools/call', ({ params }) => {
    if (tools.some(({ name }) => name === params.name)) return call(params.name);
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'no such tool');
  });
  return server;
}

async function read(response: Response): Promise<Answer> {
  return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
}

/** Answers one message with a server of its own, so that nothing of one caller is left for the next. */
export async function serveMcp(offer: Offer, message: Message, headers: Incoming['headers']): Promise<Answer> {
  const request = new Request('http://127.0.0.1/mcp', {
    method: 'POST',
    headers: {
      ...Object.fromEntries(Object.entries(headers).filter(([name]) => PROTOCOL_HEADER.test(name))),
      'content-type': 'application/json',
      // The answer is JSON whatever the client accepts, but the SDK gives 406 to anything less than both.
      accept: 'application/json, text/event-stream',
    },
  });
  const parsed = { parsedBody: message };

  if (!(await isLegacyRequest(request, message))) {
    const handler = createMcpHandler(() => createServer(offer), { legacy: 'reject' });
    return handler.fetch(request, parsed).then(read).finally(handler.close);
  }
  // The SDK's own fallback for revisions before 2026-07-28 answers in SSE; this transport answers in JSON.
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await createServer(offer).connect(transport);
  return read(await transport.handleRequest(request, parsed));
}
