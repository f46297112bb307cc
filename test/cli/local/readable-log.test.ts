import { expect, test } from 'vitest';
import { logReader } from '../../../cli/local/readable-log.ts';
import { rpc } from '../../support/events.ts';
import { sharedStack } from '../../support/use.ts';

const stack = sharedStack();

async function linesOf(work) {
  stack.logs.length = 0;
  await work();
  const entries = stack.logs.map((entry) => ({ ...entry, level: entry.level.toUpperCase(), timestamp: new Date() }));
  return entries.flatMap(logReader()).map((line) => line.replace(/^[\d:]+ | \(\d+ ms\)$/g, ''));
}

test.each([
  [() => stack.call('list_notes_tool', {}), ['platform-dev notes/list_notes_tool: ok']],
  [() => stack.call('list_notes_tool', { limit: 0 }), [expect.stringMatching(/list_notes_tool: refused, limit must/)]],
  [() => stack.send(rpc('tools/list')), []],
  [() => stack.send(rpc('tools/list'), { as: null }), [expect.stringMatching(/^HTTP 401: /)]],
])('a call leaves one line, and any other request one only if it fails (%#)', async (work, lines) => {
  expect(await linesOf(work)).toEqual(lines);
});

test('a call that waits for a person is not called refused', () => {
  const call = { name: 'ana', mcpService: 'cluster', tool: 'scale', outcome: 'refused', reason: 'approval needed' };
  expect(logReader()({ ...call, message: 'audit', timestamp: new Date(), durationMs: 5 })).toEqual([
    expect.stringMatching(/ ana cluster\/scale: approval needed \(5 ms\)$/),
  ]);
});
