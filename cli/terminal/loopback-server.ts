import { once } from 'node:events';
import { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Failure } from '../../lib/core/failure.ts';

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
