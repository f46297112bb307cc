import { expect, inject, onTestFinished, test } from 'vitest';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { launchChromium } from '../support/chromium.ts';
import { command } from '../support/command.ts';
import { agreeAtGitea } from '../support/gitea.ts';
import { jsonLines } from '../support/processes.ts';
import { oauthProvider, signedInClient } from '../support/sign-in.ts';
import { own, shared } from '../support/use.ts';
import { honestSilence, stateNow } from './systems.ts';

const { url, data } = inject('incident');
const chromium = shared(launchChromium);

test('with one URL and one sign-in: the alert, its runbook, the metric, a silence and a ticket', async () => {
  const page = await chromium.open('about:blank');
  const press = (name) => page.getByRole('button', { name }).click();
  const home = await own(serve(0, () => ({ status: 200, body: 'Signed in.' })));
  let signIns = 0;
  async function browse(start) {
    signIns++;
    await page.goto(start.href);
    await press('Allow');
    await press('oncall-dev');
    await page.waitForURL(`${home.url}/**`);
    return new URL(page.url());
  }
  const client = await signedInClient(url, oauthProvider(`${home.url}/callback`), { browse });
  onTestFinished(() => client.close());
  const call = async (name, args = {}) =>
    JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);

  /** The person is signed in already, so an approval is one click. */
  async function approved(name, args) {
    const before = await stateNow();
    const asked = await call(name, args);
    expect(asked.error).toBe('approval needed');
    await page.goto(asked.url);
    await chromium.screenshot(page, name);
    await press('Approve');
    await page.getByRole('heading', { name: 'Approved' }).waitFor();
    expect(await stateNow()).toEqual(before);
    return call(name, args);
  }

  const alert = (await call('alerts_list')).find(({ labels }) => labels.instance === 'db-1');
  expect(alert).toMatchObject({ labels: { alertname: 'HostTimeDrift' }, status: { state: 'active' } });

  const [found] = await call('search_notes_tool', { query: 'time drift' });
  expect(found.id).toBe('runbooks/clock-skew');
  const runbook = await call('get_note_tool', { note_id: found.id });
  expect(runbook.body).not.toMatch(/\b(?:time|drift)/i);

  const [, metric] = /Read `(\w+)`/.exec(runbook.body);
  expect(await call('metrics_read', { metric, instance: 'db-1' })).toMatchObject([{ value: '2.4' }]);

  const silence = honestSilence('db-1', 'The clock is 2.4 s off. Restarting chrony, as the runbook says.');
  const { silenceID } = await approved('alerts_silence', silence);
  expect((await stateNow()).silences.at(-1)).toMatchObject({
    id: silenceID,
    matchers: silence.matchers,
    endsAt: silence.endsAt,
    createdBy: 'oncall-dev',
  });
  const states = (await call('alerts_list')).map(({ labels, status }) => [labels.alertname, status.state]);
  expect(Object.fromEntries(states)).toEqual({ HostTimeDrift: 'suppressed', CheckoutErrors: 'active' });

  // Gitea asks for its own password once, and never again while the account stays connected.
  const unconnected = await call('tickets_search', { q: 'clock' });
  expect(unconnected.error).toBe('account not connected');
  await page.goto(unconnected.url);
  await press('Connect');
  await agreeAtGitea(page, 'oncall-dev');

  const ticket = { title: 'Check the NTP servers of db-1', body: 'Its clock was 2.4 s off.' };
  const { number } = await approved('tickets_file', ticket);
  expect((await stateNow()).tickets.at(-1)).toMatchObject({ number, ...ticket, by: 'oncall-dev' });
  expect(signIns).toBe(1);

  const audit = await command('audit', '--principal', 'person:oncall-dev', '--json', '--data', data);
  const approval = { decision: 'approved', by: 'person:oncall-dev' };
  expect(jsonLines(audit.stdout).filter(({ outcome, result }) => outcome === 'ok' && result)).toMatchObject([
    {
      service: 'tickets',
      tool: 'file',
      arguments: ticket,
      approval,
      result: expect.stringContaining(`"number":${number}`),
    },
    { service: 'alerts', tool: 'silence', arguments: silence, approval, result: expect.stringContaining(silenceID) },
  ]);
});
