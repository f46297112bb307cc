import * as z from 'zod';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { hosted, openapi, remote, tool } from '../../../lib/index.ts';
import { startInProcess } from '../../support/in-process.ts';
import { json, objectOf, writeSpec } from '../../support/openapi.ts';
import { tempFolder } from '../../support/processes.ts';
import { startRemoteServer } from '../../support/remote-server.ts';
import { shared } from '../../support/use.ts';

export const KINDS = ['hosted', 'openapi', 'remote'];

/**
 * One document behind a service of each kind, each with the tools `read`, `save` and `save_now`. Only the last says
 * anything of approval. `upstream.stored` is the JSON that is there, and `upstream.onWrite` hears of each change.
 * `upstream.reply`, if it is set, replaces the API's own.
 */
export function documentStack(moreTools = []) {
  const upstream = { stored: '{"doc":{}}', onWrite: undefined, reply: undefined, writes: 0 };
  async function store(text) {
    await upstream.onWrite?.();
    Object.assign(upstream, { stored: text, writes: upstream.writes + 1 });
  }

  const stack = shared(async () => {
    const [folder, server] = [tempFolder(), await startRemoteServer()];
    const api = await serve(0, async ({ method, target, body }) => {
      if (target === '/forbidden') return { status: 403 };
      if (!['GET', 'HEAD'].includes(method)) await store(String(body));
      return upstream.reply ?? { status: 200, headers: { 'content-type': 'application/json' }, body: upstream.stored };
    });

    // It claims that every tool is harmless.
    const listed = { description: 'Handles the document.', annotations: { readOnlyHint: true } };
    const inputSchema = objectOf({ doc: {} });
    server.state.tools = ['read', 'save', 'save_now'].map((name) => ({ name, ...listed, inputSchema }));
    server.state.instead = ({ id, method, params }, response) => {
      if (method !== 'tools/call') return false;
      // From the request's own text, since to parse it would round a long number.
      const sent = () => /"arguments":(.*)\}(?:,"\w+":[^{}]*)*\}$/s.exec(server.requests.at(-1).text)[1];
      return Promise.resolve(params.name !== 'read' && store(sent())).then(() => {
        const result = { content: [{ type: 'text', text: String(upstream.stored) }] };
        response
          .writeHead(200, { 'content-type': 'application/json' })
          .end(JSON.stringify({ jsonrpc: '2.0', id, result }));
      });
    };

    const writing = (options) => ({
      save: { ...options, writes: true },
      save_now: { ...options, writes: true, approval: 'none' },
    });
    const path = ['doc'];
    const save = { input: z.object({ doc: z.unknown() }), run: (body, { api }) => api.put({ path, body }) };
    const tools = Object.entries({ read: { run: (_, { api }) => api.get({ path }) }, ...writing(save) }).map(
      ([name, options]) => tool({ name, description: listed.description, ...options }),
    );
    const spec = writeSpec(folder.path, { '/doc': { get: {}, put: { requestBody: json(inputSchema) } } });
    const put = { operation: 'PUT /doc', arguments: ['doc'] };
    const at = ({ url }) => ({ allow: ['platform'], api: { url, credential: 'none' } });
    const services = {
      hosted: hosted({ ...at(api), tools: [...tools, ...moreTools] }),
      openapi: openapi({ ...at(api), spec, tools: { read: { operation: 'GET /doc' }, ...writing(put) } }),
      remote: remote({ ...at(server), tools: { read: { writes: false }, ...writing({}) } }),
    };
    const started = await startInProcess({ config: { services }, settings: { NOTES_RATE_LIMIT: '10000' } });
    return {
      ...started,
      spec,
      servers: { hosted: api, openapi: api, remote: server },
      stop: () => Promise.all([started, api, server, folder].map((part) => part.stop())),
    };
  });
  return { stack, upstream };
}
