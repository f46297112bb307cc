import { testClient } from 'notes-mcp/testing';
import { expect, test } from 'vitest';
import config from './notes-mcp.config.ts';

// A call goes through the gateway's own validation, rules, redaction and cut. No stack needs to be running.
const oncall = testClient(config, { as: 'oncall-dev' });

test('the on-call team can list its notes', async () => {
  const result = await oncall.call('notes', 'list_notes_tool', {});
  expect(JSON.parse(result.content[0].text)).toContainEqual(expect.objectContaining({ owner: 'oncall' }));
});
