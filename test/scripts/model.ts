// npm run test:model: the real default model, from the hub or its cache, in the zip that a deploy would upload.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureBuilt } from '../../bin/build.js';
import { importNotes } from '../../cli/import/import.ts';
import { print } from '../../cli/terminal/output.ts';
import { boot } from '../cli/deploy/boot.ts';
import { slsPackage, VARIANTS } from '../cli/deploy/variants.ts';
import { toolCall } from '../support/events.ts';
import { post, projectCopy } from '../support/processes.ts';

const NOTES = {
  clock: '# Clock skew\n\nThe node is out of sync with NTP. Restart chronyd.',
  disk: '# Volume nearly full\n\nDelete old logs, or grow the filesystem.',
  leaver: '# Offboarding\n\nRevoke the accounts of an employee who leaves the company.',
  russian: '# Дежурство\n\nПередача смены проходит каждый понедельник.',
  east1: '# Appendix\n\nThe billing queue is in us-east-1.',
  east2: '# Failover in us-east-2\n\nFail the region us-east-2 over to the west.',
};
const SEARCHES = [
  ['time drift on host', 'clock'],
  ['running out of storage space', 'disk'],
  ['a colleague quit', 'leaver'],
  ['us-east-1', 'east1'],
  ['us-east-1 region', 'east1'],
  ['передача смены', 'russian'],
  ['рецепт блинов', undefined],
  ['recipe for pancakes', undefined],
];

await ensureBuilt();
const project = projectCopy();
const folder = join(project.path, 'packaged');
let stage;
try {
  const { code, stderr } = await slsPackage(project.path, VARIANTS.sandbox, ['--package', folder]);
  assert.equal(code, 0, stderr);
  const template = JSON.parse(readFileSync(join(folder, 'cloudformation-template-update-stack.json'), 'utf8'));
  stage = await boot({ folder, template });

  const notes = join(project.path, 'notes');
  mkdirSync(notes);
  for (const [id, text] of Object.entries(NOTES)) writeFileSync(join(notes, `${id}.md`), text);
  const target = { tables: stage.dynamodb.tables, allowlist: ['oncall'], redactKinds: ['email', 'phone'] };
  await importNotes(notes, { owner: 'oncall' }, { ...target, auditDays: 1, operator: async () => 'test' });

  const { McpUrl: url, Scope: scope } = stage.outputs;
  const person = { sub: 'u1', username: 'u1', client_id: 'AssistantClient', 'cognito:groups': ['oncall'] };
  const token = await stage.issuer.sign({ aud: url, scope, ...person });
  for (const [query, id] of SEARCHES) {
    const { value } = await post(url, toolCall('search_notes_tool', { query }), token);
    assert.equal(value[0]?.id, id, `"${query}" found ${JSON.stringify(value)}`);
    print(`ok  ${query}: ${id ?? 'nothing'}`);
  }
} finally {
  await stage?.stop();
  project.stop();
}
