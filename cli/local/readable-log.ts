import { LRUCache } from 'lru-cache';
import { isObject, type JsonObject, parseJson } from '../../lib/core/json.ts';
import type { AuditRecord } from '../../lib/stores/audit.ts';
import { outcomeOf } from '../../lib/stores/audit-trail.ts';
import { printable } from '../terminal/output.ts';

const LOG_LINE = /^\{"(?:level|_aws)":.*\n/gm;
/** oidc-provider says this on Node 20 at each start and reload, and works. */
const OLD_RUNTIME = /^.*oidc-provider WARNING: Unsupported runtime.*\n/gm;

/** Turns one entry of a Lambda's log into the lines that a person wants of it, which may be none. */
export function logReader(): (entry: JsonObject) => string[] {
  const audited = new LRUCache<string, true>({ max: 1000 });
  return ({ level, message, timestamp, service: _, requestId, stack, ...fields }) => {
    const time = new Date(String(timestamp)).toLocaleTimeString('en-GB');
    const { name, mcpService, tool, outcome, reason, durationMs, status, cause } = fields;
    if (message === 'audit') {
      audited.set(String(requestId), true);
      const what = mcpService ? `${mcpService}/${tool}` : tool;
      const isAsked = outcomeOf(fields as Pick<AuditRecord, 'outcome' | 'reason'>) === 'asked';
      const end = isAsked ? reason : [outcome, reason].filter(Boolean).join(', ');
      return [`${time} ${name} ${what}: ${end} (${durationMs} ms)`];
    }
    const isTold = level === 'WARN' && message === 'request' && audited.has(String(requestId));
    if (level === undefined || level === 'INFO' || isTold) return [];
    const { traceId: _trace, awsRequestId: _aws, ...details } = fields;
    const said = message === 'request' ? `HTTP ${status}: ${reason}` : `${message} ${JSON.stringify(details)}`;
    const frames = typeof stack === 'string' ? stack.split('\n').slice(1) : [];
    return [`${time} ${said}${cause && message === 'request' ? ` (${cause})` : ''}`, ...frames];
  };
}

/** The Lambdas log JSON, as on a stage. Their threads write through this process's streams, where it is reworded. */
export function showLogsReadably(): void {
  const read = logReader();
  const reworded = (line: string): string => {
    const entry = parseJson(line);
    return isObject(entry) ? read(entry).reduce((text, one) => `${text}${printable(one)}\n`, '') : line;
  };
  for (const stream of [process.stdout, process.stderr]) {
    const write: (chunk: string | Uint8Array, ...rest: never[]) => boolean = stream.write.bind(stream);
    stream.write = ((chunk: string | Uint8Array, ...rest: never[]) =>
      write(
        Buffer.from(chunk).toString().replace(OLD_RUNTIME, '').replace(LOG_LINE, reworded),
        ...rest,
      )) as typeof stream.write;
  }
}
