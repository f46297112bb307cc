// The real command and stack in front of two servers that we did not write: FastMCP, which wants OAuth, and a
// Prometheus that demands a client certificate under a private authority. Run it through isolated.sh.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { packagePath } from '../../cli/project/package-root.ts';
import { print } from '../../cli/terminal/output.ts';
import { startServer } from '../../examples/incident/servers/program.ts';
import { send } from '../../lib/platform/http/send.ts';
import { privateAuthority } from '../support/certificates.ts';
import { toolCall } from '../support/events.ts';
import { jsonLines, launch, NOTES_MCP, startStack, tempFolder } from '../support/processes.ts';
import { chooseAccount, oauthProvider, signedInClient } from '../support/sign-in.ts';
import { browserAs } from '../support/third-party.ts';

/** Where .ci/run installs them. */
const PYTHON = packagePath('.ci/tools/fastmcp/bin/python');
const PROMETHEUS = packagePath('.ci/tools/prometheus/usr/bin/prometheus');
const PAGER = 'http://127.0.0.1:9001/mcp';
const METRICS = 'https://127.0.0.1:9002/api/v1';

const FASTMCP = `
from fastmcp import FastMCP
from fastmcp.server.auth.auth import ClientRegistrationOptions, RevocationOptions
from fastmcp.server.auth.providers.in_memory import InMemoryOAuthProvider
auth = InMemoryOAuthProvider(
    base_url="http://127.0.0.1:9001",
    client_registration_options=ClientRegistrationOptions(enabled=True, valid_scopes=["pages"]),
    revocation_options=RevocationOptions(enabled=True),
    required_scopes=["pages"],
)
server = FastMCP("pager", auth=auth)
@server.tool
def tokens() -> int:
    "Counts the refresh tokens that this server honours."
    return len(auth.refresh_tokens)
server.run(transport="http", host="127.0.0.1", port=9001, show_banner=False)`;

const CONFIG = `import { defineConfig, hosted, remote, secret, tool } from 'notes-mcp';
const run = (_, { api }) => api.get({ path: ['query'], query: { query: '1 + 1' } });
const metrics = (tls) => hosted({
  allow: ['oncall'],
  api: { url: '${METRICS}', credential: 'none', tls: { ca: './ca.pem', ...tls } },
  tools: [tool({ name: 'sum', description: 'Adds one and one.', run })],
});
export default defineConfig({ services: {
  pager: remote({ allow: ['oncall'], api: { url: '${PAGER}', credential: { personal: {} } }, tools: { tokens: { writes: false } } }),
  metrics: metrics({ cert: './gateway.pem', key: secret('GATEWAY_KEY') }),
  anonymous: metrics({}),
  stranger: metrics({ cert: './stranger.pem', key: secret('STRANGER_KEY') }),
} });`;

const folder = tempFolder();
const cwd = folder.path;
const ca = privateAuthority(cwd, 'ca');
const [server, gateway, stranger] = [
  ca.issue('server'),
  ca.issue('gateway'),
  privateAuthority(cwd, 'other').issue('stranger'),
];

function startPrometheus() {
  const files = { cert_file: server.path, key_file: server.keyPath, client_ca_file: ca.path };
  const tls_server_config = { ...files, client_auth_type: 'RequireAndVerifyClientCert' };
  writeFileSync(join(cwd, 'web.yml'), JSON.stringify({ tls_server_config }));
  writeFileSync(join(cwd, 'prometheus.yml'), '{}');
  const flags = ['--web.config.file=web.yml', '--config.file=prometheus.yml', '--web.listen-address=127.0.0.1:9002'];
  const probe = { tls: { ca: ca.cert, cert: gateway.cert, key: gateway.key }, timeoutMs: 2000, maxBytes: 4096 };
  const isReady = async () => (await send(new URL('/-/ready', METRICS), probe)).status === 200;
  return startServer([PROMETHEUS, ...flags], isReady, { cwd });
}

/** FastMCP's sample provider agrees without a page, so following the printed address is all that a browser would do. */
async function lock() {
  const { child, ended } = launch([...NOTES_MCP, 'lock', '--port', '9003'], { cwd });
  createInterface(child.stderr).on('line', (line) => line.startsWith('http') && fetch(line));
  const { code, stdout, stderr } = await ended;
  assert.equal(code, 0, stderr);
  assert.match(decodeURIComponent(stderr), /redirect_uri=http:\/\/127.0.0.1:9003\/oauth\/connected\/pager&/);
  assert.match(stdout, /now pins pager\/tokens/);
}

async function use(stack) {
  const client = await signedInClient(new URL('/mcp', stack.url), oauthProvider(), {
    browse: chooseAccount('oncall-dev'),
  });
  const call = async (name) => JSON.parse((await client.callTool(toolCall(name, {}).params)).content[0].text);
  assert.equal((await call('metrics_sum')).data.result[1], '2');
  for (const name of ['anonymous_sum', 'stranger_sum'])
    assert.match((await call(name)).error, /^TLS .* client certificate/);
  print('Prometheus answers the client certificate, and its refusals of others are named');

  assert.ok((await client.listTools()).tools.some(({ name }) => name === 'pager_tokens'));
  const browser = browserAs('oncall-dev');
  const { url } = await call('pager_tokens');
  assert.equal((await browser.connect(url)).title, 'Your account for pager is connected');
  // One is the operator's, from `lock`.
  assert.equal(await call('pager_tokens'), 2);
  await browser.press(await browser.open(new URL('/oauth/account', stack.url)), 'disconnect');
  assert.equal((await call('pager_tokens')).error, 'account not connected');
  await browser.connect(url);
  assert.equal(await call('pager_tokens'), 2);
  print('FastMCP works from its URL alone, and takes its tokens back');

  const actions = jsonLines((await stack.cli('audit', '--tool', 'connect', '--json')).stdout);
  assert.equal(actions.length, 2);
  await client.close();
}

const running = [];
try {
  writeFileSync(join(cwd, 'notes-mcp.config.ts'), CONFIG);
  running.push(await startPrometheus());
  const env = { FASTMCP_CHECK_FOR_UPDATES: 'off', HOME: cwd };
  running.push(await startServer([PYTHON, '-c', FASTMCP], () => fetch(PAGER).then(Boolean), { env }));
  await lock();
  running.push(await startStack({ cwd, env: { GATEWAY_KEY: gateway.key, STRANGER_KEY: stranger.key } }));
  await use(running.at(-1));
} finally {
  await Promise.all(running.map((one) => one.stop()));
  folder.stop();
}
