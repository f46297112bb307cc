import { setTimeout as sleep } from 'node:timers/promises';
import { outage } from '../../core/failure.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';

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
