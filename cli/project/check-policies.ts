import type { ASTNode } from '@marcbachmann/cel-js';
import { asDeclared, CONFIG_FILE, type Config, type ServiceConfig } from '../../lib/config/config.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { JsonObject } from '../../lib/core/json.ts';
import type { Definition } from '../../lib/core/lock.ts';
import { CEL, causeInRule, compileRule, nodesIn } from '../../lib/safety/rules/language.ts';
import { isJudged, type PolicyOptions } from '../../lib/services/declaration.ts';
import { alterations } from '../../lib/services/hosted/leniency.ts';
import { shownSchema } from '../../lib/services/hosted/listing.ts';
import { objectIn } from '../../lib/services/portable/keywords.ts';
import { servedInput } from '../../lib/services/remote/input-schema.ts';
import { fixedMistake } from './fixed-mistake.ts';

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
function ruleMistake(expression: string, schema: JsonObject | undefined): string | undefined {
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

/** A tool's place below `tools`, its options, and the schema of all its arguments, fixed ones too. */
type Subject = [path: string, options: PolicyOptions, schema: () => JsonObject | undefined];

function subjects(service: ServiceConfig, pinned: Definition[]): Subject[] {
  if (service.kind === 'notes') return [];
  if (service.kind === 'hosted')
    return service.tools.map((tool, at) => [`[${at}]`, tool, () => shownSchema(tool.input)]);
  return Object.entries<PolicyOptions>(service.tools).map(([name, options]): Subject => {
    if (service.kind === 'remote') {
      const theirs = pinned.find((tool) => tool.name === name);
      return [`.${name}`, options, () => theirs && servedInput(theirs.inputSchema, false)?.inputSchema];
    }
    const { definition, fixed = [] } = service.compiled?.find((tool) => tool.definition.name === name) ?? {};
    const hidden = Object.fromEntries(fixed.map(({ argument }) => [argument, {}]));
    const properties = { ...objectIn(definition?.inputSchema.properties), ...hidden };
    // The compiler has checked the fixed values against the document.
    return [`.${name}`, { rules: options.rules }, () => ({ properties })];
  });
}

function mistakesIn([path, { rules = [], fixed = {} }, readSchema]: Subject): string[] {
  if (rules.length + Object.keys(fixed).length === 0) return [];
  const schema = readSchema();
  const properties = objectIn(schema?.properties);
  const inFixed = Object.entries(schema ? fixed : {}).map(([name, value]) => [
    `fixed.${name}`,
    Object.hasOwn(properties, name)
      ? fixedMistake({ $defs: schema?.$defs ?? {}, ...objectIn(properties[name]) }, value)
      : `the tool has no such argument. It has: ${Object.keys(properties).join(', ') || 'none'}`,
  ]);
  const inRules = rules.map((rule, at) => [`rules[${at}].require`, ruleMistake(rule.require, schema)]);
  return [...inFixed, ...inRules].flatMap(([key, mistake]) => (mistake ? `${path}.${key}: ${mistake}` : []));
}

function inputMistakes(service: ServiceConfig): string[] {
  return (service.kind === 'hosted' ? service.tools : []).flatMap((tool, at) => {
    const found = tool.input && isJudged(tool) ? alterations(tool.input) : [];
    if (found.length === 0) return [];
    const remedy = tool.rules?.length ? '' : ", or give the tool the line approval: 'none'";
    return `[${at}].input: ${found.join(', ')}, so "run" would get other values than a rule or a person has judged. Do that in "run" instead${remedy}`;
  });
}

/** Refuses `rules`, `fixed` and `approval` that do not fit their tools. A remote tool's arguments are known once it is `pinned`. */
export function checkPolicies({ services }: Config, pinned: Record<string, Definition[]> = {}): void {
  const mistakes = Object.entries(services).flatMap(([name, service]) =>
    [...inputMistakes(service), ...subjects(service, pinned[name] ?? []).flatMap(mistakesIn)].map((mistake) =>
      asDeclared(`services.${name}.tools${mistake}`, { services }),
    ),
  );
  if (mistakes.length > 0) throw new Failure('invalid_input', `${CONFIG_FILE}: ${mistakes.join('; ')}`);
}
