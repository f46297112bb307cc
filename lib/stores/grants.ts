import { createHash } from 'node:crypto';
import { asOutage } from '../core/failure.ts';
import type { JsonObject } from '../core/json.ts';
import { type Item, type Table, writeIf } from '../platform/aws/table.ts';
import { decrypt, encrypt } from './encryption.ts';

/** The records of one kind in the sign-in table. Times are in seconds since 1970. */
export interface Records<Value> {
  put(id: string, value: Value, expires: number): Promise<void>;
  /** `false` if there is one already. */
  add(id: string, value: Value, expires: number): Promise<boolean>;
  /** Changes the value, and unlocks it unless `lockSeconds` are given. `false` if the record has been removed. */
  replace(id: string, value: Value, lockSeconds?: number): Promise<boolean>;
  get(id: string): Promise<{ value: Value; expires: number; usedAt: number | undefined } | undefined>;
  remove(id: string): Promise<void>;
  extend(id: string, expires: number): Promise<void>;
  /** Notes the time of the first use. Of any number of callers, one gets `true`. */
  use(id: string): Promise<boolean>;
  /** `false` if the record is gone, or locked already. */
  lock(id: string, seconds: number): Promise<boolean>;
}

export type GrantStore = <Value>(kind: string) => Records<Value>;

export function epochSeconds(): number {
  return Math.floor(Date.now() / 1000);
}

/**
 * What the sign-in Lambda remembers. An id may be a code or a token, so only its hash is stored; every value is
 * encrypted. A record that has expired, or that `key` cannot open, counts as absent.
 *
 * An item's `pk` is `KIND#HASH`, and its attributes are `encrypted`, `expires`, `usedAt` and `lockedUntil`. The kinds:
 * - `Client`, `Interaction`, `AuthorizationCode`, `Grant`, `RefreshToken`: oidc-provider's own records
 * - `ClientDocument`: the last copy of a client's metadata document
 * - `Decision`: the answer to a consent page
 * - `Trip`, `TripAnswer`, `TripEnding`: a browser's visit to the provider, each answer to it, and how that ended
 * - `ProviderSession`: a sign-in, with the provider's tokens
 * - `Browser`, `Assistants`, `AssistantUse`: a browser's sign-in, a person's assistants, and each one's last use
 * - `Account`: a person's grant at a third party
 * - `AccountFlow`, `UnfinishedFlow`, `AccountOutcome`: an attempt to connect an account, and how it ended
 * - `Registration`: the stack's own client at a third party
 * - `Services`: when each service with personal accounts came into the config
 */
export function grantStore(table: Table, key: Buffer): GrantStore {
  const unanswered = asOutage('the sign-in table did not answer');
  const run: Table = (operation, input) => table(operation, input).catch(unanswered);
  const write = (operation: 'PutItem' | 'UpdateItem', input: JsonObject): Promise<boolean> =>
    writeIf(table, operation, input).catch(unanswered);

  return <Value>(kind: string): Records<Value> => {
    const hashedKey = (id: string): string => `${kind}#${createHash('sha256').update(id).digest('base64url')}`;
    const itemKey = (id: string): Item => ({ pk: { S: hashedKey(id) } });

    function setTime(id: string, name: string, time: number, condition: string, values = {}): Promise<boolean> {
      return write('UpdateItem', {
        Key: itemKey(id),
        UpdateExpression: `SET ${name} = :time`,
        ConditionExpression: `attribute_exists(pk) AND (${condition})`,
        ExpressionAttributeValues: { ':time': { N: String(time) }, ...values },
      });
    }

    function toItem(id: string, value: Value, expires: number): Item {
      return { ...itemKey(id), encrypted: { B: encrypt(key, hashedKey(id), value) }, expires: { N: String(expires) } };
    }

    return {
      put: async (id, value, expires) => void (await run('PutItem', { Item: toItem(id, value, expires) })),
      add: (id, value, expires) =>
        write('PutItem', {
          Item: toItem(id, value, expires),
          ConditionExpression: 'attribute_not_exists(pk) OR expires <= :now',
          ExpressionAttributeValues: { ':now': { N: String(epochSeconds()) } },
        }),
      replace: (id, value, lockSeconds) =>
        write('UpdateItem', {
          Key: itemKey(id),
          UpdateExpression: 'SET encrypted = :value, lockedUntil = :time',
          ConditionExpression: 'attribute_exists(pk)',
          ExpressionAttributeValues: {
            ':value': { B: encrypt(key, hashedKey(id), value) },
            ':time': { N: String(lockSeconds ? epochSeconds() + lockSeconds : 0) },
          },
        }),
      async get(id) {
        const item = (await run('GetItem', { Key: itemKey(id), ConsistentRead: true })).Item;
        const expires = Number(item?.expires?.N ?? 0);
        // DynamoDB may keep an expired item for days.
        if (expires <= epochSeconds()) return undefined;
        const value = decrypt(key, hashedKey(id), item?.encrypted?.B ?? '') as Value | undefined;
        return value === undefined ? undefined : { value, expires, usedAt: item?.usedAt && Number(item.usedAt.N) };
      },
      remove: async (id) => void (await run('DeleteItem', { Key: itemKey(id) })),
      extend: async (id, expires) => void (await setTime(id, 'expires', expires, 'expires < :time')),
      use: (id) => setTime(id, 'usedAt', epochSeconds(), 'attribute_not_exists(usedAt)'),
      lock(id, seconds) {
        const now = epochSeconds();
        const isFree = 'attribute_not_exists(lockedUntil) OR lockedUntil < :now';
        return setTime(id, 'lockedUntil', now + seconds, isFree, { ':now': { N: String(now) } });
      },
    };
  };
}
