// With TABLE_CALLS naming a file, every call that a Lambda of any in-process stack makes to a table is added to it.
// test/cli/deploy/roles.test.ts judges them, so the rare paths that other tests take are held to the roles too.
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync } from 'node:fs';

const file = process.env.TABLE_CALLS;

/** A name that no stack has, by which a test makes a table fail. No role is meant to allow it. */
export const ABSENT_TABLE = 'absent';

function note({ request }) {
  const by = /^\/called-by\/(\w+)$/.exec(request.url)?.[1];
  if (!by) return;
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    const { TableName, IndexName, RequestItems, Key, Item } = JSON.parse(String(Buffer.concat(chunks)));
    if (TableName === ABSENT_TABLE) return;
    const input = { TableName, IndexName, RequestItems, Key: Key ?? (Item && { pk: Item.pk }) };
    const operation = request.headers['x-amz-target'].split('.')[1];
    appendFileSync(file, `${JSON.stringify({ by, operation, input })}\n`);
  });
}

if (file) subscribe('http.server.request.start', note);

/** A Lambda's settings, with an endpoint whose path says who is calling. The table ignores it. */
export function calledBy(by, settings) {
  if (!file) return settings;
  return { ...settings, AWS_ENDPOINT_URL_DYNAMODB: `${settings.AWS_ENDPOINT_URL_DYNAMODB}/called-by/${by}` };
}
