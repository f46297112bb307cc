import type { Config } from '../lib/config/config.ts';
import type { Plan } from '../lib/config/plan.ts';
import { type McpSettings, mcpSettings } from '../lib/config/settings/mcp.ts';
import { parseSettings } from '../lib/config/settings/values.ts';
import { personalClient } from '../lib/core/api.ts';
import { notesCluster, type PrepareCall, type Service } from '../lib/core/service.ts';
import { lambdaTelemetry, type Telemetry } from '../lib/core/telemetry.ts';
import { TIMEOUTS } from '../lib/core/timeouts.ts';
import { grantedOwners, groupsAllowed } from '../lib/identity/policy.ts';
import type { LambdaHandler } from '../lib/platform/lambda.ts';
import { createRedactor } from '../lib/safety/redact/redactor.ts';
import { createMcpLambda } from '../lib/server/lambda.ts';
import type { Served } from '../lib/server/run-tool.ts';
import { hostedTool } from '../lib/services/hosted/run.ts';
import type { Model } from '../lib/services/notes/meaning/model.ts';
import { TOO_SLOW } from '../lib/services/notes/run.ts';
import { openApiTool } from '../lib/services/openapi/run.ts';
import { channelsFor } from './wiring/channels.ts';
import { identityFor } from './wiring/identity.ts';
import { notesFor } from './wiring/notes.ts';

/** What the build compiles in. */
export interface McpBuild extends Plan {
  config: Config;
  /** What the notes are searched by meaning with. */
  model?: Model | undefined;
}

export function mcpLambda(
  { config, services, listings, compiled, keep, model }: McpBuild,
  settings: McpSettings = parseSettings(mcpSettings, process.env),
  telemetry: Telemetry = lambdaTelemetry('notes-mcp-server'),
): LambdaHandler {
  const { issuer, verify } = identityFor(settings);
  const redact = createRedactor(settings.NOTES_REDACT, keep);
  const channelFor = channelsFor(settings, issuer, (principal) => ({
    owners: grantedOwners(principal, settings.NOTES_OWNER_ALLOWLIST, settings.NOTES_GRANTS),
    groups: groupsAllowed(principal, services),
  }));

  function serve(service: Service): Served[] {
    const { name, api } = service;
    const [options, listing] = [config.services[name], listings[name]];
    if (!options || !listing || options.kind === 'remote') return [];
    const served = (code: [string, PrepareCall][]): Served => ({ service, listing, code: new Map(code) });
    if (options.kind === 'notes') {
      return [
        {
          ...served(
            notesFor(options, { cluster: notesCluster(services), model, settings, channelFor, redact, telemetry }),
          ),
          tooSlow: TOO_SLOW,
        },
      ];
    }
    const target = api && { name, url: api.url, open: channelFor(name, api), timeoutMs: TIMEOUTS.api, redact };
    const requireAccount = personalClient(api) && target?.open;
    const code: [string, PrepareCall][] =
      options.kind === 'hosted'
        ? options.tools.map((tool) => [tool.name, hostedTool(tool, { target, redact, services })])
        : (compiled[name] ?? []).flatMap((tool) => (target ? [[tool.definition.name, openApiTool(tool, target)]] : []));
    return [{ ...served(code), requireAccount }];
  }

  return createMcpLambda({
    services: services.flatMap(serve),
    verify,
    contact: settings.NOTES_CONTACT,
    redact,
    telemetry,
  });
}
