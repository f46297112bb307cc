// Rewrites events/ with what the two Lambdas receive on the running stack while real clients call it.
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as sdk2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { packagePath } from '../../cli/project/package-root.ts';
import { print } from '../../cli/terminal/output.ts';
import { toolCall } from '../support/events.ts';
import { jsonLines, post, projectCopy, startStack } from '../support/processes.ts';
import { RECORDED } from '../support/recorded.ts';

// The handlers are wrapped in a copy, so that the product holds no code that writes a token down.
const project = projectCopy();
const tape = join(project.path, 'tape.jsonl');
for (const lambda of ['gateway', 'mcp']) {
  const file = join(project.path, `functions/${lambda}.ts`);
  writeFileSync(file, readFileSync(file, 'utf8').replace('export const handler', 'const real'));
  appendFileSync(
    file,
    `import { appendFileSync } from 'node:fs';
    export const handler = (event, context) => {
      appendFileSync(${JSON.stringify(tape)}, JSON.stringify({ lambda: '${lambda}', event }) + '\\n');
      return real(event, context);
    };`,
  );
}

const stack = await startStack({ command: [...project.notesMcp, 'start'] });
const token = await stack.token('oncall-dev');
const url = new URL(stack.url);
const signedIn = { requestInit: { headers: { authorization: `Bearer ${token}` } } };
const recorder = { name: 'recorder', version: '1' };

async function useTools(client, transport) {
  await client.connect(transport);
  await client.listTools();
  await client.callTool({ name: 'search_notes_tool', arguments: { query: 'deploy', owner: 'oncall', limit: 5 } });
  await client.callTool({ name: 'get_note_tool', arguments: { note_id: 'n1' } });
  await client.callTool({ name: 'list_notes_tool', arguments: {} });
  await client.close();
}

const SCENES = {
  sdk1: () => useTools(new Client(recorder), new StreamableHTTPClientTransport(url, signedIn)),
  sdk2: () =>
    useTools(
      new sdk2.Client(recorder, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
      new sdk2.StreamableHTTPClientTransport(url, signedIn),
    ),
  'raw-query': () => post(url, toolCall('search_notes_tool', { query: 'title:* OR body:*' }), token),
  'no-token': () => post(url, toolCall('search_notes_tool', { query: 'deploy' })),
  metadata: () => fetch(new URL('/.well-known/oauth-protected-resource/notes/mcp', url)),
};

function nameOf({ body, requestContext }) {
  const message = body ? JSON.parse(body) : {};
  return (message.params?.name ?? message.method ?? requestContext.http.method).toLowerCase().replaceAll('/', '-');
}

function withoutSecrets(event) {
  return JSON.stringify(event, null, 2)
    .replaceAll(token, RECORDED.token)
    .replaceAll(url.host, RECORDED.host)
    .replaceAll(`${url.hostname}:${stack.port + 1}`, `${url.hostname}:8091`)
    .replace(/Signature=[0-9a-f]{64}/g, 'Signature=REMOVED');
}

try {
  const files = new Map();
  for (const [scene, play] of Object.entries(SCENES)) {
    writeFileSync(tape, '');
    await play();
    for (const { lambda, event } of jsonLines(readFileSync(tape, 'utf8'))) {
      files.set(`${lambda}/${scene}-${nameOf(event)}.json`, withoutSecrets(event));
    }
  }
  rmSync(packagePath('events'), { recursive: true, force: true });
  for (const lambda of ['gateway', 'mcp']) mkdirSync(packagePath(`events/${lambda}`), { recursive: true });
  for (const [file, text] of files) writeFileSync(packagePath(`events/${file}`), `${text}\n`);
  print(`Recorded ${files.size} events in events/.`);
} finally {
  await stack.stop();
  project.stop();
}
