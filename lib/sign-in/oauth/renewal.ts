import { setTimeout as sleep } from 'node:timers/promises';
import { outage } from '../../core/failure.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import type { Records } from '../../stores/grants.ts';

const PAUSE_MS = 100;

/** Tries until it gets something, while another instance does `work`. */
export async function waitFor<Value>(work: string, attempt: () => Promise<Value | undefined>): Promise<Value> {
  for (let waited = 0; waited < TIMEOUTS.otherInstance; waited += PAUSE_MS) {
    const value = await attempt();
    if (value !== undefined) return value;
    await sleep(PAUSE_MS);
  }
  throw outage(`${work} is still running`, undefined);
}

/** Longer than the Lambda can run, so that no lock passes on while its holder still works. */
const LOCK_SECONDS = 26;

/**
 * Changes `value` as it learns, and tells whether it still stands. It should `save` a rotated refresh token at once,
 * since the Lambda may die in the next step. If it throws, what it has changed so far is kept.
 */
export type Renew<Value> = (value: Value, save: () => Promise<unknown>) => Promise<boolean>;

/**
 * Renews a record on one instance at a time: a provider that rotates refresh tokens takes two uses of one for a theft.
 * Those who wait share the answer once `isRenewed` holds. It gives `undefined` if the record is gone, or no longer stands.
 */
export async function renewOnce<Value>(
  records: Records<Value>,
  id: string,
  isRenewed: (value: Value) => boolean,
  renew: Renew<Value>,
): Promise<Value | undefined> {
  async function whileLocked(value: Value): Promise<Value | undefined> {
    let stands = true;
    try {
      stands = isRenewed(value) || (await renew(value, () => records.replace(id, value, LOCK_SECONDS)));
    } finally {
      if (stands) stands = await records.replace(id, value);
      else await records.remove(id);
    }
    return stands ? value : undefined;
  }

  const outcome = await waitFor('another refresh of this sign-in', async () => {
    const isOurs = await records.lock(id, LOCK_SECONDS);
    const value = (await records.get(id))?.value;
    if (value !== undefined && isOurs) return { value: await whileLocked(value) };
    return value === undefined || isRenewed(value) ? { value } : undefined;
  });
  return outcome.value;
}
