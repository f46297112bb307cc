import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const TOKEN = 'stand-in-token';

/**
 * A JSON server on loopback, which keeps each exchange. A route gives its reply, or `undefined` for a 404. A test may set
 * `fault` to answer first, with `{ status, body, headers }` or 'hang up'.
 */
export async function startWiki(authorization, routes, errorBody) {
  const wiki = { exchanges: [], fault: undefined };

  function answer(request) {
    const error = (status) => ({ status, body: errorBody(status) });
    if (request.headers.authorization !== authorization) return error(401);
    for (const [route, reply] of Object.entries(routes)) {
      const found = new RegExp(`^${route.replace('ID', '([\\w-]+)')}$`).exec(
        `${request.method} ${request.url.pathname}`,
      );
      const body = found && reply(request, found[1]);
      if (typeof body === 'number') return error(body);
      if (body) return { status: 200, body };
    }
    return error(404);
  }

  const server = createServer(async (incoming, response) => {
    const { method, headers } = incoming;
    const sent = await text(incoming);
    const request = {
      method,
      headers,
      url: new URL(incoming.url, wiki.url),
      body: sent ? JSON.parse(sent) : undefined,
    };
    const reply = wiki.fault?.(request, () => answer(request)) || answer(request);
    wiki.exchanges.push({ request, reply, time: Date.now() });
    if (reply === 'hang up') return response.destroy();
    const body = reply.body ?? errorBody(reply.status);
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(wiki, {
    url: `http://127.0.0.1:${server.address().port}`,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  });
}
