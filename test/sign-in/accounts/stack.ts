import { beforeEach, onTestFinished, vi } from 'vitest';
import { localSignInTable } from '../../../cli/local/tables.ts';
import { hosted, notes, openapi, remote, secret, tool } from '../../../lib/index.ts';
import { allItems } from '../../../lib/platform/aws/table.ts';
import { startInProcess } from '../../support/in-process.ts';
import { writeSpec } from '../../support/openapi.ts';
import { tempFolder } from '../../support/processes.ts';
import { remoteOptions, startRemoteServer } from '../../support/remote-server.ts';
import { browserAs, startThirdParty, THEIR_CLIENT } from '../../support/third-party.ts';
import { shared } from '../../support/use.ts';

const tools = [
  tool({ name: 'me', description: 'Names the user.', run: (_, { api }) => api.get({ path: ['me'] }) }),
  tool({
    name: 'file',
    description: 'Files one.',
    writes: true,
    approval: 'none',
    run: (_, { api }) => api.post({ path: ['new'] }),
  }),
  tool({ name: 'guarded', description: 'Runs.', writes: true, rate: 1, approval: 'caller', run: () => 'ran' }),
];

const described = { me: { operation: 'me' }, me_approved: { operation: 'me', approval: 'caller' } };

function servicesAt({ url }, mcp, folder) {
  const endpoints = { authorizeUrl: `${url}/authorize?audience=api`, tokenUrl: `${url}/token` };
  const personal = { ...endpoints, clientId: THEIR_CLIENT.id, secret: secret('APP_SECRET'), scopes: ['issues'] };
  const service = { allow: ['oncall', 'platform'], api: { url: `${url}/api`, credential: { personal } } };
  const spec = writeSpec(folder, { '/me': { get: { operationId: 'me', summary: 'Names the user.' } } });
  return {
    notes: notes(),
    tickets: hosted({ ...service, tools }),
    described: openapi({ ...service, allow: ['platform'], spec, tools: described }),
    pager: remote({ ...remoteOptions(mcp), api: { url: `${url}/mcp?read_only=true`, credential: { personal: {} } } }),
  };
}

async function start() {
  const [folder, mcp] = [tempFolder(), await startRemoteServer('sessions')];
  const party = await startThirdParty(mcp);
  party.grants.push({ user: 'operator', access: 'of-the-operator', issued: [] });
  vi.stubEnv('LOCK_TOKEN_PAGER', 'of-the-operator');
  const config = { services: servicesAt(party, mcp, folder.path) };
  const settings = { NOTES_RATE_LIMIT: '10000' };
  const stack = await startInProcess({ config, settings, secrets: { APP_SECRET: THEIR_CLIENT.secret } });
  vi.unstubAllEnvs();

  const browsers = {};
  const browser = (account = 'platform-dev') => (browsers[account] ??= browserAs(account));
  const ask = async (name = 'me', options = {}) =>
    (await stack.call(name, {}, { service: 'tickets', ...options })).value;
  const connect = (service = 'tickets', account = undefined, stopAt = undefined) =>
    browser(account).connect(new URL(`/oauth/connect/${service}`, stack.url), stopAt);

  /** Deploys the sign-in Lambda with one service changed, or with `change` left out, removed. It is undone after the test. */
  function deploy(name, change) {
    const { plan } = stack.build;
    const [usual, { signIn }] = [plan.services, stack.handlers];
    plan.services = usual.flatMap((service) => (service.name === name ? (change?.(service) ?? []) : service));
    stack.handlers.signIn = stack.newSignIn();
    plan.services = usual;
    onTestFinished(() => void Object.assign(stack.handlers, { signIn }));
    return fetch(new URL('/oauth/jwks', stack.url));
  }

  const signInTable = localSignInTable(stack.parts.dynamodb.url);
  const stop = () => Promise.all([stack, party, mcp, folder].map((part) => part.stop()));
  return { ...stack, party, mcp, signInTable, browser, ask, connect, deploy, stop };
}

/** A stack whose services act with people's own accounts. Each test finds nobody connected, and nobody revoked. */
export function personalStack() {
  const stack = shared(start);
  beforeEach(async () => {
    stack.party.reset();
    for (const table of [stack.signInTable, stack.tables.callers]) {
      for await (const { pk } of allItems(table, 'Scan', {})) {
        const isLeftOver = /^(?:Account|Services|Registration|UnfinishedFlow|connected|revoked|ended)#/.test(pk.S);
        if (isLeftOver) await table('DeleteItem', { Key: { pk } });
      }
    }
  });
  return stack;
}
