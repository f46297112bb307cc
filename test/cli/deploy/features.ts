// How people use each feature of everything.ts. To prove a new feature's rights, add it there, use it here, and put
// what must stay out of reach in FORBIDDEN.
import { expect } from 'vitest';
import { importNotes } from '../../../cli/import/import.ts';
import { projectModel } from '../../../cli/import/model/project-model.ts';
import { restoreAccess, revokeAccess } from '../../../cli/operate/callers.ts';
import { disableTools, enableTools } from '../../../cli/operate/switches.ts';
import { decideAt, openPage } from '../../approval/approver.ts';
import { rpc, toolCall } from '../../support/events.ts';
import { printed } from '../../support/printed.ts';
import { browserAs } from '../../support/third-party.ts';
import { folderOf } from '../import/files/folders.ts';

const INITIALIZE = rpc('initialize', {
  protocolVersion: '2025-11-25',
  capabilities: {},
  clientInfo: { name: 'test', version: '1' },
});

export const FEATURES = {
  async 'a workflow imports notes, with their vectors'({ asImport }) {
    const model = await projectModel({ root: '.', config: { services: { notes: { kind: 'notes', meaning: true } } } });
    // The sixth clears the first.
    for (const last of 'abcdef') {
      await printed(() =>
        importNotes(folderOf({ 'oncall/a.md': `# Failover\n\nPage physician ${last}.` }), { model }, asImport),
      );
    }
  },

  async 'a person signs in, renews the token and searches by meaning'({ signIn }) {
    const { call } = await signIn('notes');
    expect(await call('search_notes_tool', { query: 'medic' })).toContain('Page physician f.');
  },

  async "hosted tools call APIs with a key, as the caller and with the gateway's own token"({ signIn, url }) {
    for (const service of ['rota', 'named', 'billing']) {
      expect(await (await signIn(service)).call('who', {})).toContain('code of the tool');
    }
    expect((await fetch(new URL('/.well-known/jwks.json', url))).status).toBe(200);
  },

  async 'remote servers are called with a key and as the caller, in a session that is then ended'({ signIn }) {
    for (const service of ['db', 'logs']) {
      const { send, call } = await signIn(service);
      const session = { 'mcp-session-id': (await send(INITIALIZE)).headers.get('mcp-session-id') };
      expect(await call('echo', { text: 'hello' }, session)).toBe('hello');
      expect((await send(undefined, session, 'DELETE')).status).toBe(204);
    }
  },

  async 'a person connects two accounts, calls with them at /mcp, and disconnects one'({ signIn, url }) {
    const [{ call }, browser] = [await signIn(), browserAs()];
    for (const [tool, args, answer] of [
      ['tickets_who', {}, 'kim'],
      ['pager_echo', { text: 'hello' }, 'hello'],
    ]) {
      const refusal = await call(tool, args);
      expect(refusal).toContain('account not connected');
      await browser.connect(JSON.parse(refusal).url);
      expect(await call(tool, args)).toContain(answer);
    }
    await browser.press(await browser.open(new URL('/oauth/account', url)), 'disconnect');
  },

  async 'a write waits for the approval of another person'({ signIn, provider }) {
    const { call } = await signIn();
    const { url, hint } = JSON.parse(await call('db_count', {}));
    expect(hint).toContain("The team's channel was notified");
    const asker = provider.person;
    provider.person = { ...asker, id: 'approver' };
    expect((await openPage(new URL('/oauth/approvals', url))).text).toContain(new URL(url).pathname);
    await decideAt(url);
    provider.person = asker;
    expect(await call('db_count', {})).toBe('1');
  },

  async 'a person breaks the glass, in a metric that its alarm watches, and withdraws that'({ signIn, stage }) {
    const { call } = await signIn();
    const { url } = JSON.parse(await call('db_count', {}));
    const { browser } = await decideAt(url, { decision: 'break-glass', reason: 'Nobody answers' });
    await decideAt(url, { browser, decision: 'deny' });
    expect(await call('db_count', {})).toContain('approval withdrawn');
    const { MetricName, Dimensions } = stage.resources.BrokenGlassAlarm.Properties;
    const { FunctionName } = stage.resources.SignInLambdaFunction.Properties;
    expect(Dimensions).toEqual([{ Name: 'service', Value: 'SignInLambdaFunction' }]);
    expect(stage.functions.SignIn.log).toContain(`"service":"${FunctionName}","${MetricName}":1`);
  },

  async 'an operator switches a service off and on'({ signIn, asOperator }) {
    const { call } = await signIn();
    await disableTools(asOperator, 'rota');
    expect(await call('rota_who', {})).toContain('switched off');
    await enableTools(asOperator, 'rota');
    expect(await call('rota_who', {})).toContain('code of the tool');
  },

  async 'an operator revokes a person, whose sign-in ends, and restores them'({
    signIn,
    asOperator,
    provider: { person },
  }) {
    const { send, refresh } = await signIn('notes');
    await revokeAccess(asOperator, `person:${person.id}`);
    expect((await send(toolCall('list_notes_tool', {}))).status).toBe(403);
    expect((await refresh()).error).toBe('invalid_grant');
    await restoreAccess(asOperator, `person:${person.id}`);
  },
};

const READS = ['GetItem', 'BatchGetItem', 'Query', 'Scan'];
const EDITS = ['UpdateItem', 'DeleteItem', 'BatchWriteItem'];
const WRITES = ['PutItem', ...EDITS];
const USES = [...READS, ...WRITES];
const ALL = ['Gateway', 'Mcp', 'SignIn', 'Import'];
const but = (...roles) => ALL.filter((role) => !roles.includes(role));

/**
 * What, who may not, which operations, and the `TABLE KEY` of the items. The keys are those that the features really
 * used, so a rule whose items are renamed fails and does not go stale.
 */
export const FORBIDDEN = [
  ['read notes', but('Mcp', 'Import'), READS, /^notes /],
  ['change notes', but('Import'), WRITES, /^notes /],
  ['read or change sign-ins', but('SignIn'), USES, /^sign-in /],
  ["read a person's tokens for a third party", but('SignIn'), READS, /^sign-in Account#/],
  ['undo a revocation', ALL, WRITES, /^callers (revoked|ended)#/],
  ['undo a switch', ALL, WRITES, /^callers off#/],
  ['give or change a verdict', but('SignIn'), WRITES, /^callers verdict#/],
  ['withdraw an approval', but('SignIn'), WRITES, /^callers withdrawn#/],
  ['bring a withdrawn approval back', ALL, EDITS, /^callers withdrawn#/],
  ['take a verdict back', ALL, EDITS, /^callers verdict#/],
  ['change what an approval is for', but('Gateway'), WRITES, /^callers (asked|pending|waiting)#/],
  ['say who has connected an account', but('SignIn'), WRITES, /^callers connected#/],
  ['reset a rate limit', but('Gateway'), WRITES, /^callers count#/],
  ["use a person's session with a remote server", but('Gateway'), USES, /^callers session#/],
  ['read the audit trail', ALL, READS, /^audit /],
  ['edit or delete an audit record', ALL, EDITS, /^audit /],
];
