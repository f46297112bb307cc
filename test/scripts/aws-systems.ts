// cloudwatchLogs against ministack, and the { eks } token against the AWS CLI's. Its arguments are a Python that has
// ministack, and the AWS CLI. It runs only inside test/scripts/isolated.sh.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { mock } from 'node:test';
import { testClient } from '../../cli/local/test-client.ts';
import { eksProof } from '../../lib/identity/credentials/proof.ts';
import { cloudwatchLogs } from '../../lib/index.ts';
import { tempFolder } from '../support/processes.ts';
import { startEmulator } from './emulator/aws.ts';

const [python, awsCli] = process.argv.slice(2).map((path) => resolve(path));
const folder = tempFolder();
const emulator = await startEmulator(python, folder.path);
const { AWS_ENDPOINT_URL: url, NODE_EXTRA_CA_CERTS: ca, HOSTS_FILE } = emulator.env;

function aws(line, more = {}) {
  const env = { ...process.env, ...emulator.env, AWS_DEFAULT_REGION: 'us-east-1', AWS_CA_BUNDLE: ca, ...more };
  return execFileSync(awsCli, line.split(' '), { env, encoding: 'utf8' });
}

function putLines(group, stream, lines) {
  const file = join(folder.path, 'lines.json');
  const events = lines.map((message, at) => ({ message, timestamp: Date.now() - (lines.length - at) * 1000 }));
  writeFileSync(file, JSON.stringify(events));
  aws(`logs create-log-group --log-group-name ${group}`);
  aws(`logs create-log-stream --log-group-name ${group} --log-stream-name ${stream}`);
  aws(`logs put-log-events --log-group-name ${group} --log-stream-name ${stream} --log-events file://${file}`);
}

async function searchesLogs() {
  putLines('/ecs/web', 'web/1', [
    ...Array.from({ length: 2500 }, (_, at) => `GET /items/${at} 200`),
    'panic: no a/b|c',
  ]);
  putLines('/ecs/cart', 'cart/1', ['Timeout after 3s', 'Timeout after 5s']);
  const logs = (...groups) =>
    cloudwatchLogs({ allow: ['oncall'], api: { url, credential: { aws: 'logs' }, tls: { ca } }, groups });
  const client = testClient({ services: { logs: logs('/ecs/web', '/ecs/cart'), gone: logs('/ecs/gone') } });
  const search = async (args, service = 'logs') =>
    JSON.parse((await client.call(service, 'search', args)).content[0].text);

  const all = await search({});
  assert.match(all.found ?? all.error, /^2503 lines/);
  assert.match(all.checked, /newest 2000 lines/);
  assert.ok(all.newest.some((line) => line.endsWith('panic: no a/b|c')));
  const { patterns } = await search({ words: 'timeout AFTER' });
  assert.deepEqual(
    patterns.map(({ count, line, labels }) => [count, line, labels]),
    [[2, 'Timeout after 5s', { '@logStream': 'cart/1' }]],
  );
  for (const [args, lines] of [
    [{ words: 'a/b|c' }, 1],
    [{ words: '.*' }, 0],
    [{ words: 'x/|limit' }, 0],
    [{ labels: { '@logStream': 'cart/1' } }, 2],
    [{ labels: { '@logStream': 'cart' } }, 0],
    [{ labels: { '@log': '/ecs/cart' } }, 2],
  ])
    assert.match((await search(args)).found, new RegExp(`^${lines} line`), JSON.stringify(args));
  assert.match((await search({ words: 'absent' })).hint, /has 2503 lines, but none matches/);
  assert.match((await search({ until: '2d' })).hint, /nothing was logged/);
  assert.match((await search({ labels: { '@log': '/ecs/other' } })).error, /not one of this service's log groups/);
  assert.match((await search({}, 'gone')).error, /log group does not exist: \/ecs\/gone/);
  console.log('cloudwatchLogs searched 2,503 lines in ministack.');
}

function signsAsTheCli(region, domain, sessionToken) {
  // The CLI chooses STS's name itself, so that the name is compared too. Here that name is loopback.
  appendFileSync(HOSTS_FILE, `127.0.0.1 sts.${region}.${domain}\n`);
  const made = aws(`eks get-token --cluster-name prod --region ${region}`, {
    AWS_ENDPOINT_URL: undefined,
    AWS_SESSION_TOKEN: sessionToken,
  });
  function parts(token) {
    const { origin, pathname, searchParams } = new URL(Buffer.from(token.split('.')[1], 'base64url').toString());
    return { kind: token.split('.')[0], origin, pathname, ...Object.fromEntries(searchParams) };
  }
  const theirs = parts(JSON.parse(made).status.token);
  const now = Date.parse(theirs['X-Amz-Date'].replace(/(....)(..)(..T..)(..)/, '$1-$2-$3:$4:'));
  mock.timers.enable({ apis: ['Date'], now });
  const access = { region: 'us-east-1', credentials: { accessKeyId: 'test', secretAccessKey: 'test', sessionToken } };
  const { headers } = eksProof('prod', new URL(`https://ABC.gr7.${region}.eks.${domain}`), access);
  mock.timers.reset();
  assert.deepEqual(parts(headers.authorization.replace('Bearer ', '')), theirs);
  console.log(`The token for ${region} has the AWS CLI's address, fields and signature.`);
}

try {
  await searchesLogs();
  signsAsTheCli('eu-west-1', 'amazonaws.com', 'a/session+token==');
  signsAsTheCli('cn-north-1', 'amazonaws.com.cn');
} finally {
  await emulator.stop();
  folder.stop();
}
