import { type ASTNode, Environment, type ParseResult } from '@marcbachmann/cel-js';
import { SPECIFIED, TIMESTAMP } from './functions.ts';

/** The library lets no function be replaced. So ours have this before their names, and each call is renamed. */
const OURS = 'specified_';
const FUNCTION_NAME = /\w+(?=\()/;
const REPLACED = new Set(Object.keys(SPECIFIED).map((signature) => FUNCTION_NAME.exec(signature)?.[0]));
/** What stands between a receiver and the name of its method: brackets, a dot, spaces and comments. */
const BEFORE_METHOD = /^(?:[\s).]|\/\/.*)*/;

/** The Common Expression Language, with the three variables of a rule. */
export const CEL: Environment = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
  .registerVariable('args', 'map<string, dyn>')
  .registerVariable({
    name: 'caller',
    schema: { id: 'string', name: 'string', kind: 'string', groups: 'list<string>' },
  })
  .registerVariable('now', TIMESTAMP);

for (const [signature, handler] of Object.entries(SPECIFIED)) {
  CEL.registerFunction(signature.replace(FUNCTION_NAME, `${OURS}$&`), handler);
}

/** Every node of a parsed expression. */
export function nodesIn(part: unknown): ASTNode[] {
  if (Array.isArray(part)) return part.flatMap(nodesIn);
  const isNode = typeof part === 'object' && part !== null && 'op' in part;
  return isNode ? [part as ASTNode, ...nodesIn((part as ASTNode).args)] : [];
}

/** Where the name of a replaced function begins, if `node` calls one. */
function placeOfName({ op, args, start }: ASTNode, expression: string): number[] {
  if ((op !== 'call' && op !== 'rcall') || !REPLACED.has(args[0])) return [];
  if (op === 'call') return [start];
  const { end } = args[1];
  return [end + (BEFORE_METHOD.exec(expression.slice(end))?.[0].length ?? 0)];
}

/** An expression, ready to run. */
export function compileRule(expression: string): ParseResult {
  const places = nodesIn(CEL.parse(expression).ast).flatMap((node) => placeOfName(node, expression));
  const renamed = places
    .sort((a, b) => b - a)
    .reduce((text, at) => text.slice(0, at) + OURS + text.slice(at), expression);
  return CEL.parse(renamed);
}

/** Why an expression failed, on one line. The library's `message` also draws the place. */
export function causeInRule(error: unknown): string {
  const { summary, message } = error as { summary?: string; message: string };
  return (summary ?? message).replaceAll(OURS, '');
}
