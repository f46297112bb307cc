import type { Stage } from '../../lib/config/plan.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { JsonObject } from '../../lib/core/json.ts';
import { ALL_SERVICES, endpointUrl } from '../../lib/core/service.ts';
import type { Table } from '../../lib/platform/aws/table.ts';
import type { OptionalKind } from '../../lib/safety/redact/redactor.ts';
import type { Cluster } from '../../lib/services/notes/cluster/engine.ts';
import type { NotesOptions } from '../../lib/services/notes/declaration.ts';
import { type AuditRecord, actionRecord } from '../../lib/stores/audit.ts';
import type { Inventory } from './inventory.ts';

export type Tables = Record<'notes' | 'callers' | 'audit', Table>;

/** The folder of the local stack's state. */
export const DEFAULT_DATA = '.notes-mcp';

export interface TargetOptions {
  data?: string;
  stage?: string;
  region?: string;
  profile?: string;
}

/** The stack that a subcommand acts on: the local one, or a deployed stage. */
export interface Target {
  stage: Stage;
  /** The notes' URL. `serviceUrl` gives any service's. */
  url: string;
  services: readonly string[];
  /** What it was built from. */
  inventory(): Promise<Inventory>;
  privateUrl: string;
  open: boolean;
  /** The assistants' client, where they sign in at an issuer that wants one registered ahead. */
  clientId: string | undefined;
  /** What assistants ask the issuer for. It is `undefined` if they sign in at the gateway. */
  issuerScopes: readonly string[] | undefined;
  tables: Tables;
  /** Whether the notes come from the team's API, and not from the notes table. */
  readsApi: boolean;
  /** Where its notes are, if not in the table. */
  cluster?: Cluster | undefined;
  /** The config's `meaning` and `redact.keep`, for an import from a folder that has no such config. */
  meaning?: NotesOptions['meaning'] | undefined;
  keep?: readonly string[] | undefined;
  /** Whether it serves the sample notes until its first import. */
  hasSamples: boolean;
  /** That of its MCP Lambda, where it has a limit that is known. */
  memoryMb?: number | undefined;
  allowlist: readonly string[];
  redactKinds: readonly OptionalKind[];
  auditDays: number;
  /** Who is running this command. */
  operator(): Promise<string>;
  /** A token of the stack's own service account, if it has one. */
  serviceToken(): Promise<string | undefined>;
}

/** Raise it when the commands store or expect something that the last release's Lambdas do not know. */
export const STACK_FORMAT = 3;

/** A stack that says no format is of a release before 0.3. */
export function requireThisRelease(stack: string, format = 0): void {
  if (format === STACK_FORMAT) return;
  const [which, remedy] =
    format < STACK_FORMAT
      ? ['an earlier', 'Deploy or start this release first; all that the stack stores stays.']
      : ['a later', 'Upgrade notes-mcp here.'];
  throw new Failure('invalid_input', `${stack} runs ${which} release`, {
    hint: `${remedy} Until then, use the notes-mcp command of the release that it runs.`,
  });
}

export function requireService(services: readonly string[], service: string): void {
  if (service === ALL_SERVICES || services.includes(service)) return;
  const hint = `Its services are ${services.join(', ')}: choose one with --service, or all with --all.`;
  throw new Failure('invalid_input', `this stack has no service ${service}`, { hint });
}

export function serviceUrl({ url, services }: Target, service: string): string {
  requireService(services, service);
  return endpointUrl(service, url);
}

export function operatorRecord(name: string, action: string, details: JsonObject): AuditRecord {
  return actionRecord({ id: `operator:${name}`, name }, action, details);
}

/** A stack that serves imported notes. */
export type ImportTarget = Pick<
  Target,
  | 'tables'
  | 'cluster'
  | 'meaning'
  | 'keep'
  | 'hasSamples'
  | 'allowlist'
  | 'redactKinds'
  | 'auditDays'
  | 'operator'
  | 'memoryMb'
>;

export function importTarget(target: Target): ImportTarget {
  if (target.readsApi) {
    const message = 'this stack reads its notes from an HTTP API, so imported ones would not be served';
    throw new Failure('invalid_input', message);
  }
  return target;
}
