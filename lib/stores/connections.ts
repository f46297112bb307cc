import { type Item, itemsUnder, type Table } from '../platform/aws/table.ts';

/** That a person has connected their account at a service's third party. The tokens are in the sign-in table. */
export interface Connection {
  principal: string;
  name: string;
  service: string;
  /** An ISO time. */
  since: string;
}

const PREFIX = 'connected#';

function connectionKey(principal: string, service: string): Item {
  return { pk: { S: `${PREFIX}${service}#${principal}` } };
}

/** `expires` is in seconds since 1970. */
export async function noteConnection(callers: Table, connection: Connection, expires: number): Promise<void> {
  const attributes = { connection: { S: JSON.stringify(connection) }, expires: { N: String(expires) } };
  await callers('PutItem', { Item: { ...connectionKey(connection.principal, connection.service), ...attributes } });
}

export async function dropConnection(callers: Table, principal: string, service: string): Promise<void> {
  await callers('DeleteItem', { Key: connectionKey(principal, service) });
}

/** The services at which a person holds a grant, whether or not the config still has them. */
export async function connectedServices(callers: Table, principal: string): Promise<string[]> {
  const services: string[] = [];
  for await (const { connection } of itemsUnder(callers, PREFIX)) {
    const stored: Connection = JSON.parse(connection?.S ?? '{}');
    if (stored.principal === principal) services.push(stored.service);
  }
  return services;
}

/** Who is connected to what, by principal and then service. What a revocation has ended is left out. */
export async function listConnections(callers: Table): Promise<Connection[]> {
  const connections: Connection[] = [];
  const revocations = new Map<string | undefined, string | undefined>();
  for await (const { pk, connection, since, expires } of itemsUnder(callers, PREFIX, 'ended#')) {
    if (!connection?.S) revocations.set(pk?.S, since?.S);
    else if (Number(expires?.N) * 1000 > Date.now()) connections.push(JSON.parse(connection.S));
  }
  return connections
    .filter(({ principal, since }) => since > (revocations.get(`ended#${principal}`) ?? ''))
    .sort((a, b) => a.principal.localeCompare(b.principal) || a.service.localeCompare(b.service));
}
