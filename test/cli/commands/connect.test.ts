import { expect, test } from 'vitest';
import { connect } from '../../../cli/commands/connect.ts';
import { ASSISTANTS, assistantRedirects } from '../../../cli/project/assistants.ts';
import { ALL_SERVICES } from '../../../lib/core/service.ts';
import { rpc } from '../../support/events.ts';
import { printed } from '../../support/printed.ts';
import { shared } from '../../support/use.ts';
import { startWithCommand } from '../../support/with-command.ts';

const atGateway = shared(() => startWithCommand());
const atIssuer = shared(() =>
  startWithCommand({ settings: { NOTES_SIGN_IN: 'issuer', NOTES_SIGN_IN_SCOPES: 'openid' } }),
);

const setUp = ({ data }, assistant, clientId) =>
  printed(() => connect(assistant, { data, service: 'notes', clientId }));

test.each(ASSISTANTS)('%s needs only the URL when the gateway signs people in', async (assistant) => {
  const { out, err } = await setUp(atGateway, assistant);
  expect(out).toContain(atGateway.url);
  expect(out + err).not.toMatch(/client|scope|callback/i);
});

test('claude.ai is given the URL, with a warning that it cannot reach this machine', async () => {
  expect(await setUp(atGateway, 'claude-ai')).toEqual({
    out: `${atGateway.url}\n`,
    err: expect.stringContaining('cannot reach this machine'),
  });
});

test('at the issuer, Cursor and Gemini CLI are told which scopes to ask for', async () => {
  const server = async (assistant) => JSON.parse((await setUp(atIssuer, assistant, 'shared')).out).mcpServers.notes;
  const scopes = ['notes:read', 'openid'];
  expect((await server('cursor')).auth).toEqual({ CLIENT_ID: 'shared', scopes });
  expect((await server('gemini')).oauth).toMatchObject({ clientId: 'shared', scopes });
});

test('at the issuer, it names the redirects to register, or says that a client id may be needed', async () => {
  expect((await setUp(atIssuer, 'codex', 'shared')).err).toMatch(/shared must allow .*8765\/callback\/[\w-]{12}\n/);
  expect((await setUp(atIssuer, 'vscode', 'shared')).err).toMatch(/Entra.*http:\/\/localhost .*BrokerPlugin\/shared\n/);
  expect((await setUp(atIssuer, 'codex')).err).toContain('add --client-id');
});

test("Codex's redirect is the one that the real Codex sent for this URL", () => {
  expect(assistantRedirects('codex', ['http://127.0.0.1:21760/notes/mcp'])).toContain(
    'http://127.0.0.1:8765/callback/xt5UdjGB0hXU',
  );
});

test('with --all, connect, token and check act on the one URL', async () => {
  const url = new URL('/mcp', atGateway.url).href;
  expect((await atGateway.cli('connect', 'claude-code', '--all')).stdout).toBe(
    `claude mcp add --transport http notes-mcp ${url}\n`,
  );
  const token = (await atGateway.cli('token', 'oncall-dev', '--all')).stdout.trim();
  expect((await atGateway.send(rpc('ping'), { token, service: ALL_SERVICES })).status).toBe(200);
  expect((await atGateway.send(rpc('ping'), { token })).status).toBe(401);
  expect(await atGateway.cli('check', '--all')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^ok +raw query/m),
  });
  expect((await atGateway.cli('token', 'oncall-dev', '--all', '--service', 'notes')).code).not.toBe(0);
});
