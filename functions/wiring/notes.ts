import type { McpSettings } from '../../lib/config/settings/mcp.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { PrepareCall, ToolCall } from '../../lib/core/service.ts';
import type { Telemetry } from '../../lib/core/telemetry.ts';
import { TIMEOUTS } from '../../lib/core/timeouts.ts';
import { grantedOwners } from '../../lib/identity/policy.ts';
import { table } from '../../lib/platform/aws/table.ts';
import type { Redactor } from '../../lib/safety/redact/redactor.ts';
import { type Api, apiClient } from '../../lib/services/api-client.ts';
import type { NotesOptions } from '../../lib/services/notes/declaration.ts';
import type { Model } from '../../lib/services/notes/meaning/model.ts';
import { notesTools } from '../../lib/services/notes/run.ts';
import { builtInSource } from '../../lib/services/notes/sources/built-in.ts';
import { httpSource } from '../../lib/services/notes/sources/http-mapping.ts';
import { SAMPLE_NOTES } from '../../lib/services/notes/sources/sample.ts';
import type { NotesTool, Sources } from '../../lib/services/notes/tools/tool.ts';
import { awsClient } from './aws.ts';
import type { ChannelFor } from './channels.ts';

interface Parts {
  model: Model | undefined;
  settings: McpSettings;
  channelFor: ChannelFor;
  redact: Redactor;
  telemetry: Telemetry;
}

/** The notes service, reading the table or the team's API, as the settings choose. */
export function notesFor(
  { synonyms }: NotesOptions,
  { model, settings, channelFor, redact, telemetry }: Parts,
): (tool: NotesTool) => PrepareCall {
  const { NOTES_API_URL: notesUrl, NOTES_API_AUDIENCE: notesAudience } = settings;
  const others = new Map(settings.NOTES_OTHER_APIS);
  const builtIn = builtInSource({
    table: table(awsClient('dynamodb', settings), settings.NOTES_TABLE ?? ''),
    fallback: settings.NOTES_SAMPLES ? SAMPLE_NOTES : undefined,
    redactKinds: settings.NOTES_REDACT,
    synonyms,
    model,
    warn: (message) => telemetry.log('warn', message),
  });

  function sourcesFor(call: ToolCall): Sources {
    const connect = (name: string, url: string, audience = url): Api =>
      apiClient(
        { name, url, open: channelFor(name, { url, credential: 'caller' }, audience), timeoutMs: TIMEOUTS.notesApi },
        call,
      );
    return {
      notes: notesUrl ? httpSource(connect('notes', notesUrl, notesAudience)) : builtIn,
      api(name) {
        const url = others.get(name);
        if (url) return connect(name, url);
        const hint = 'Retrying will not help: an operator must add it to NOTES_OTHER_APIS.';
        throw new Failure('unavailable', `the ${name} API is not set up`, { hint });
      },
    };
  }

  return notesTools({
    grantedTo: (principal) => grantedOwners(principal, settings.NOTES_OWNER_ALLOWLIST, settings.NOTES_GRANTS),
    sourcesFor,
    queryRule: settings.NOTES_QUERY_RULE,
    maxResults: settings.NOTES_MAX_RESULTS,
    contact: settings.NOTES_CONTACT,
    redact,
  });
}
