import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { packagePath } from '../../cli/project/package-root.ts';
import { startAlertmanager, startPrometheus } from '../../examples/incident/servers/monitoring.ts';
import { freePort } from '../../examples/incident/servers/program.ts';
import { alertmanager, prometheus } from '../../lib/index.ts';
import { decideAt } from '../approval/approver.ts';
import { tempFolder } from '../support/processes.ts';
import { SEEDED, shared } from '../support/use.ts';
import { allow, HOSTILE, startWith } from './stack.ts';

const program = (name) => packagePath(`.ci/tools/prometheus/usr/bin/${name}`);
const NOW = Math.floor(Date.now() / 1000);
const AWKWARD = fc
  .sample(HOSTILE, { ...SEEDED, numRuns: 25 })
  .filter((value, at, all) => value !== 'null' && all.indexOf(value) === at);

/** A sample every 15 seconds up to now. `value` gets the number of each, from 0. */
function series(name, value, count = 720) {
  return Array.from({ length: count }, (_, at) => `${name} ${value(at)} ${NOW - (count - 1 - at) * 15}`);
}
const escaped = (value) => value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
const HISTORY = [
  series('queue_depth{queue="mail"}', (at) => ({ 333: 950, 500: 1 })[at] ?? 10),
  series('disk_free_bytes{host="db-1"}', (at) => 22e9 - at * 26e6),
  ...['200', '500'].map((code) =>
    series(`requests_total{job="web",code="${code}"}`, (at) => at * (code === '200' ? 150 : 15)),
  ),
  ...Object.entries({ 0.1: 60, 1: 100, '+Inf': 100 }).map(([le, share]) =>
    series(`wait_seconds_bucket{le="${le}"}`, (at) => at * share),
  ),
  ...Array.from({ length: 300 }, (_, host) =>
    series(`alive{host="h${host}"}`, (at) => (host === 217 && at === 20 ? 0 : 1), 40),
  ),
  ...Array.from({ length: 1600 }, (_, id) => series(`crowd{id="${id}"}`, () => 1, 1)),
  ...AWKWARD.map((value, at) => series(`odd{value="${escaped(value)}"}`, () => at, 2)),
  [`retired{job="old"} 1 ${NOW - 9000}`],
].flat();

const servers = shared(async () => {
  const folder = tempFolder();
  const file = (name, content) => writeFileSync(join(folder.path, name), content) ?? join(folder.path, name);
  const [metricsPort, alertsPort] = [await freePort(), await freePort()];
  const backfill = ['tsdb', 'create-blocks-from', 'openmetrics', file('history', `${HISTORY.join('\n')}\n# EOF\n`)];
  execFileSync(program('promtool'), [...backfill, join(folder.path, 'tsdb')]);
  const rules = [
    { alert: 'QueueDeep', expr: 'queue_depth > 100' },
    { alert: 'NeverTrue', expr: 'queue_depth < 0' },
  ];
  const config = {
    rule_files: [file('rules.json', JSON.stringify({ groups: [{ name: 'all', rules }] }))],
    scrape_configs: [
      { job_name: 'alertmanager', scrape_interval: '2s', static_configs: [{ targets: [`127.0.0.1:${alertsPort}`] }] },
    ],
  };
  const running = [
    await startAlertmanager(program('prometheus-alertmanager'), join(folder.path, 'alerts'), alertsPort),
    await startPrometheus(
      program('prometheus'),
      join(folder.path, 'tsdb'),
      metricsPort,
      file('config.json', JSON.stringify(config)),
    ),
  ];
  const stop = () => Promise.all(running.map((one) => one.stop())).finally(folder.stop);
  return { metrics: `http://127.0.0.1:${metricsPort}`, alerts: `http://127.0.0.1:${alertsPort}`, stop };
});

const stack = shared(() => {
  const query = (promql) => ({ description: 'A query of the team.', promql });
  const queries = {
    errors: query(
      'sum(rate(requests_total{job=$job,code="500"}[5m])) / sum(rate(requests_total{job="$job"}[5m])) # a share',
    ),
    like: query('odd{value=~$value}'),
    broken: query('rate(queue_depth)'),
  };
  return startWith({
    metrics: prometheus({ allow, api: { url: servers.metrics, credential: 'none' }, queries }),
    alerts: alertmanager({
      allow,
      api: { url: servers.alerts, credential: 'none' },
      actions: { silence: {}, unsilence: {} },
    }),
  });
});
const read = (args) => stack.use('metrics_read', args);

describe('prometheus', () => {
  test.each([['3h'], ['2d'], ['3h', []]])(
    'a spike and a dip of one sample survive over %s, by %j',
    async (since, by) => {
      const [one] = (await read({ metric: 'queue_depth', since, by })).series;
      expect(one).toMatchObject({ last: 10, min: 1, max: 950 });
      expect(one.points).toHaveLength(31);
      expect(one.points).toContain(950);
      if (since === '3h') expect(one.points).toContain(1);
    },
  );

  test('a disk that fills ends at what is free now', async () => {
    const [{ first, last, points }] = (await read({ metric: 'disk_free_bytes', since: '2h' })).series;
    expect([last, points.at(-1), points[0]]).toEqual([22e9 - 719 * 26e6, last, first]);
    expect(points).toEqual(points.toSorted((a, b) => b - a));
  });

  test('rates, sums and percentiles are worked out by Prometheus', async () => {
    const maxima = async (args) => (await read(args)).series.map(({ labels, max }) => [labels, max]);
    expect(await maxima({ metric: 'requests_total', as: 'rate', labels: { code: '500' } })).toEqual([
      [{ job: 'web', code: '500' }, 1],
    ]);
    expect(await maxima({ metric: 'requests_total', as: 'rate', by: ['job'] })).toEqual([[{ job: 'web' }, 11]]);
    for (const metric of ['wait_seconds', 'wait_seconds_bucket'])
      expect(await maxima({ metric, as: 'p90' })).toEqual([[{}, 0.775]]);
    expect((await stack.use('metrics_errors', { job: 'web' })).series[0].max).toBeCloseTo(1 / 11, 4);
  });

  test('of 300 series, the one that dipped comes first, and the rest are counted', async () => {
    const { series: shown, leftOut } = await read({ metric: 'alive' });
    expect(shown[0]).toMatchObject({ labels: { host: 'h217' }, min: 0 });
    expect(leftOut).toContain(`${300 - shown.length} of 300 series, all between 1 and 1`);
  });

  test.each([
    [{ metric: 'queue_dept' }, /has had no metric queue_dept.*The nearest: queue_depth/],
    [{ metric: 'queue_depth', as: 'p99' }, /no histogram queue_depth/],
    [{ metric: 'queue_depth', labels: { name: 'mail' } }, /has no label name. It has: queue/],
    [{ metric: 'queue_depth', labels: { queue: 'male' } }, /no queue has that value. It has: mail/],
    [{ metric: 'retired' }, /exists, but has no data/],
    [{ metric: 'crowd', since: '20m' }, /1600 series/],
    [{ metric: 'queue_depth', since: '1y' }, /neither a duration nor a time/],
    [{ metric: 'queue_depth', since: '91d' }, /at most 90 days/],
    [{ metric: 'queue_depth', labels: { __name__: 'alive' } }, /cannot be a label's name/],
    [{ metric: 'queue_depth or alive' }, /must be a metric's name alone/],
  ])('%j says why it gives nothing', async (args, why) => {
    const { error, hint } = await read(args);
    expect(`${error} ${hint}`).toMatch(why);
  });

  test("an alert's own expression shows when it was true", async () => {
    const alert = (name) => stack.use('metrics_alert', { name, since: '3h' });
    expect((await alert('QueueDeep')).rules).toMatchObject([{ query: 'queue_depth > 100', series: [{ max: 950 }] }]);
    expect((await alert('NeverTrue')).rules[0].hint).toMatch(/rule exists/);
    expect((await alert('QueueDepth')).hint).toBe('The nearest: QueueDeep.');
  });

  test('a metric is found by its name or its help', async () => {
    expect((await stack.use('metrics_find', { words: 'free disks' })).metrics[0]).toEqual({
      metric: 'disk_free_bytes',
      labels: 'host',
    });
    const byHelp = async () => (await stack.use('metrics_find', { words: 'currently exist' })).metrics[0];
    await vi.waitFor(async () => expect(await byHelp()).toMatchObject({ metric: 'go_goroutines', type: 'gauge' }), {
      timeout: 60_000,
      interval: 500,
    });
  });

  test("Prometheus' own words about a faulty query reach the model", async () => {
    expect((await stack.use('metrics_broken')).error).toMatch(/expected type range vector/);
  });

  test('whatever a value holds, it selects its own series and no other', async () => {
    for (const [at, value] of AWKWARD.entries()) {
      const answers = [await read({ metric: 'odd', labels: { value } }), await stack.use('metrics_like', { value })];
      expect(
        answers.map((answer) => answer.series?.map(({ last }) => last)),
        value,
      ).toEqual([[at], [at]]);
    }
  });
});

describe('alertmanager', () => {
  const endsAt = new Date(Date.now() + 3_600_000).toISOString();
  async function fire(...alerts) {
    const body = JSON.stringify(alerts.map((alert) => ({ endsAt, ...alert })));
    expect(
      (
        await fetch(`${servers.alerts}/api/v2/alerts`, {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body,
        })
      ).ok,
    ).toBe(true);
  }
  const list = (labels) => stack.use('alerts_list', { labels });
  const labels = { alertname: 'DiskFull', instance: 'db-1' };

  test("a silence is in the caller's name, covers only what it names, and can be ended", async () => {
    expect((await list()).hint).toBe('No alert is firing.');
    const annotations = { runbook_url: 'https://runbooks.example/disk-full' };
    await fire({ labels, annotations }, { labels: { ...labels, instance: 'db-10' }, annotations });
    const { id, done, page } = await stack.approved('alerts_silence', { labels, minutes: 30, comment: 'Growing it.' });
    expect(done).toBe('Silence DiskFull on db-1 for 30 minutes: 1 alert');
    expect(page).toContain(done);
    const [heard, silenced] = (await list()).alerts;
    expect([heard.labels, heard.silenced, heard.runbook]).toEqual([
      { instance: 'db-10' },
      undefined,
      annotations.runbook_url,
    ]);
    expect(silenced.silenced).toMatchObject([{ id, by: 'oncall-dev' }]);

    expect((await stack.approved('alerts_unsilence', { id })).done).toBe(
      'End the silence of DiskFull on db-1, which oncall-dev made',
    );
    expect((await list()).alerts).toMatchObject([{ alertname: 'DiskFull', count: 2 }]);
    expect((await stack.use('alerts_unsilence', { id })).error).toMatch(/^that silence ended/);
  });

  test.each([
    [{ labels: { instance: 'db-1' } }, /must hold the alertname/],
    [{ labels: { ...labels, instance: '' } }, /empty value/],
    [{ labels: JSON.parse('{"alertname":"DiskFull","__proto__":"x"}') }, /__proto__/],
    [{ minutes: 241 }, /minutes/],
  ])('nobody is asked about the silence %j', async (change, why) => {
    expect((await stack.use('alerts_silence', { labels, minutes: 30, comment: 'Why not.', ...change })).error).toMatch(
      why,
    );
  });

  test('in a storm of 1,000 alerts, the one critical alert comes first', async () => {
    const storm = Array.from({ length: 1000 }, (_, at) => ({
      labels: { alertname: `Noise${at % 40}`, pod: `pod-${at}`, severity: 'warning' },
    }));
    await fire({ labels: { alertname: 'SiteDown', severity: 'critical' } }, ...storm);
    const { firing, alerts, leftOut } = await list();
    expect([firing, alerts[0].alertname]).toEqual([1003, 'SiteDown']);
    expect(leftOut).toMatch(/Noise\d+ \(25\)/);
    expect((await list({ alertname: 'SiteDwn' })).hint).toContain('The nearest: SiteDown');
  });

  test.each(['P1', 'sev2', 'High'])('the severity %s comes before a warning', async (severity) => {
    const team = `team-${severity}`;
    await fire(
      { labels: { alertname: 'Early', team, severity: 'warning' } },
      { labels: { alertname: 'Urgent', team, severity } },
      { labels: { alertname: 'Whatever', team, severity: 'low' } },
    );
    expect((await list({ team })).alerts.map(({ alertname }) => alertname)).toEqual(['Urgent', 'Early', 'Whatever']);
  });

  test('an approval holds when the call is repeated with its labels in another order', async () => {
    const silence = (labels) => stack.use('alerts_silence', { labels, minutes: 5, comment: 'Known.' });
    await decideAt((await silence({ alertname: 'Slow', zone: 'a', host: 'b' })).url, { account: 'oncall-dev' });
    expect((await silence({ host: 'b', zone: 'a', alertname: 'Slow' })).done).toMatch(/^Silence Slow/);
  });

  test('whatever a value holds, it lists its own alert and no other', async () => {
    await fire(...AWKWARD.map((value, at) => ({ labels: { alertname: `Odd${at}`, value } })));
    for (const [at, value] of AWKWARD.entries())
      expect(
        (await list({ value })).alerts?.map(({ alertname }) => alertname),
        value,
      ).toEqual([`Odd${at}`]);
  });
});
