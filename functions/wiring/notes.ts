import type { McpSettings } from '../../lib/config/settings/mcp.ts';
import type { NotesCluster, PrepareCall, ToolCall } from '../../lib/core/service.ts';
import type { Telemetry } from '../../lib/core/telemetry.ts';
import { TIMEOUTS } from '../../lib/core/timeouts.ts';
import { grantedOwners } from '../../lib/identity/policy.ts';
import { table } from '../../lib/platform/aws/table.ts';
import type { Redactor } from '../../lib/safety/redact/redactor.ts';
import { apiClient } from '../../lib/services/api-client.ts';
import { clusterClient } from '../../lib/services/notes/cluster/client.ts';
import { clusterSource } from '../../lib/services/notes/cluster/source.ts';
import type { NotesOptions } from '../../lib/services/notes/declaration.ts';
import type { Model } from '../../lib/services/notes/meaning/model.ts';
import { notesTools } from '../../lib/services/notes/run.ts';
import { type BuiltInOptions, builtInSource } from '../../lib/services/notes/sources/built-in.ts';
import { httpSource } from '../../lib/services/notes/sources/http-mapping.ts';
import { SAMPLE_NOTES } from '../../lib/services/notes/sources/sample.ts';
import type { NotesSource } from '../../lib/services/notes/sources/source.ts';
import { awsClient } from './aws.ts';
import type { ChannelFor } from './channels.ts';

interface Parts {
  cluster: NotesCluster | undefined;
  model: Model | undefined;
  settings: McpSettings;
  channelFor: ChannelFor;
  redact: Redactor;
  telemetry: Telemetry;
}

/** The notes service, reading the table, OpenSearch or the team's API. */
export function notesFor(
  { synonyms }: NotesOptions,
  { cluster, model, settings, channelFor, redact, telemetry }: Parts,
): [name: string, code: PrepareCall][] {
  const { NOTES_API_URL: url, NOTES_API_AUDIENCE: audience = url } = settings;
  const stored: BuiltInOptions = {
    table: table(awsClient('dynamodb', settings), settings.NOTES_TABLE ?? ''),
    fallback: settings.NOTES_SAMPLES ? SAMPLE_NOTES : undefined,
    redactKinds: settings.NOTES_REDACT,
    synonyms,
    model,
    warn: (message) => telemetry.log('warn', message),
  };
  const builtIn = builtInSource(stored);
  const inCluster = cluster && {
    ...cluster,
    source: clusterSource(cluster.index, stored),
    open: channelFor('notes', cluster.api),
  };

  function sourceFor(call: ToolCall): NotesSource {
    const timeoutMs = TIMEOUTS.notesApi;
    if (!url && inCluster) {
      const open = () => inCluster.open(call.caller);
      return inCluster.source(clusterClient({ url: inCluster.api.url, open, timeoutMs, signal: call.signal }));
    }
    if (!url) return builtIn;
    const open = channelFor('notes', { url, credential: 'caller' }, audience);
    return httpSource(apiClient({ name: 'notes', url, open, timeoutMs }, call));
  }

  return notesTools({
    grantedTo: (principal) => grantedOwners(principal, settings.NOTES_OWNER_ALLOWLIST, settings.NOTES_GRANTS),
    sourceFor,
    queryRule: settings.NOTES_QUERY_RULE,
    maxResults: settings.NOTES_MAX_RESULTS,
    contact: settings.NOTES_CONTACT,
    redact,
  });
}
