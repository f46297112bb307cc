// What a warm call's speed rests on and a clock is not needed for: the requests that it makes.
import { expect, onTestFinished, test, vi } from 'vitest';
import { SAMPLE_NOTES } from '../lib/services/notes/sources/sample.ts';
import { startMockIssuer } from './support/mock-issuer.ts';
import { startTableProxy } from './support/table-proxy.ts';
import { ids, own, ownStack } from './support/use.ts';

test("a warm search makes three table calls, reads the notes' version once in 10 s, and asks the issuer nothing", async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: Math.floor(Date.now() / 60_000) * 60_000 });
  onTestFinished(() => vi.useRealTimers());
  const issuer = await own(startMockIssuer());
  const stack = await ownStack({ notes: SAMPLE_NOTES, settings: { NOTES_ISSUER: issuer.url } });
  const proxy = await own(startTableProxy(stack.parts.dynamodb.url));
  const watched = { AWS_ENDPOINT_URL_DYNAMODB: proxy.url };
  Object.assign(stack.handlers, { gateway: stack.newGateway(watched), mcp: stack.newMcp(watched) });
  const token = await issuer.sign({
    aud: stack.url,
    sub: 'a',
    client_id: 'b',
    scope: 'notes:read',
    groups: ['oncall'],
  });

  async function callsOfSearch(afterMs) {
    vi.advanceTimersByTime(afterMs);
    proxy.calls.length = 0;
    issuer.requests.length = 0;
    expect(ids(await stack.call('search_notes_tool', { query: 'deploy' }, { token }))).toEqual(['n2']);
    return [
      ...proxy.calls.map(
        ({ operation, input }) => `${input.TableName ?? Object.keys(input.RequestItems)} ${operation}`,
      ),
      ...issuer.requests,
    ].sort();
  }

  // The two calls to `callers` are one wait, as test/callers shows; the audit record is the other.
  const warm = ['audit PutItem', 'callers BatchGetItem', 'callers UpdateItem'];
  expect(await callsOfSearch(0)).toContain('/keys');
  expect(await callsOfSearch(0)).toEqual(warm);
  expect(await callsOfSearch(9999)).toEqual(warm);
  expect(await callsOfSearch(1)).toEqual([...warm, 'notes GetItem']);
  expect(await callsOfSearch(9999)).toEqual(warm);
});
