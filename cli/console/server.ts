import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { getMimeType } from 'hono/utils/mime';
import { Failure } from '../../lib/core/failure.ts';
import type { Target } from '../project/target.ts';
import { listen } from '../terminal/loopback-server.ts';
import { api } from './api.ts';
import { buildAssets, PAGE_HTML } from './assets.ts';
import { explain } from './faults.ts';
import { onlyFrom } from './guard.ts';
import type { FindStack } from './stack.ts';

const [SELF, NONE] = [["'self'"], ["'none'"]];
const POLICY = { defaultSrc: SELF, formAction: SELF, baseUri: NONE, objectSrc: NONE, frameAncestors: NONE };

export interface ConsoleOptions {
  /** By default, a free one. */
  port?: number | undefined;
  /** The project's folder. */
  folder?: string;
  /** By default, the stack is taken never to change. */
  findStack?: FindStack;
  /** What the commands that a page suggests need to act on this stack. */
  flags?: string;
}

export interface RunningConsole {
  /** It holds the key. */
  link: string;
  stop(): Promise<void>;
}

export async function startConsole(target: Target, options: ConsoleOptions = {}): Promise<RunningConsole> {
  const { port = 0, folder = '.', findStack = async () => target, flags = '' } = options;
  const assets = await buildAssets({ stage: target.stage.isLocal ? undefined : target.stage.name, flags });
  const server = createServer();
  const { url, stop } = await listen(server, port).catch(({ message }: Error) => {
    throw new Failure('unavailable', message, {
      hint: 'Choose another with --port, or leave that out for a free one.',
    });
  });
  const home = `/${randomBytes(24).toString('base64url')}`;
  const link = `${url}${home}/`;

  const app = new Hono()
    .use(secureHeaders({ contentSecurityPolicy: POLICY, strictTransportSecurity: false }))
    .use(onlyFrom(new URL(link)))
    .use((c, next) => {
      c.header('cache-control', 'no-store');
      return next();
    })
    .route(`${home}/api`, api(findStack, folder))
    .get(home, (c) => c.redirect(link))
    .on('GET', [`${home}/`, `${home}/:page{[a-z]+}`], (c) => c.html(PAGE_HTML))
    .onError((error, c) => c.json({ error: explain(error) }, error instanceof Failure ? error.kind.status : 503));
  for (const [name, text] of assets) {
    app.get(`${home}/${name}`, (c) => c.body(text, 200, { 'content-type': String(getMimeType(name)) }));
  }
  server.on('request', getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  return { link, stop };
}
