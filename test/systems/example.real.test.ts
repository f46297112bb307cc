import { delimiter, dirname } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../cli/project/package-root.ts';
import { toolCall } from '../support/events.ts';
import { post, startStack } from '../support/processes.ts';
import { own } from '../support/use.ts';

test('with Prometheus and Alertmanager alone, the incident example starts and says what it left out', {
  timeout: 240_000,
}, async () => {
  const PATH = [packagePath('.ci/tools/prometheus/usr/bin'), dirname(process.execPath)].join(delimiter);
  const command = [process.execPath, '--import', 'tsx', packagePath('examples/incident/start.ts')];
  const { url, output, cli } = await own(startStack({ command, env: { PATH } }));
  expect(output.stdout.match(/(?<=Left out.*: )\w+/g)).toEqual(['Kubernetes', 'OpenSearch', 'Gitea']);
  expect(output.stdout).toContain('I was paged about db-1');
  const token = (await cli('token', 'oncall-dev', '--service', 'alerts')).stdout.trim();
  const { value } = await post(new URL('/alerts/mcp', url), toolCall('list', {}), token);
  expect(value.alerts).toMatchObject([{ alertname: 'HostTimeDrift' }]);
});
