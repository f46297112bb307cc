import { Failure } from '../../lib/core/failure.ts';
import type { Table } from '../../lib/platform/aws/table.ts';
import { retryingThrottled } from '../../lib/stores/notes/parts.ts';
import { runningStack } from '../local/state.ts';
import { findTarget } from '../operate/find-target.ts';
import { DEFAULT_DATA, type Target, type TargetOptions } from '../project/target.ts';
import { shellWord } from '../terminal/output.ts';

/** Long enough for the requests of one page, since CloudFormation throttles early. */
const STAGE_KEPT_MS = 5000;

/** The stack as it is now. A console outlasts restarts and deploys, so it keeps no picture of its own. */
export type FindStack = () => Promise<Target>;

/** The flags by which another subcommand acts on the same stack, each after a space. */
export function stackFlags({ data, stage, region, profile }: TargetOptions): string {
  const flags = Object.entries({ data: data === DEFAULT_DATA ? undefined : data, stage, region, profile });
  return flags.map(([name, value]) => (value === undefined ? '' : ` --${name} ${shellWord(value)}`)).join('');
}

function localFinder(options: TargetOptions): FindStack {
  return async () => {
    if (await runningStack(options.data ?? DEFAULT_DATA)) return findTarget(options);
    const hint = `Start it with "npx notes-mcp start${stackFlags(options)}", and try again.`;
    throw new Failure('unavailable', 'the local stack is stopped', { hint });
  };
}

function stageFinder(options: TargetOptions): FindStack {
  let found: { target: Target; time: number } | undefined;
  return async () => {
    if (found && Date.now() - found.time < STAGE_KEPT_MS) return found.target;
    found = { target: await findTarget(options), time: Date.now() };
    return found.target;
  };
}

export function stackFinder(options: TargetOptions): FindStack {
  return options.stage === undefined ? localFinder(options) : stageFinder(options);
}

/** For one request. It waits out throttling, and stops reading the audit trail, which AWS bills, once `left` aborts. */
export function forRequest(target: Target, left: AbortSignal): Target {
  const { tables } = target;
  const audit: Table = async (operation, input) => {
    // A change that was made is recorded even if its page has been closed.
    if (operation === 'Query') left.throwIfAborted();
    return tables.audit(operation, input);
  };
  const patient = { audit: retryingThrottled(audit), callers: retryingThrottled(tables.callers) };
  return { ...target, tables: { ...tables, ...patient, notes: retryingThrottled(tables.notes) } };
}
