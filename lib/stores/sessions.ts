import { createHash, randomUUID } from 'node:crypto';
import type { Item, Table } from '../platform/aws/table.ts';

const KEEP_DAYS = 30;

/** What the gateway agreed with a remote server for one client. */
export interface Session {
  /** The protocol's revision. */
  version: string;
  /** The server's own id. The gateway never takes it from a client. */
  upstreamId?: string | undefined;
}

export interface Sessions {
  /** Gives the id for the client, which is new unless one is named. */
  open(session: Session, id?: string): Promise<string>;
  find(id: string): Promise<Session | undefined>;
  end(id: string): Promise<void>;
}

/** One principal's sessions at one service. Both are part of the key, so for anyone else an id names nothing. */
export function principalSessions(callers: Table, service: string, principal: string, now: number): Sessions {
  const sessionKey = (id: string): Item => ({
    pk: {
      S: `session#${createHash('sha256')
        .update(JSON.stringify([service, principal, id]))
        .digest('base64url')}`,
    },
  });
  const seconds = Math.floor(now / 1000);
  return {
    async open(session, id = randomUUID()) {
      const expires = { N: String(seconds + KEEP_DAYS * 86_400) };
      await callers('PutItem', { Item: { ...sessionKey(id), session: { S: JSON.stringify(session) }, expires } });
      return id;
    },
    async find(id) {
      const { Item } = await callers('GetItem', { Key: sessionKey(id), ConsistentRead: true });
      // DynamoDB can take days to delete what has expired.
      return Number(Item?.expires?.N) > seconds ? JSON.parse(Item?.session?.S ?? '') : undefined;
    },
    end: async (id) => void (await callers('DeleteItem', { Key: sessionKey(id) })),
  };
}
