import { randomBytes, timingSafeEqual } from 'node:crypto';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono, type MiddlewareHandler } from 'hono';
import { html } from 'hono/html';
import { secureHeaders } from 'hono/secure-headers';
import { getMimeType } from 'hono/utils/mime';
import { Failure } from '../../lib/core/failure.ts';
import type { Target } from '../project/target.ts';
import { listen } from '../terminal/loopback-server.ts';
import { consoleApi } from './api.ts';
import { buildAssets, PAGE_HTML } from './assets.ts';
import { explain } from './faults.ts';
import type { FindStack } from './stack.ts';

function isSame(sent: string, key: string): boolean {
  const [a, b] = [Buffer.from(sent), Buffer.from(key)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/**
 * Lets through only what comes from the printed link. The key is the first part of every path, and not a cookie,
 * because a browser sends a cookie to every port of 127.0.0.1.
 */
function onlyFrom(link: URL): MiddlewareHandler {
  const key = link.pathname.split('/')[1] ?? '';
  const refuse = (why: string): never => {
    throw new Failure('forbidden', why, {
      hint: 'Open the link that "notes-mcp console" printed when it last started.',
    });
  };
  return ({ req }, next) => {
    if (req.header('host') !== link.host) refuse('this request names another host');
    if ((req.header('origin') ?? link.origin) !== link.origin) refuse('this request comes from another origin');
    if (!isSame(req.path.split('/')[1] ?? '', key)) refuse("this request lacks the console's key");
    return next();
  };
}

const [SELF, NONE] = [["'self'"], ["'none'"]];
const POLICY = { defaultSrc: SELF, formAction: SELF, baseUri: NONE, objectSrc: NONE, frameAncestors: NONE };

/** It links to nothing, since every other page and style is behind the key. */
const faultPage = (said: string): ReturnType<typeof html> => html`<!doctype html>
<html lang="en">
<meta name="color-scheme" content="light dark">
<title>notes-mcp</title>
<main><h1>The console cannot show this</h1><p>Cause: ${said}</p></main>`;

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
    .route(`${home}/api`, consoleApi(findStack, folder))
    .get(home, (c) => c.redirect(link))
    .on('GET', [`${home}/`, `${home}/:page{[a-z]+}`], (c) => c.html(PAGE_HTML))
    .onError((error, c) => {
      const [said, status] = [explain(error), error instanceof Failure ? error.kind.status : 503];
      return c.req.header('accept')?.includes('text/html')
        ? c.html(faultPage(said), status)
        : c.json({ error: said }, status);
    });
  for (const [name, text] of assets) {
    app.get(`${home}/${name}`, (c) => c.body(text, 200, { 'content-type': String(getMimeType(name)) }));
  }
  server.on('request', getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  return { link, stop };
}
