import { expect, onTestFinished, test, vi } from 'vitest';
import { PAUSES } from '../../lib/core/timeouts.ts';
import { rotatingKeys } from '../../lib/identity/issuer.ts';
import { newKey } from '../support/mock-issuer.ts';

const [first, second] = [await newKey(), await newKey()];

/** An issuer that has the first key, and a clock that moves only when it is told to. */
async function fetchedOnce() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const issuer = { keys: [first.jwk], fetches: 0 };
  const keyFor = rotatingKeys(async () => {
    issuer.fetches++;
    return issuer.keys ? { keys: issuer.keys } : Promise.reject(new Error('down'));
  });
  const find = ({ kid }) => keyFor({ alg: 'ES256', kid }, {});
  await find(first);
  return { issuer, find, skip: (ms) => vi.setSystemTime(Date.now() + ms) };
}

test('any number of unknown key ids make one fetch in each pause', async () => {
  const { issuer, find, skip } = await fetchedOnce();
  skip(PAUSES.keys);
  for (let wave = 0; wave < 3; wave++) {
    const found = await Promise.allSettled(Array.from({ length: 20 }, (_, n) => find({ kid: `${wave} ${n}` })));
    expect(new Set(found.map(({ reason }) => reason?.code))).toEqual(new Set(['ERR_JWKS_NO_MATCHING_KEY']));
  }
  expect(issuer.fetches).toBe(2);
});

test('an unknown key id during an outage loses no key', async () => {
  const { issuer, find, skip } = await fetchedOnce();
  issuer.keys = undefined;
  skip(PAUSES.keys);
  await expect(find(second)).rejects.toThrow('down');
  expect(await find(first)).toMatchObject({ type: 'public' });
});

test('a retired key is refused after ten minutes, though no token has named its successor', async () => {
  const { issuer, find, skip } = await fetchedOnce();
  issuer.keys = [second.jwk];
  skip(599_000);
  expect(await find(first)).toMatchObject({ type: 'public' });
  skip(1000);
  await expect(find(first)).rejects.toMatchObject({ code: 'ERR_JWKS_NO_MATCHING_KEY' });
  expect(issuer.fetches).toBe(2);
});
