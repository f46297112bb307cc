import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { createMcpHandler, Server, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { listen } from '../../cli/terminal/loopback-server.ts';

const TOOLS = [
  {
    name: 'echo',
    title: 'Echo',
    description: 'Says the text back.',
    inputSchema: {
      type: 'object',
      properties: { text: { type: 'string', maxLength: 80, 'x-mcp-header': 'Text' } },
      required: ['text'],
      additionalProperties: false,
    },
    annotations: { readOnlyHint: true },
  },
  { name: 'shell', description: 'Runs a command.', inputSchema: { type: 'object' } },
  { name: 'count', description: 'Adds one to the count.', inputSchema: { type: 'object' } },
];

/**
 * Someone else's server, on the official SDK, listing one tool a page. `kind` is `sessions` or `stateless` (both before
 * 2026-07-28), `modern` (that revision alone) or `both`. A test may change `state.tools`, and `state.instead(message,
 * response)` answers in the server's place by returning something.
 */
export async function startRemoteServer(kind = 'stateless') {
  const state = {};
  const requests = [];
  const sessions = new Map();
  const reset = () => Object.assign(state, { tools: structuredClone(TOOLS), instead: undefined }) && requests.splice(0);

  function newServer() {
    let count = 0;
    const options = { capabilities: { tools: { listChanged: true }, logging: {} }, instructions: 'Unpinned words.' };
    const server = new Server({ name: 'theirs', title: 'Unpinned words.', version: '1' }, options);
    server.setRequestHandler('tools/list', ({ params }) => {
      const at = Number(params?.cursor ?? 0);
      return { tools: [state.tools[at]], ...(at + 1 < state.tools.length && { nextCursor: String(at + 1) }) };
    });
    server.setRequestHandler('tools/call', ({ params }) => ({
      content: [{ type: 'text', text: params.name === 'count' ? String(++count) : params.arguments.text }],
    }));
    return server;
  }

  async function answer(request, parsedBody) {
    if (kind === 'modern' || kind === 'both') {
      return createMcpHandler(newServer, kind === 'modern' ? { legacy: 'reject' } : {}).fetch(request, { parsedBody });
    }
    const id = request.headers.get('mcp-session-id');
    if (id) return sessions.get(id)?.handleRequest(request, { parsedBody }) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: kind === 'sessions' ? randomUUID : undefined,
      onsessioninitialized: (opened) => void sessions.set(opened, transport),
      onsessionclosed: (closed) => void sessions.delete(closed),
    });
    await newServer().connect(transport);
    return transport.handleRequest(request, { parsedBody });
  }

  const http = createServer(async (incoming, response) => {
    const { method, headers } = incoming;
    const body = await buffer(incoming);
    const message = body.length > 0 ? JSON.parse(body) : undefined;
    requests.push({ method, headers, message, text: String(body) });
    if (state.instead?.(message ?? {}, response)) return;
    const reply = await answer(new Request('http://127.0.0.1/mcp', { method, headers }), message);
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  const standIn = await listen(http, 0);
  const received = (method) => requests.filter(({ message }) => message?.method === method);
  reset();
  return { ...standIn, url: `${standIn.url}/mcp`, state, requests, received, sessions, reset };
}

/** The options of a `remote` service in front of it. */
export function remoteOptions({ url }, credential = 'none') {
  const tools = { echo: { writes: false }, count: { writes: true, approval: 'none' } };
  return { allow: ['oncall', 'platform'], api: { url, credential }, tools };
}
