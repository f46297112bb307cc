import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import * as z from 'zod';
import { CONFIG_FILE } from '../../../lib/config/config.ts';
import { type JsonObject, parseJson } from '../../../lib/core/json.ts';
import { ALL_SERVICES, DEFAULT_SERVICE } from '../../../lib/core/service.ts';
import { NOTES_TOOL_NAMES, sharedNames } from '../../../lib/core/shared-names.ts';
import { readLock } from '../../project/lock-file.ts';
import { folderWith } from '../../project/project.ts';
import { type Checklist, fault, ok, type StepResult, warning } from './report.ts';

const RAW_QUERY = 'title:* OR body:*';
const MAX_SEARCHES = 6;

const notesSchema = z.array(z.object({ id: z.string(), title: z.string(), body: z.string() }));
const refusalSchema = z.object({ error: z.string(), hint: z.string() });
const textSchema = z.object({ content: z.array(z.object({ text: z.string() })) });

type Notes = z.infer<typeof notesSchema>;
type Outcome = { notes: Notes } | z.infer<typeof refusalSchema>;

async function call(client: Client, name: string, args: JsonObject): Promise<Outcome> {
  const result = await client.callTool({ name, arguments: args });
  const value = parseJson(textSchema.safeParse(result).data?.content[0]?.text ?? '');
  const notes = notesSchema.safeParse(value).data;
  const outcome = result.isError ? refusalSchema.safeParse(value).data : notes && { notes };
  if (outcome) return outcome;
  throw fault(`${name} gave neither notes nor a refusal`, 'Is this a notes-mcp gateway?');
}

/** What the working folder's lock would have an endpoint list. */
function lockedNames(endpoint: string): string[] {
  const { services } = readLock(folderWith(CONFIG_FILE));
  if (endpoint !== ALL_SERVICES) return services[endpoint]?.tools.map(({ name }) => name) ?? [];
  return sharedNames(Object.entries(services)).flatMap(({ name, fault }) => (fault ? [] : name));
}

function judgeList(names: string[], endpoint: string): StepResult {
  const missing = (endpoint === DEFAULT_SERVICE ? NOTES_TOOL_NAMES : []).filter((name) => !names.includes(name));
  const remedy = 'The gateway\'s log has the reason, under "tool dropped".';
  if (missing.length > 0) throw fault(`${missing.join(', ')} not listed`, remedy);
  // Only a warning: the gateway may have been deployed from another commit.
  const added = lockedNames(endpoint).filter((name) => !names.includes(name));
  return added.length > 0
    ? warning(
        `${added.join(', ')} locked here, but not listed. If "allow" names this caller, the gateway's log has the reason.`,
      )
    : ok(names.join(', '));
}

/** Words that these notes hold, longest first within each, since a short one may be a stop word. */
function searchableWords(notes: Notes): string[] {
  const longest = (text: string): string[] =>
    (text.match(/\p{L}[\p{L}\p{M}\p{N}]{1,31}/gu) ?? []).sort((a, b) => b.length - a.length).slice(0, 1);
  return [...new Set(notes.flatMap(({ title, body }) => [...longest(title), ...longest(body)]))];
}

/** Searches for words of the notes themselves, so that it works whatever notes are loaded. */
async function goodSearch(client: Client): Promise<StepResult> {
  const listed = await call(client, 'list_notes_tool', { limit: 5 });
  if ('error' in listed && !/no notes are published/i.test(listed.error)) throw fault(listed.error, listed.hint);
  const words = 'notes' in listed ? searchableWords(listed.notes).slice(0, MAX_SEARCHES) : [];
  let searched = false;
  for (const query of words) {
    const found = await call(client, 'search_notes_tool', { query });
    // The strict rule refuses words of other scripts.
    if ('error' in found && found.error.startsWith('query must be')) continue;
    if ('error' in found) throw fault(found.error, found.hint);
    if (found.notes[0]) return ok(`"${query}" finds ${found.notes[0].id}`);
    searched = true;
  }
  if (searched)
    throw fault(`no search found the listed notes by their own words`, 'Check the search of the notes source.');
  if ('error' in listed) return warning(`${listed.error}. ${listed.hint}`);
  const any = await call(client, 'search_notes_tool', { query: 'deploy' });
  if ('error' in any) throw fault(any.error, any.hint);
  return warning('a search is accepted, but this caller has no note to find with it');
}

async function rawQuery(client: Client): Promise<StepResult> {
  const outcome = await call(client, 'search_notes_tool', { query: RAW_QUERY });
  if ('error' in outcome && outcome.error.startsWith('query must be')) return ok(`"${RAW_QUERY}" is refused`);
  throw fault(`"${RAW_QUERY}" was not refused by the query guard`, 'Deploy this release again.');
}

/** Does what an assistant does, with the SDK's own client. */
export async function playAssistant(url: URL, headers: Record<string, string>, { step }: Checklist): Promise<void> {
  const endpoint = url.pathname.split('/').at(-2) || ALL_SERVICES;
  const client = new Client({ name: 'notes-mcp-check', version: '1.0.0' });
  const connected = await step('initialize', async () => {
    await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));
    return ok(String(client.getServerVersion()?.name));
  });
  let names: string[] = [];
  async function list(): Promise<StepResult> {
    names = (await client.listTools()).tools.map(({ name }) => name);
    return judgeList(names, endpoint);
  }
  const listed = connected && (await step('tools/list', list));
  // Only the notes' tools are called: another service's might change something.
  if (listed && [DEFAULT_SERVICE, ALL_SERVICES].includes(endpoint) && names.includes('search_notes_tool')) {
    if (await step('search', () => goodSearch(client))) await step('raw query', () => rawQuery(client));
  }
  await client.close();
}
