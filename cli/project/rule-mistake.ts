import type { ASTNode } from '@marcbachmann/cel-js';
import type { JsonObject } from '../../lib/core/json.ts';
import { CEL, causeInRule, compileRule, nodesIn } from '../../lib/safety/rules/language.ts';
import { objectIn } from '../../lib/services/portable/keywords.ts';

const literalText = (node?: ASTNode): string | undefined =>
  node?.op === 'value' && typeof node.args === 'string' ? node.args : undefined;

/** The object and the key, if `node` reads or looks for a field that it spells out. */
function fieldRead({ op, args }: ASTNode): [ASTNode, string | undefined] | undefined {
  if (op === '.' || op === '.?') return [args[0], args[1]];
  if (op === '[]' || op === '[?]') return [args[0], literalText(args[1])];
  return op === 'in' ? [args[1], literalText(args[0])] : undefined;
}

/** The schema of what `node` reads, if that is `args` or a field below it. It throws for a field that is not there. */
function schemaRead(node: ASTNode, root: JsonObject): JsonObject | undefined {
  if (node.op === 'id') return node.args === 'args' ? root : undefined;
  const [object, key] = fieldRead(node) ?? [];
  const holder = object && schemaRead(object, root);
  if (!holder?.properties || key === undefined) return undefined;
  const properties = objectIn(holder.properties);
  if (Object.hasOwn(properties, key)) return objectIn(properties[key]);
  if (holder !== root && holder.additionalProperties !== false) return undefined;
  const names = Object.keys(properties);
  const dotted = names.find((name) => name.startsWith(`${key}.`));
  const remedy = dotted ? `Write a name with a dot as args['${dotted}']` : `It has: ${names.join(', ') || 'none'}`;
  throw new Error(`${holder === root ? 'the tool has no argument' : 'that argument has no field'} ${key}. ${remedy}`);
}

/** A wrong constant, such as `duration('1d')`, would refuse every call. */
function tryConstant({ op, args }: ASTNode): void {
  const [name, text] = op === 'call' ? [args[0], args[1][0]] : op === 'rcall' ? [`"".${args[0]}`, args[2][0]] : [];
  const constant = literalText(text);
  if (constant === undefined || !['duration', 'timestamp', '"".matches'].includes(String(name))) return;
  compileRule(`${name}(${JSON.stringify(constant)})`)();
}

/** What is wrong with a rule's expression. `schema` is that of all the tool's arguments, if it is known yet. */
export function ruleMistake(expression: string, schema: JsonObject | undefined): string | undefined {
  const { error, type } = CEL.check(expression);
  if (error) return `${causeInRule(error)}, at character ${(error.range?.start ?? 0) + 1}`;
  if (type !== 'bool' && type !== 'dyn') return `must give true or false, but gives ${type}`;
  try {
    for (const node of nodesIn(CEL.parse(expression).ast)) {
      tryConstant(node);
      if (schema) schemaRead(node, schema);
    }
    return undefined;
  } catch (cause) {
    return causeInRule(cause);
  }
}
