import {
  type CallToolResult,
  classifyInboundRequest,
  createMcpHandler,
  InMemoryTransport,
  type JSONRPCMessage,
  ProtocolError,
  ProtocolErrorCode,
  type Tool as SdkTool,
  Server,
  SUPPORTED_PROTOCOL_VERSIONS,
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

/** Whether it is a request of a revision before 2026-07-28 that the SDK's HTTP transport would pass on as it is. */
function isPlainRequest(body: Message, { 'mcp-protocol-version': revision }: Incoming['headers']): boolean {
  const isKnown = revision === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(revision);
  const route = classifyInboundRequest({ httpMethod: 'POST', protocolVersionHeader: revision, body });
  return route.kind === 'legacy' && (route.reason === 'initialize' || (route.reason === 'no-claim' && isKnown));
}

/** The SDK's HTTP handler would answer these in SSE, and its `Request` and `Response` cost more than a search does. */
async function askInMemory(server: Server, request: Message): Promise<Answer> {
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await server.connect(theirs);
  return new Promise((resolve, reject) => {
    ours.onmessage = (body) => resolve({ status: 200, body });
    ours.send(request as JSONRPCMessage).catch(reject);
  });
}

/** Answers one message with a server of its own, so that nothing of one caller is left for the next. */
export async function serveMcp(offer: Offer, message: Message, headers: Incoming['headers']): Promise<Answer> {
  if (isPlainRequest(message, headers)) return askInMemory(createServer(offer), message);
  const request = new Request('http://127.0.0.1/mcp', {
    method: 'POST',
    headers: {
      ...Object.fromEntries(Object.entries(headers).filter(([name]) => PROTOCOL_HEADER.test(name))),
      'content-type': 'application/json',
      // The answer is JSON whatever the client accepts, but the SDK gives 406 to anything less than both.
      accept: 'application/json, text/event-stream',
    },
  });
  const handler = createMcpHandler(() => createServer(offer));
  try {
    const response = await handler.fetch(request, { parsedBody: message });
    return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
  } finally {
    await handler.close();
  }
}
