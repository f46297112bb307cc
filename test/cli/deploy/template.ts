import { execFileSync } from 'node:child_process';

export const ofType = (template, type) =>
  Object.entries(template.Resources).filter(([, { Type }]) => Type === `AWS::${type}`);

/** `value` with CloudFormation's functions worked out. A resource or attribute that is not in `known` gives its name. */
export function resolve(value, known = {}) {
  if (Array.isArray(value)) return value.map((item) => resolve(item, known));
  if (typeof value !== 'object' || value === null) return value;
  const inner = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(item, known)]));
  const name = inner.Ref ?? inner['Fn::GetAtt']?.join('.');
  if (name) return known[name] ?? (name === 'AWS::StackId' ? 'stack/name/uuid' : name);
  if (inner['Fn::Join']) return inner['Fn::Join'][1].join(inner['Fn::Join'][0]);
  if (inner['Fn::Split']) return inner['Fn::Split'][1].split(inner['Fn::Split'][0]);
  return inner['Fn::Select'] ? inner['Fn::Select'][1][inner['Fn::Select'][0]] : inner;
}

/** cfn-lint is not on npm. CFN_LINT_PYTHON names a Python that has it, as .ci/run does. */
export function lintFaults(files) {
  const lint = `import sys, cfnlint.api as api
for file in sys.argv[1:]:
    for fault in api.lint(open(file).read()): print(fault, "in", file)`;
  const printed = execFileSync(process.env.CFN_LINT_PYTHON, ['-W', 'ignore', '-c', lint, ...files], {
    encoding: 'utf8',
  });
  // W3005 is about the framework's own output.
  return printed.split('\n').filter((line) => line && !line.startsWith('[W3005'));
}
