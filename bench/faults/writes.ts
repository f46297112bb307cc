// A tool that writes, to an OpenAPI service and to a remote MCP server, with a fault at each step of the call.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { openapi, remote } from '../../lib/index.ts';
import { toolCall } from '../../test/support/events.ts';
import { json, objectOf, STRING, writeSpec } from '../../test/support/openapi.ts';
import { tempFolder } from '../../test/support/processes.ts';
import { startRemoteServer } from '../../test/support/remote-server.ts';
import { atEveryStep, faultsIn, STOPS, tally } from './every-step.ts';
import { startKillableStack } from './killable-stack.ts';

/** A repeated request could not reach a server that stays down, and so would go unseen. */
const RESTART = { fault: 'a server restarts before it answers', after: (part) => part.stop().then(part.resume) };

/** Each service has one tool, `echo`, which writes its `text`. */
function configFor(api, server, folder) {
  const spec = writeSpec(folder, { '/comments': { post: { requestBody: json(objectOf({ text: STRING })) } } });
  const before = ({ url }) => ({ allow: ['platform'], api: { url, credential: 'none' } });
  const echo = {
    operation: 'POST /comments',
    arguments: ['text'],
    description: 'Adds a comment.',
    writes: true,
    approval: 'none',
  };
  return {
    services: {
      openapi: openapi({ ...before(api), spec, tools: { echo } }),
      remote: remote({ ...before(server), tools: { echo: { writes: true, approval: 'none' } } }),
    },
  };
}

/** What the caller is told. API Gateway's own error for a dead Lambda tells nothing. */
function toldBy(answer) {
  if (!answer.includes('"jsonrpc"')) return 'no answer';
  if (answer.includes('the outcome is unknown')) return 'unknown';
  const { result } = JSON.parse(answer);
  return result && !result.isError ? 'done' : 'not done';
}

function judge({ told, times, records }, where) {
  assert.ok(times <= 1, `${where}: the write happened ${times} times`);
  assert.ok(records.length <= 1, `${where}: the call has ${records.length} audit records`);
  const outcome = records[0]?.outcome;
  if (times === 1) {
    assert.ok(['ok', 'unknown'].includes(outcome), `${where}: the write happened, and its audit record is ${outcome}`);
    assert.notEqual(told, 'not done', `${where}: the write happened, and the caller was invited to repeat it`);
  } else {
    assert.ok(told !== 'done' && outcome !== 'ok', `${where}: a write that never happened counts as done`);
  }
}

export async function breakWrites() {
  const posted = [];
  const api = await serve(0, ({ body }) => ({ status: 201, body: { id: posted.push(JSON.parse(body).text) } }));
  const server = await startRemoteServer();
  const folder = tempFolder();
  const settings = { NOTES_RATE_LIMIT: '100000' };
  const stack = await startKillableStack({ config: configFor(api, server, folder.path), settings });
  const { dynamodb: table, functionUrl } = stack.parts;
  const withFault = faultsIn({ table, functionUrl, api, server });
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${await stack.token('platform-dev')}` };

  async function write(service, text) {
    const body = JSON.stringify(toolCall('echo', { text }));
    const response = await fetch(new URL(`/${service}/mcp`, stack.url), { method: 'POST', headers, body });
    return toldBy(await response.text());
  }

  async function attempt(service, fault, at) {
    const text = `comment ${randomUUID()}`;
    const { result: told, step } = await withFault(fault, at, () => write(service, text));
    const where = `${service}, ${fault.fault}, step ${at} (${step})`;
    assert.equal(await write(service, 'the next one'), 'done', `${where}: the service did not come back`);

    const written = [...posted, ...server.received('tools/call').map(({ message }) => message.params.arguments.text)];
    const records = (await stack.audit({ service })).filter((record) => record.arguments.text === text);
    judge({ told, times: written.filter((one) => one === text).length, records }, where);
    return step && told;
  }

  const killed = (lambda, after) => ({ fault: `the ${lambda} is killed`, after });
  const faults = [RESTART, ...STOPS, killed('gateway', stack.kill.gateway)];
  const faultsOf = { openapi: [...faults, killed('MCP Lambda', stack.kill.mcp)], remote: faults };
  const rows = [];
  try {
    for (const [service, all] of Object.entries(faultsOf)) {
      assert.equal(await write(service, 'the first one'), 'done');
      for (const fault of all) {
        const outcomes = await atEveryStep((at) => attempt(service, fault, at));
        rows.push({ 'write to': service, fault: fault.fault, ...tally(outcomes) });
      }
    }
    return rows;
  } finally {
    await Promise.all([stack, api, server, folder].map((part) => part.stop()));
  }
}
