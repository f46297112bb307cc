import type { JsonObject } from '../../core/json.ts';
import { AwsError, type AwsService } from './service.ts';

/** An item as DynamoDB's wire format has it; `B` is base64. */
export type Item = Record<string, { S?: string; N?: string; B?: string; BOOL?: boolean } | undefined>;

interface Output {
  Item?: Item;
  Items?: Item[];
  Attributes?: Item;
  LastEvaluatedKey?: Item;
  Responses?: Record<string, Item[]>;
  UnprocessedKeys?: JsonObject;
}

type Operation = 'GetItem' | 'BatchGetItem' | 'PutItem' | 'UpdateItem' | 'DeleteItem' | 'Query' | 'Scan';

/** Runs one operation on one table, once. */
export type Table = (operation: Operation, input: JsonObject) => Promise<Output>;

export function table(dynamodb: AwsService, name: string): Table {
  return (operation, input) =>
    dynamodb<Output>(
      operation,
      operation === 'BatchGetItem' ? { RequestItems: { [name]: input } } : { TableName: name, ...input },
    );
}

/** Those of `keys` that exist, read consistently in one request. */
export async function someItems(from: Table, keys: Item[]): Promise<Item[]> {
  const { Responses = {}, UnprocessedKeys = {} } = await from('BatchGetItem', { Keys: keys, ConsistentRead: true });
  // A throttled key is left out with no error, and must not pass for one that does not exist.
  if (Object.keys(UnprocessedKeys).length > 0) throw new Error('DynamoDB left some of the keys unread');
  return Object.values(Responses).flat();
}

/** Every item of a query or scan, fetching a page only when the one before it is used up. */
export async function* allItems(from: Table, operation: 'Query' | 'Scan', input: JsonObject): AsyncGenerator<Item> {
  let start: Item | undefined;
  do {
    const page = await from(operation, { ...input, ExclusiveStartKey: start });
    yield* page.Items ?? [];
    start = page.LastEvaluatedKey;
  } while (start);
}

/** Every item whose key begins with one of `prefixes`. It scans the table, so it is for operators. */
export function itemsUnder(from: Table, ...prefixes: string[]): AsyncGenerator<Item> {
  return allItems(from, 'Scan', {
    FilterExpression: prefixes.map((_, at) => `begins_with(pk, :prefix${at})`).join(' OR '),
    ExpressionAttributeValues: Object.fromEntries(prefixes.map((S, at) => [`:prefix${at}`, { S }])),
    ConsistentRead: true,
  });
}

/** Tells whether the write's condition held. */
export function writeIf(to: Table, operation: 'PutItem' | 'UpdateItem', input: JsonObject): Promise<boolean> {
  const isUnmet = (error: unknown) => error instanceof AwsError && error.type === 'ConditionalCheckFailedException';
  return to(operation, input).then(
    () => true,
    (error: unknown) => (isUnmet(error) ? false : Promise.reject(error)),
  );
}
