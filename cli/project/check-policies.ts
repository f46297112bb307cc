import { CONFIG_FILE, type Config, type ServiceConfig } from '../../lib/config/config.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { JsonObject } from '../../lib/core/json.ts';
import type { Definition } from '../../lib/core/lock.ts';
import type { PolicyOptions } from '../../lib/services/declaration.ts';
import { shownSchema } from '../../lib/services/hosted/listing.ts';
import { objectIn } from '../../lib/services/portable/keywords.ts';
import { servedInput } from '../../lib/services/remote/input-schema.ts';
import { fixedMistake } from './fixed-mistake.ts';
import { ruleMistake } from './rule-mistake.ts';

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

/** Refuses `rules` and `fixed` that do not fit their tools. A remote tool's arguments are known once it is `pinned`. */
export function checkPolicies({ services }: Config, pinned: Record<string, Definition[]> = {}): void {
  const mistakes = Object.entries(services).flatMap(([name, service]) =>
    subjects(service, pinned[name] ?? [])
      .flatMap(mistakesIn)
      .map((mistake) => `services.${name}.tools${mistake}`),
  );
  if (mistakes.length > 0) throw new Failure('invalid_input', `${CONFIG_FILE}: ${mistakes.join('; ')}`);
}
