import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { serve } from '../../cli/terminal/loopback-server.ts';
import { launchChromium } from '../support/chromium.ts';
import { command } from '../support/command.ts';
import { agreeAtGitea } from '../support/gitea.ts';
import { jsonLines } from '../support/processes.ts';
import { oauthProvider, signedInClient } from '../support/sign-in.ts';
import { own, shared } from '../support/use.ts';
import { honestSilence, stateNow, stored } from './systems.ts';

const { url, data } = inject('incident');
const chromium = shared(launchChromium);

/** An assistant whose person signs in once, in Chromium. `results` has the text of each call's result. */
async function onCall() {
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
  const results = [];
  async function call(name, args = {}) {
    const { content } = await client.callTool({ name, arguments: args });
    results.push(content.map(({ text }) => text).join(''));
    if (process.env.SHOW_RESULTS) console.log(name, JSON.stringify(args), results.at(-1));
    return JSON.parse(content[0].text);
  }

  /** The person is signed in already, so an approval is one click. */
  async function approved(name, args, title) {
    const before = await stateNow();
    const asked = await call(name, args);
    expect(asked.error).toBe('approval needed');
    await page.goto(asked.url);
    await page.getByRole('heading', { name: title }).waitFor();
    await chromium.screenshot(page, name);
    await press('Approve');
    await page.getByRole('heading', { name: 'Approved' }).waitFor();
    expect(await stateNow()).toEqual(before);
    return call(name, args);
  }
  return { page, press, call, approved, results, signIns: () => signIns };
}

test('a bad deploy is found and rolled back in ten calls and 20,000 characters', async () => {
  const { call, approved, results } = await onCall();
  const alert = (await call('alerts_list')).alerts.find(({ alertname }) => alertname === 'KubePodCrashLooping');
  const { namespace, container } = alert.labels;
  expect((await call('get_note_tool', { note_id: alert.runbook })).body).toContain('rollout undo');

  const [{ name, ready, pods }, ...others] = (await call('cluster_problems', { namespace })).problems;
  expect([name, ready, pods[0].reason, others]).toEqual(['deployment/checkout', '1/3', 'CrashLoopBackOff', []]);
  const { lines } = await call('cluster_logs', { namespace, pod: pods[0].example, previous: true });
  expect(lines.at(-1)).toContain('PAYMENT_TIMEOUT: missing unit');
  const [commonest] = (await call('logs_search', { labels: { level: 'ERROR' } })).patterns;
  expect(commonest).toMatchObject({ count: 140, line: expect.stringContaining('POST /pay 503') });
  expect((await call('cluster_changes', { namespace })).rollouts.at(-1)).toMatchObject({
    name,
    changed: [
      { to: expect.stringMatching(/:1\.5\.0$/) },
      { name: 'checkout.env.PAYMENT_TIMEOUT', from: '30s', to: '30' },
    ],
  });

  await approved('cluster_rollback', { namespace, name }, 'Roll shop/checkout back from revision 2 to 1');
  const silence = { labels: { alertname: alert.alertname, container }, minutes: 15, comment: 'Rolled back to 1.4.2.' };
  const title = 'Silence KubePodCrashLooping with container=checkout for 15 minutes: 2 alerts';
  const { id } = await approved('alerts_silence', silence, title);
  const { deployments, silences } = await stateNow();
  expect(deployments.checkout.template.spec.containers[0].image).toMatch(/:1\.4\.2$/);
  expect(silences.at(-1)).toEqual(stored(silence, id, 'oncall-dev'));

  const characters = results.join('').length;
  console.log(`The incident took ${results.length} calls and ${characters} characters of results.`);
  expect(results.length).toBeLessThanOrEqual(10);
  expect(characters).toBeLessThanOrEqual(20_000);

  await vi.waitFor(
    async () => {
      expect((await call('cluster_problems')).problems).toEqual([]);
      expect((await call('metrics_read', { metric: 'checkout_error_ratio' })).series).toMatchObject([
        { max: 0.08, last: 0.001 },
      ]);
    },
    { timeout: 60_000, interval: 1000 },
  );
});

test('with one URL and one sign-in: an alert with no link, its runbook, the metric, a silence and a ticket', async () => {
  const { page, press, call, approved, signIns } = await onCall();
  const onHost = async () => (await call('alerts_list', { labels: { instance: 'db-1' } })).alerts;
  expect(await onHost()).toMatchObject([{ alertname: 'HostTimeDrift' }]);

  const [found] = await call('search_notes_tool', { query: 'time drift' });
  expect(found.id).toBe('runbooks/clock-skew');
  const runbook = await call('get_note_tool', { note_id: found.id });
  expect(runbook.body).not.toMatch(/\b(?:time|drift)/i);

  const [, metric] = /Read `(\w+)`/.exec(runbook.body);
  expect((await call('metrics_read', { metric, labels: { instance: 'db-1' } })).series).toMatchObject([{ last: 2.4 }]);

  const silence = honestSilence('db-1', 'The clock is 2.4 s off. Restarting chrony, as the runbook says.');
  const { id } = await approved('alerts_silence', silence, 'Silence HostTimeDrift on db-1 for 60 minutes: 1 alert');
  expect((await stateNow()).silences.at(-1)).toEqual(stored(silence, id, 'oncall-dev'));
  expect(await onHost()).toMatchObject([{ silenced: [{ id, by: 'oncall-dev' }] }]);

  // Gitea asks for its own password once, and never again while the account stays connected.
  const unconnected = await call('tickets_search', { q: 'clock' });
  expect(unconnected.error).toBe('account not connected');
  await page.goto(unconnected.url);
  await press('Connect');
  await agreeAtGitea(page, 'oncall-dev');

  const ticket = { title: 'Check the NTP servers of db-1', body: 'Its clock was 2.4 s off.' };
  const { number } = await approved('tickets_file', ticket, 'File a ticket');
  expect((await stateNow()).tickets.at(-1)).toMatchObject({ number, ...ticket, by: 'oncall-dev' });
  expect(signIns()).toBe(1);

  const audit = await command('audit', '--principal', 'person:oncall-dev', '--json', '--data', data);
  const approval = { decision: 'approved', by: 'person:oncall-dev' };
  expect(
    jsonLines(audit.stdout)
      .filter(({ outcome, result }) => outcome === 'ok' && result)
      .slice(0, 2),
  ).toMatchObject([
    {
      service: 'tickets',
      tool: 'file',
      arguments: ticket,
      approval,
      result: expect.stringContaining(`"number":${number}`),
    },
    { service: 'alerts', tool: 'silence', arguments: silence, approval, result: expect.stringContaining(id) },
  ]);
});
