import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../cli/project/package-root.ts';
import { lambdaContext } from './support/events.ts';
import { RECORDED } from './support/recorded.ts';
import { sharedStack } from './support/use.ts';

const stack = sharedStack();

const result = (fields) => ({ status: 200, json: { result: fields } });
const notes = (...ids) => ({ status: 200, value: ids.map((id) => ({ id })) });

/** The right answer to each event, by its file's name less the client's. */
const ANSWERS = {
  initialize: result({ serverInfo: { name: 'notes-mcp-server' } }),
  'server-discover': result({ supportedVersions: expect.arrayContaining(['2026-07-28']) }),
  'notifications-initialized': { status: 202, body: '' },
  'tools-list': result({ tools: ['list_notes_tool', 'get_note_tool', 'search_notes_tool'].map((name) => ({ name })) }),
  search_notes_tool: notes('n2'),
  list_notes_tool: notes('n1', 'n2'),
  get_note_tool: { status: 200, value: { id: 'n1', body: 'Pager is in #ops' } },
  get: { status: 405, headers: { allow: 'POST' } },
  'raw-query-search_notes_tool': {
    ...result({ isError: true }),
    value: { error: 'query must be 1-64 letters, numbers, spaces, or hyphens' },
  },
  'no-token-search_notes_tool': { status: 401, headers: { 'www-authenticate': expect.stringMatching(/^Bearer /) } },
  'metadata-get': { status: 200, json: { scopes_supported: ['notes:read'] } },
};

describe.each(['gateway', 'mcp'])('the %s Lambda', (lambda) => {
  test.each(readdirSync(packagePath(`events/${lambda}`)))('answers %s, which holds no live token', async (file) => {
    const recorded = readFileSync(packagePath(`events/${lambda}/${file}`), 'utf8');
    expect(recorded).not.toMatch(/eyJ[\w-]+\.|Signature=[0-9a-f]/);

    const event = recorded
      .replaceAll(RECORDED.token, await stack.token('oncall-dev'))
      .replaceAll(RECORDED.host, new URL(stack.url).host);
    const { statusCode: status, headers, body } = await stack.handlers[lambda](JSON.parse(event), lambdaContext());
    const json = body ? JSON.parse(body) : undefined;
    const value = JSON.parse(json?.result?.content?.[0].text ?? 'null');
    expect({ status, headers, body, json, value }).toMatchObject(ANSWERS[file.replace(/^sdk\d-|\.json$/g, '')]);
  });
});
