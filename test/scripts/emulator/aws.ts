import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launch } from '../../support/processes.ts';

export const EMULATED_AWS = {
  AWS_ENDPOINT_URL: 'https://127.0.0.1:4566',
  AWS_REGION: 'us-east-1',
  AWS_ACCESS_KEY_ID: 'test',
  AWS_SECRET_ACCESS_KEY: 'test',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  SLS_AWS_MONITORING_FREQUENCY: '300',
};

const COGNITO = 'cognito-idp.us-east-1.amazonaws.com';
/** ministack answers for a stack's addresses on 443 too, so the stack can use them as its outputs spell them. */
const NAMES = [
  COGNITO,
  '*.auth.us-east-1.amazoncognito.com',
  '*.execute-api.aws.test',
  '*.lambda-url.us-east-1.on.aws',
];

/** Writes the certificate that every client of the emulator must trust. */
function makeCertificate(folder) {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(folder, name));
  const names = `subjectAltName=IP:127.0.0.1,${NAMES.map((name) => `DNS:${name}`)}`;
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=emulator', '-addext', names];
  execFileSync('openssl', [...request, '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { cert, key };
}

/** ministack, under `python`. It needs namespaces of its own, since /etc/hosts becomes this run's own file. */
export async function startEmulator(python, folder) {
  const isIsolated = process.ppid <= 1 && String(Object.keys(networkInterfaces())) === 'lo';
  assert.ok(isIsolated, 'run this inside test/scripts/isolated.sh');
  const { cert, key } = makeCertificate(folder);
  const hosts = join(folder, 'hosts');
  writeFileSync(hosts, `127.0.0.1 localhost ${COGNITO}\n`);
  execFileSync('mount', ['--bind', hosts, '/etc/hosts']);

  const env = { ...EMULATED_AWS, NODE_EXTRA_CA_CERTS: cert };
  const { child, output, ended } = launch([python, join(import.meta.dirname, 'start.py')], {
    cwd: folder,
    env: {
      ...env,
      BIND_HOST: '127.0.0.1',
      MINISTACK_HOST: 'aws.test',
      USE_SSL: '1',
      MINISTACK_SSL_CERT: cert,
      MINISTACK_SSL_KEY: key,
      SFTP_ENABLED: '0',
      IOT_MTLS_ENABLED: '0',
      // It stops containers at its start and end, and a network namespace does not hide Docker's socket.
      DOCKER_HOST: `unix://${folder}/no-docker`,
      TMPDIR: folder,
    },
  });
  while (!output.stderr.includes('Running on')) {
    assert.equal(child.exitCode, null, output.stderr);
    await sleep(100);
  }

  return { env: { ...env, HOSTS_FILE: hosts }, log: () => output.stderr, stop: () => child.kill() && ended };
}
