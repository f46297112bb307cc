import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { compileConfig } from '../../../cli/project/compile-config.ts';
import { askServers } from '../../../cli/project/lock-remote.ts';
import { listen } from '../../../cli/terminal/loopback-server.ts';
import { LOCAL_STAGE } from '../../../lib/config/plan.ts';
import { hosted, openapi, remote, secret, tool } from '../../../lib/index.ts';
import { privateAuthority } from '../../support/certificates.ts';
import { toolCall } from '../../support/events.ts';
import { startInProcess } from '../../support/in-process.ts';
import { writeSpec } from '../../support/openapi.ts';
import { tempFolder } from '../../support/processes.ts';
import { remoteOptions, startRemoteServer } from '../../support/remote-server.ts';
import { shared } from '../../support/use.ts';

const folder = tempFolder();
afterAll(folder.stop);
const ca = privateAuthority(folder.path, 'ca');
const [ours, client, misnamed] = [ca.issue('server'), ca.issue('gateway'), ca.issue('misnamed', 'DNS:other.test')];
const stranger = privateAuthority(folder.path, 'other').issue('stranger');
const TLS = { ca: ca.path, cert: client.path, key: secret('KEY') };
const secrets = {
  KEY: client.key,
  STRANGER_KEY: stranger.key,
  ONE_LINE_CA: ca.cert.replaceAll('\n', '\\n'),
  CRLF_CERT: client.cert.replaceAll('\n', '\r\n'),
  NONSENSE: 'not a certificate',
};

const mcp = shared(startRemoteServer);
async function startDemanding({ cert, key }) {
  const options = { cert, key, ca: ca.cert, requestCert: true };
  const server = createServer(options, async (request, response) => {
    if (request.url !== '/mcp') return response.end(JSON.stringify(request.socket.getPeerCertificate().subject));
    const headers = { accept: request.headers.accept, 'content-type': 'application/json' };
    const reply = await fetch(mcp.url, { method: 'POST', headers, body: await buffer(request) });
    response.writeHead(reply.status).end(await reply.text());
  });
  const standIn = await listen(server, 0);
  return { ...standIn, url: standIn.url.replace('http', 'https') };
}
const server = shared(() => startDemanding(ours));
const wrongName = shared(() => startDemanding(misnamed));

const run = (_, { api }) => api.post({ path: ['who'] });
const who = tool({ name: 'who', description: 'Names the client.', writes: true, approval: 'none', run });
const service = (tls, url = server.url) =>
  hosted({ allow: ['platform'], api: { url, credential: 'none', tls }, tools: [who] });
const db = (tls) => remote({ ...remoteOptions(mcp), api: { url: `${server.url}/mcp`, credential: 'none', tls } });

const stack = shared(() => {
  vi.stubEnv('KEY', client.key);
  const spec = writeSpec(folder.path, { '/who': { get: { operationId: 'who', summary: 'Names the client.' } } });
  const services = {
    files: service(TLS),
    secrets: service({ ca: secret('ONE_LINE_CA'), cert: secret('CRLF_CERT'), key: secret('KEY') }),
    described: openapi({ ...service(TLS), spec, tools: { who: { operation: 'who' } } }),
    db: db(TLS),
    untrusting: service(undefined),
    anonymous: service({ ca: ca.path }),
    stranger: service({ ca: ca.path, cert: stranger.path, key: secret('STRANGER_KEY') }),
    mismatched: service({ ...TLS, key: secret('STRANGER_KEY') }),
    keyless: service({ ...TLS, key: secret('NONSENSE') }),
    unreadable: service({ ca: secret('NONSENSE') }),
    misnamed: service(TLS, wrongName.url),
    plain: service(TLS, mcp.url.replace('http', 'https')),
  };
  return startInProcess({ config: { services }, secrets });
});

test.each(['files', 'secrets', 'described'])('a server that demands a client certificate answers %s', async (name) => {
  expect((await stack.call('who', {}, { service: name })).value).toEqual({ CN: 'gateway' });
});

test('so does a remote server, to lock and to the gateway, and the key is in no build, log or record', async () => {
  const { json } = await stack.send(toolCall('echo', { text: 'hi' }), { service: 'db' });
  expect(json.result.content).toEqual([{ type: 'text', text: 'hi' }]);
  expect(JSON.stringify([stack.build, stack.logs, await stack.audit()])).not.toContain(client.key.split('\n')[1]);
});

// These run after those above, so they also show that no service borrows another's open connection.
test.each([
  ['untrusting', /^TLS .* from an authority that is not trusted/],
  ['anonymous', /^TLS .* demands a client certificate/],
  ['stranger', /TLS .* refused? the client certificate/],
  ['misnamed', /^TLS .* for another host name/],
  ['plain', /^TLS .* does not speak TLS/],
  ['mismatched', /^tls.key is not the key of tls.cert/],
  ['keyless', /^tls.key is no private key/],
  ['unreadable', /^tls.ca holds no certificate/],
])('the fault of %s is named, and nobody is told to retry', async (name, cause) => {
  const { value } = await stack.call('who', {}, { service: name });
  expect(value.error).toMatch(cause);
  expect(value.hint).not.toMatch(/retry\b/i);
});

test('lock names a TLS fault and its remedy', async () => {
  await expect(askServers({ services: { db: db(undefined) } }, LOCAL_STAGE)).rejects.toMatchObject({
    sentence: expect.stringMatching(/not trusted.*tls\.ca/),
  });
});

test("a key in a certificate's file goes no further, and a file that is missing or binary is named", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  const compile = (cert) => compileConfig({ services: { a: service({ ...TLS, cert }) } }, folder.path);
  writeFileSync(join(folder.path, 'both.pem'), `\uFEFF${client.key}${client.cert}`.replaceAll('\n', '\r\n'));
  expect((await compile('both.pem')).services.a.api.tls.cert).toBe(client.cert);
  await expect(compile('absent.pem')).rejects.toThrow('services.a.api.tls.cert: absent.pem cannot be read (ENOENT)');
  writeFileSync(join(folder.path, 'binary.der'), Buffer.from([0x30, 0x82]));
  await expect(compile('binary.der')).rejects.toMatchObject({
    message: expect.stringContaining('binary.der is not UTF-8 text'),
    hint: expect.stringContaining('openssl x509 -inform der'),
  });
});
