import { expect, test } from 'vitest';
import { hosted, tool } from '../../lib/index.ts';
import { personalStack } from '../sign-in/accounts/stack.ts';
import { rpc } from '../support/events.ts';
import { ownStack } from '../support/use.ts';
import { decideAt } from './approver.ts';

const stack = personalStack();

test('a call that is stopped for want of an account keeps its approval, for one run', async () => {
  const ask = () => stack.ask('me_approved', { service: 'described' });
  await decideAt((await ask()).url, { account: 'platform-dev' });
  const { error, url } = await ask();
  expect(error).toBe('account not connected');
  await stack.browser().connect(url);
  expect((await ask()).user).toBe('kim');
  expect((await ask()).error).toBe('approval needed');
});

test('a job is refused at once, and nobody is asked, where the tool needs a personal account', async () => {
  const api = {
    url: stack.party.url,
    credential: { personal: { authorizeUrl: stack.party.url, tokenUrl: stack.party.url, clientId: 'app' } },
  };
  const tools = [
    tool({ name: 'close', description: 'Closes.', writes: true, approval: { by: ['platform'] }, run: () => 1 }),
  ];
  const jobs = await ownStack({ config: { services: { tickets: hosted({ allow: ['oncall'], api, tools }) } } });
  const { value } = await jobs.call('close', {}, { as: 'nightly-job', service: 'tickets' });
  expect(value).toEqual({ error: expect.stringContaining('a service account has none'), hint: expect.any(String) });
});

test.each([
  ['tickets', 'me'],
  ['pager', 'count'],
])('a client that opens URLs is asked to connect its account for %s', async (service, name) => {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': { elicitation: { url: {} } },
  };
  const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': name };
  const call = async (more) =>
    (await stack.send(rpc('tools/call', { name, arguments: {}, _meta, ...more }), { service, headers })).json.result;
  const { resultType, inputRequests, requestState } = await call();
  expect([resultType, inputRequests.page.params.url]).toEqual(['input_required', expect.stringContaining('/connect/')]);
  const again = await call({ requestState, inputResponses: { page: { action: 'cancel' } } });
  expect(JSON.parse(again.content[0].text).error).toBe('account not connected');
});
