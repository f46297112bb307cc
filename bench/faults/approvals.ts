// A write that needs approval, with a fault at each step of asking for it, of giving it, and of the call that uses it.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { approvalKey } from '../../lib/stores/approvals/items.ts';
import { decideAt, openPage } from '../../test/approval/approver.ts';
import { toolCall } from '../../test/support/events.ts';
import { post } from '../../test/support/processes.ts';
import { configFor } from './approvals.config.ts';
import { atEveryStep, faultsIn, STOPS, tally } from './every-step.ts';
import { startKillableStack } from './killable-stack.ts';

const ACCOUNT = 'platform-dev';
const PERSON = `person:${ACCOUNT}`;
const UNSURE = ['The call is running', 'The outcome is unknown'];

function judge(times, records, where) {
  const begun = records.filter(({ outcome }) => ['ok', 'unknown'].includes(outcome));
  assert.ok(times <= 1, `${where}: one approval made ${times} writes`);
  assert.ok(times === 0 || begun.length === 1, `${where}: the write has ${begun.length} audit records`);
  assert.ok(times === 1 || begun.every(({ outcome }) => outcome !== 'ok'), `${where}: no write counts as done`);
  for (const { approval } of begun) assert.equal(approval?.by, PERSON, `${where}: the approver is not on record`);
}

export async function breakApprovals() {
  const posted = [];
  const announced = [];
  const api = await serve(0, ({ method, body }) => ({
    status: 200,
    body: method === 'GET' ? { title: 'Disk full' } : { id: posted.push(JSON.parse(body).text) },
  }));
  const hook = await serve(0, ({ body }) => ({ status: 200, body: { id: announced.push(JSON.parse(body).url) } }));
  const stack = await startKillableStack({
    config: configFor(api.url),
    configPath: fileURLToPath(new URL('approvals.config.ts', import.meta.url)),
    settings: { NOTES_RATE_LIMIT: '100000' },
    secrets: { HOOK: hook.url },
  });
  const withFault = faultsIn({ table: stack.parts.dynamodb, functionUrl: stack.parts.functionUrl, api, hook });
  const token = await stack.token(ACCOUNT);

  /** Gives the link, if the call gets one. */
  async function call(text) {
    const url = new URL('/tickets/mcp', stack.url);
    return (await post(url, toolCall('comment', { text }), token).catch(() => ({}))).value?.url;
  }

  const { browser, proof } = await openPage(await call('the first one'), { account: ACCOUNT });

  /** The person approves one link and no other, and the assistant keeps repeating the call. */
  async function attempt(part, fault, at) {
    const text = `comment ${randomUUID()}`;
    const broken = (action) => withFault(fault, at, action);
    let trial = part === 'asking' && (await broken(() => call(text)));
    const url = await call(text);
    if (part === 'approving') trial = await broken(() => browser.request(url, { proof, decision: 'approve' }));
    assert.equal((await decideAt(url, { browser })).title, 'Approved', `${part}, ${fault.fault}, step ${at}`);
    if (part === 'running') trial = await broken(() => call(text));
    for (let repeat = 0; repeat < 2; repeat++) await call(text);

    const where = `${part}, ${fault.fault}, step ${at} (${trial.step})`;
    const times = posted.filter((one) => one === text).length;
    const records = (await stack.audit({ service: 'tickets' })).filter((record) => record.arguments.text === text);
    judge(times, records, where);
    assert.ok(times === 1 || part === 'running', `${where}: the approval was lost`);
    assert.ok(announced.filter((one) => one === url).length <= 1, `${where}: the request was announced twice`);
    const { title } = await openPage(url, { browser });
    assert.ok(
      [...UNSURE, ...(times === 1 ? ['The call ran'] : [])].includes(title),
      `${where}: the page says "${title}"`,
    );
    // Each last repeat asks anew, and those would soon be over the limit.
    await stack.tables.callers('DeleteItem', { Key: approvalKey('pending', PERSON) });
    return trial.step && (times === 1 ? 'ran once' : 'did not run');
  }

  const killed = (lambda, after) => ({ fault: `the ${lambda} is killed`, after });
  const faults = {
    asking: [...STOPS, killed('gateway', stack.kill.gateway)],
    approving: [...STOPS, killed('sign-in Lambda', stack.kill.signIn)],
    running: [...STOPS, killed('gateway', stack.kill.gateway), killed('MCP Lambda', stack.kill.mcp)],
  };
  const rows = [];
  try {
    for (const [part, all] of Object.entries(faults)) {
      for (const fault of all) {
        rows.push({ part, fault: fault.fault, ...tally(await atEveryStep((at) => attempt(part, fault, at))) });
      }
    }
    return rows;
  } finally {
    await Promise.all([stack, api, hook].map((part) => part.stop()));
  }
}
