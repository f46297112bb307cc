import { type ASTNode, Environment, type ParseResult } from '@marcbachmann/cel-js';

const TIMESTAMP = 'google.protobuf.Timestamp';
const RFC_3339 = /^(\d{4}-\d\d-\d\d)T(?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/i;
const STRICT_TIMESTAMP = 'rfc3339_timestamp';

/** The library's own reads whatever `Date` does, such as a time with no zone, which an API may read as another. */
function strictTimestamp(value: unknown): Date {
  if (typeof value === 'bigint') return CEL.evaluate(`timestamp(${value})`);
  const [text = '', day = ''] = (typeof value === 'string' && RFC_3339.exec(value)) || [];
  const time = new Date(text);
  // `Date` takes the 31st of February for a day in March.
  if (!Number.isNaN(time.getTime()) && new Date(day).toISOString().startsWith(day)) return time;
  throw new Error('a time must be written as in 2027-01-31T09:00:00Z');
}

/** The Common Expression Language, with the three variables of a rule. */
export const CEL: Environment = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
  .registerVariable('args', 'map<string, dyn>')
  .registerVariable({
    name: 'caller',
    schema: { id: 'string', name: 'string', kind: 'string', groups: 'list<string>' },
  })
  .registerVariable('now', TIMESTAMP)
  .registerFunction(`${STRICT_TIMESTAMP}(dyn): ${TIMESTAMP}`, strictTimestamp);

/** Every node of a parsed expression. */
export function nodesIn(part: unknown): ASTNode[] {
  if (Array.isArray(part)) return part.flatMap(nodesIn);
  const isNode = typeof part === 'object' && part !== null && 'op' in part;
  return isNode ? [part as ASTNode, ...nodesIn((part as ASTNode).args)] : [];
}

/** An expression, ready to run. The library lets no function be replaced, so each `timestamp` is renamed. */
export function compileRule(expression: string): ParseResult {
  const calls = nodesIn(CEL.parse(expression).ast).filter(({ op, args }) => op === 'call' && args[0] === 'timestamp');
  const starts = new Set(calls.map(({ start }) => start));
  return CEL.parse(expression.replace(/timestamp/g, (name, at: number) => (starts.has(at) ? STRICT_TIMESTAMP : name)));
}

/** Why an expression failed, on one line. The library's `message` also draws the place. */
export function causeInRule(error: unknown): string {
  const { summary, message } = error as { summary?: string; message: string };
  return summary ?? message;
}
