import { beforeEach, expect, test } from 'vitest';
import { addInventory } from '../../../cli/deploy/inventory.ts';
import { STACK_FORMAT } from '../../../cli/project/target.ts';
import { serve } from '../../../cli/terminal/loopback-server.ts';
import { publishNotes } from '../../../lib/services/notes/sources/publish.ts';
import { jsonLines, startConsoleCommand } from '../../support/processes.ts';
import { startTableProxy } from '../../support/table-proxy.ts';
import { shared, sharedStack } from '../../support/use.ts';

const READS = [
  'overview',
  'gaps',
  'audit',
  'audit?principal=platform-dev',
  'approvals',
  'callers',
  'sources',
  'services',
  'timeline',
];
const CHANGES = {
  revoke: { id: 'person:platform-dev' },
  restore: { id: 'person:platform-dev' },
  disable: { name: 'notes' },
  enable: { name: 'notes' },
  rollback: { source: 'book', from: 2, to: 1 },
};

const xml = (status, body) => ({ status, headers: { 'content-type': 'text/xml' }, body });
const refusal = (type, message) => ({ status: 400, body: { __type: `com.amazon.coral.service#${type}`, message } });

/** What AWS does in place of a table's operation, or of one of CloudFormation's actions. */
const instead = {};
beforeEach(() => void Object.assign(instead, { table: undefined, action: undefined }));

const stack = sharedStack();
const served = shared(async () => {
  const note = { id: 'book/a', owner: 'platform', title: 'A', body: 'One.' };
  for (const body of ['One.', 'Two.']) await publishNotes(stack.tables.notes, [{ ...note, body }], { source: 'book' });
  await stack.call('list_notes_tool', {});

  const { config, plan, lock } = stack.build;
  const resources = {};
  const deployed = { ...plan, services: plan.services.map((service) => ({ ...service, allow: ['deployed-group'] })) };
  addInventory({ service: { resources, functions: { gateway: {} } } }, config, deployed, lock);
  const outputs = {
    ...{ McpUrl: stack.url, PrivateUrl: stack.url, StackFormat: STACK_FORMAT, Services: 'notes' },
    ...{ NotesTableName: 'notes', CallersTableName: 'callers', AuditTableName: 'audit', AuditDays: '90' },
    ...{ NotesSource: 'built-in', OwnerAllowlist: 'platform', Redact: 'none', AlarmTopicArn: 'a' },
    ...{ McpMemory: 1024, RedactKeep: '[]', Scope: 'notes:read', OtherScopes: 'none' },
  };
  const members = Object.entries(outputs).map(
    ([key, value]) => `<member><OutputKey>${key}</OutputKey><OutputValue>${value}</OutputValue></member>`,
  );
  const results = {
    DescribeStacks: `<Stacks><member><Outputs>${members.join('')}</Outputs></member></Stacks>`,
    GetTemplate: `<TemplateBody>${JSON.stringify(resources)}</TemplateBody>`,
    GetCallerIdentity: '<Arn>arn:aws:iam::111122223333:user/reader</Arn>',
  };
  const aws = await serve(0, ({ body }) => {
    const action = new URLSearchParams(body.toString()).get('Action');
    const code = instead.action?.(action);
    if (code)
      return xml(403, `<ErrorResponse><Error><Code>${code}</Code><Message>${action}</Message></Error></ErrorResponse>`);
    return xml(200, `<${action}Response><${action}Result>${results[action]}</${action}Result></${action}Response>`);
  });
  const tables = await startTableProxy(stack.parts.dynamodb.url, (call) => instead.table?.(call));
  const env = { AWS_ENDPOINT_URL: aws.url, AWS_ENDPOINT_URL_DYNAMODB: tables.url };
  const running = await startConsoleCommand(['--stage', 'sandbox'], { env });
  return { link: running.link, stop: () => Promise.all([running, aws, tables].map((part) => part.stop())) };
});

async function ask(path, body) {
  const reply = await fetch(`${served.link}api/${path}`, body && { method: 'POST', body: JSON.stringify(body) });
  return jsonLines(await reply.text()).at(-1);
}

test("the services are the template's, and not the folder's", async () => {
  const { value } = await ask('services');
  expect(value).toMatchObject({ faults: [] });
  expect(value.services[0].tools[0]).toMatchObject({ pin: 'same', allow: [['deployed-group'], expect.anything()] });
});

test('without the right to read the template, no tool is said to equal its pin, and one can still be disabled', async () => {
  instead.action = (action) => action === 'GetTemplate' && 'AccessDenied';
  const { value } = await ask('services');
  expect(value.faults).toEqual([expect.stringMatching(/could not be listed.*GetTemplate/)]);
  expect(value.services).toMatchObject([{ name: 'notes', tools: [] }]);
  expect((await ask('disable', { name: 'notes/get_note_tool' })).value.by).toMatch(/user\/reader$/);
  expect((await ask('enable', { name: 'notes/get_note_tool' })).value.wasOff).toBe(true);
});

test('with the rights to read alone, every page loads, and every change is refused with the right that it lacks', async () => {
  const before = await stack.audit();
  instead.table = ({ operation }) =>
    !['GetItem', 'Query', 'Scan'].includes(operation) &&
    refusal('AccessDeniedException', `not authorized to perform: dynamodb:${operation}`);
  for (const path of READS) expect(await ask(path), path).toHaveProperty('value');
  for (const [path, body] of Object.entries(CHANGES)) {
    expect((await ask(path, body)).error, path).toMatch(/may not do this.*dynamodb:\w+Item.*Use a profile/);
  }
  expect(await stack.audit()).toEqual(before);
});

test('when the credentials expire, every page says how to sign in, and works again afterwards', async () => {
  instead.table = () => refusal('ExpiredTokenException', 'The security token included in the request is expired');
  instead.action = () => 'ExpiredToken';
  for (const path of READS) expect((await ask(path)).error, path).toMatch(/credentials are expired.*aws sso login/);
  Object.assign(instead, { table: undefined, action: undefined });
  expect((await ask('callers')).value).toHaveLength(1);
});

test('a throttled request is repeated, so a page is whole and a change is made once', async () => {
  const throttled = new Set();
  instead.table = ({ operation }) =>
    !throttled.has(operation) && throttled.add(operation) && refusal('ThrottlingException', 'Rate exceeded');
  expect((await ask('overview')).value.calls).toBe(1);
  expect((await ask('revoke', CHANGES.revoke)).value).toBe(true);
  expect([...throttled]).toEqual(expect.arrayContaining(['Query', 'PutItem']));
  expect(await stack.audit({ tool: 'revoke' })).toHaveLength(1);
});
