import { Failure } from '../../lib/core/failure.ts';
import { ALL_SERVICES } from '../../lib/core/service.ts';
import { SHARED_SERVER_NAME } from '../../lib/core/shared-names.ts';
import { isLoopback } from '../../lib/platform/http/loopback.ts';
import { findTarget } from '../operate/find-target.ts';
import {
  ASSISTANTS,
  type Assistant,
  assistantRedirects,
  CALLBACK_PORT,
  GEMINI_CALLBACK_URL,
} from '../project/assistants.ts';
import { serviceUrl, type TargetOptions } from '../project/target.ts';
import { print, printJson, shellWord, warn } from '../terminal/output.ts';

interface Server {
  name: string;
  url: string;
  clientId: string | undefined;
  /** Unless they are told these, Cursor and Gemini CLI ask the issuer for all that its own metadata lists. */
  scopes: readonly string[] | undefined;
}

interface SetUp {
  before: string;
  /** What to paste or run. */
  text: string;
  signIn: string;
}

const json = (value: unknown): string => JSON.stringify(value, null, 2);

const SET_UPS: Record<Assistant, (server: Server) => SetUp> = {
  cursor: ({ name, url, clientId, scopes }) => ({
    before: 'Add this to .cursor/mcp.json, or to ~/.cursor/mcp.json for every project:',
    text: json({ mcpServers: { [name]: { url, auth: clientId && { CLIENT_ID: clientId, scopes } } } }),
    signIn: `Then choose Connect beside ${name}, in Cursor's MCP settings.`,
  }),
  'claude-code': ({ name, url, clientId }) => {
    const client = clientId ? ` --client-id ${shellWord(clientId)} --callback-port ${CALLBACK_PORT}` : '';
    return {
      before: 'Run this:',
      text: `claude mcp add --transport http${client} ${name} ${shellWord(url)}`,
      signIn: `Then type /mcp in Claude Code, and choose ${name} to sign in.`,
    };
  },
  vscode: ({ name, url, clientId }) => ({
    before: 'Add this to .vscode/mcp.json:',
    text: json({ servers: { [name]: { type: 'http', url, oauth: clientId && { clientId } } } }),
    signIn: 'Then choose Start above the entry, and allow the sign-in.',
  }),
  codex: ({ name, url, clientId }) => {
    const server = `[mcp_servers.${name}]\nurl = ${json(url)}`;
    const oauth = `[mcp_servers.${name}.oauth]\nclient_id = ${json(clientId)}\ncallback_url = "http://127.0.0.1/callback"`;
    return {
      before: `Add this to ~/.codex/config.toml${clientId ? ', with its first line above every [table]' : ''}:`,
      text: clientId ? `mcp_oauth_callback_port = ${CALLBACK_PORT}\n\n${server}\n\n${oauth}` : server,
      signIn: `Then run: codex mcp login ${name}`,
    };
  },
  gemini: ({ name, url, clientId, scopes }) => ({
    before: 'Add this to .gemini/settings.json, or to ~/.gemini/settings.json for every project:',
    text: json({
      mcpServers: {
        [name]: { type: 'http', url, oauth: clientId && { clientId, redirectUri: GEMINI_CALLBACK_URL, scopes } },
      },
    }),
    signIn: `Then type /mcp auth ${name} in Gemini CLI.`,
  }),
  'claude-ai': ({ name, url, clientId }) => ({
    before: "In claude.ai's settings, under Connectors, add a custom connector with this URL:",
    text: clientId ? `${url}\nOAuth Client ID, under Advanced settings: ${clientId}` : url,
    signIn: `Then choose Connect beside ${name}.`,
  }),
};

/** The set-up alone goes to standard output, so that it can be piped into a file. */
export async function connect(
  given: string,
  options: TargetOptions & { service: string; clientId?: string; json?: boolean },
): Promise<void> {
  const assistant = ASSISTANTS.find((known) => known === given.toLowerCase());
  if (!assistant) {
    throw new Failure('invalid_input', `there is no set-up for ${given}`, { hint: `Choose ${ASSISTANTS.join(', ')}.` });
  }
  const target = await findTarget(options);
  const url = serviceUrl(target, options.service);
  const clientId = options.clientId ?? target.clientId;
  const scopes = target.issuerScopes?.length ? target.issuerScopes : undefined;
  const name = options.service === ALL_SERVICES ? SHARED_SERVER_NAME : options.service;
  const { before, text, signIn } = SET_UPS[assistant]({ name, url, clientId, scopes });
  if (options.json) return printJson({ assistant, url, clientId: clientId ?? null, setup: text });
  warn(before);
  for (const line of text.split('\n')) print(line);
  if (assistant === 'claude-ai' && isLoopback(url)) {
    warn('warning: claude.ai calls from its own servers, which cannot reach this machine. Deploy, and add --stage.');
  }
  if (target.open) return;
  warn(signIn);
  if (!target.issuerScopes) return;
  if (!clientId) return warn('If your issuer does not let clients register themselves, add --client-id.');
  warn(`At the issuer, the client ${clientId} must allow ${assistantRedirects(assistant, [url]).join(' and ')}`);
  // For Entra, VS Code uses Microsoft's own sign-in library.
  if (assistant === 'vscode')
    warn(`With Entra, allow http://localhost and ms-appx-web://Microsoft.AAD.BrokerPlugin/${clientId}`);
}
