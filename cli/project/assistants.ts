import { createHash } from 'node:crypto';

export const ASSISTANTS = ['cursor', 'claude-code', 'vscode', 'codex', 'gemini', 'claude-ai'] as const;
export type Assistant = (typeof ASSISTANTS)[number];

/** Fixed, because a provider that wants redirect URIs registered ahead matches the port too. */
export const CALLBACK_PORT = 8765;
export const CALLBACK_URL = `http://localhost:${CALLBACK_PORT}/callback`;

/** Gemini CLI sends any redirect that it is given, but answers on this path alone. */
export const GEMINI_CALLBACK_URL = `http://localhost:${CALLBACK_PORT}/oauth/callback`;

const CODEX_CALLBACK_URL = `http://127.0.0.1:${CALLBACK_PORT}/callback`;

/** Where Codex returns to when the issuer sends no `iss`: an address of each server's own (RFC 9700 §4.4.2.2). */
function codexRedirect(url: string): string {
  return `${CODEX_CALLBACK_URL}/${createHash('sha256').update(url).digest().subarray(0, 9).toString('base64url')}`;
}

/** Where each assistant asks to be sent back to, when it has a client id and signs in to one of `urls`. */
export function assistantRedirects(assistant: Assistant, urls: readonly string[]): string[] {
  return {
    cursor: [
      'http://localhost:8787/callback',
      'https://www.cursor.com/agents/mcp/oauth/callback',
      'cursor://anysphere.cursor-mcp/oauth/callback',
    ],
    'claude-code': [CALLBACK_URL],
    vscode: ['http://127.0.0.1:33418/', 'https://vscode.dev/redirect'],
    codex: [CODEX_CALLBACK_URL, ...urls.map(codexRedirect)],
    gemini: [GEMINI_CALLBACK_URL],
    'claude-ai': ['https://claude.ai/api/mcp/auth_callback'],
  }[assistant];
}

/** What a client that all assistants share must allow. */
export function redirectUris(urls: readonly string[]): string[] {
  return [...new Set(ASSISTANTS.flatMap((assistant) => assistantRedirects(assistant, urls)))];
}
