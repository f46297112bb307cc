import { readFileSync } from 'node:fs';
import axe from 'axe-core';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { startConsole } from '../../../cli/console/server.ts';
import { stackFinder } from '../../../cli/console/stack.ts';
import { startDynamoDb } from '../../../cli/local/dynamodb.ts';
import { hosted, notes, remote, tool } from '../../../lib/index.ts';
import { publishNotes } from '../../../lib/services/notes/sources/publish.ts';
import { callerMeter } from '../../../lib/stores/callers.ts';
import { noteConnection } from '../../../lib/stores/connections.ts';
import { recordCheck } from '../../../lib/stores/notes/checks.ts';
import { decideAt } from '../../approval/approver.ts';
import { launchChromium } from '../../support/chromium.ts';
import { toolCall } from '../../support/events.ts';
import { oldRecord, storeAll } from '../../support/records.ts';
import { remoteOptions, startRemoteServer } from '../../support/remote-server.ts';
import { FAKE_KEY, own, shared } from '../../support/use.ts';
import { startWithCommand } from '../../support/with-command.ts';

const PAGES = ['', 'gaps', 'audit', 'timeline', 'approvals', 'callers', 'sources', 'services'];
/** It must show as it is, and wrap in a narrow window. */
const MARKUP = `<img src=x id=injected>${'W'.repeat(60)}`;
const WIDE = { viewport: { width: 1280, height: 800 } };
const NARROW_DARK = { viewport: { width: 320, height: 700 }, colorScheme: 'dark' };

const updated = new Date(Date.now() - 3.5 * 86_400_000).toISOString();
const failover = { id: 'book/failover', owner: 'platform', title: MARKUP, body: 'Promote the replica.', updated };
const vault = { id: 'book/vault', owner: 'platform', title: 'Vault is sealed', body: 'Unseal it.' };

const silence = tool({
  name: 'silence',
  description: 'Silences an alert.',
  input: z.object({ comment: z.string(), hours: z.number() }),
  writes: true,
  rules: [{ require: 'args.hours <= 2', message: 'A silence may last two hours.' }],
  approval: 'caller',
  run: () => ({ id: 'silence-17' }),
});
const alerts = hosted({ allow: ['oncall'], tools: [silence] });

describe('in a browser', () => {
  const browser = shared(launchChromium);
  const theirs = shared(startRemoteServer);
  const stack = shared(() =>
    startWithCommand({ config: { services: { notes: notes(), db: remote(remoteOptions(theirs)), alerts } } }),
  );
  const askToSilence = (args) => stack.call('silence', args, { service: 'alerts', as: 'platform-dev' });
  const served = shared(async () => {
    const { tables, data: folder } = stack;
    await publishNotes(tables.notes, [failover], { source: 'book', by: MARKUP });
    await stack.call('get_note_tool', { note_id: failover.id });
    for (const query of ['vault sealed', 'Sealed vaults', 'zebra']) await stack.call('search_notes_tool', { query });
    await stack.call('search_notes_tool', { pasted: MARKUP }, { as: 'oncall-dev' });
    await publishNotes(tables.notes, [{ ...failover, body: MARKUP }, vault], { source: 'book' });
    await callerMeter(tables.callers, Date.now)({ id: 'person:a', name: MARKUP, client: MARKUP });
    await askToSilence({ comment: `${MARKUP} ${FAKE_KEY}`, hours: 1 });
    const connection = { principal: 'person:b', name: 'Bea', service: 'tickets', since: new Date().toISOString() };
    await noteConnection(tables.callers, connection, Date.now());
    const refusal = { name: MARKUP, tool: MARKUP, outcome: 'refused', reason: MARKUP };
    await storeAll(
      tables,
      Array.from({ length: 52 }, (_, n) => oldRecord(600 + n, refusal)),
    );

    theirs.state.tools[0].description = `${MARKUP}\u200b`;
    return startConsole(stack.target, { folder, findStack: stackFinder(stack) });
  });

  async function settled(page) {
    await page.locator('h1').waitFor();
    await page.locator('.loading').waitFor({ state: 'detached' });
    return page;
  }
  const open = async (path, options = WIDE, { link } = served) => settled(await browser.open(link + path, options));
  const rowOf = (page, hasText) => page.getByRole('row').filter({ hasText }).innerText();

  async function exported(page) {
    const [file] = await Promise.all([page.waitForEvent('download'), page.getByText('Export as CSV').click()]);
    return readFileSync(await file.path(), 'utf8')
      .trim()
      .split('\n')
      .slice(1);
  }

  async function expectSound(page, name) {
    await browser.screenshot(page, `console-${name}`);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
    expect(violations.map(({ id, nodes }) => `${name}: ${id} ${nodes[0].html}`)).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth <= innerWidth'), name).toBe(true);
    expect(await page.locator('#injected').count()).toBe(0);
    expect([...(await page.pageErrors()), ...(await page.consoleMessages())].map(String)).toEqual([]);
  }

  test.each(PAGES)('/%s passes axe, wide and light or narrow and dark, and shows markup as text', async (path) => {
    for (const [look, options] of Object.entries({ wide: WIDE, narrow: NARROW_DARK })) {
      // Axe takes its time over a long table, and one row tells it as much.
      const page = await open(path === 'audit' ? 'audit?request=request-600' : path, options);
      await page.getByText(MARKUP).first().waitFor();
      await expectSound(page, `${path || 'overview'}-${look}`);
    }
  });

  test('the overview counts the calls, draws them, and gives the age of the most read note', async () => {
    const page = await open('');
    expect(await page.locator('.figures b').allInnerTexts()).toEqual(['58', '1', '52', '0', '4']);
    expect(await rowOf(page, failover.id)).toContain('3 days ago');
    await page.waitForFunction(() => {
      const canvas = document.querySelector('canvas');
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return data.some((red, at) => red === 0x63 && data[at + 2] === 0xf1);
    });
    await page.getByRole('row').filter({ hasText: failover.id }).getByRole('link').click();
    await page.getByText('1 record,').waitFor();
  });

  test('a gap says whether its search would succeed now', async () => {
    const page = await open('gaps');
    expect(await rowOf(page, 'Sealed vaults')).toMatch(/\s2\s.*Answered\s+Vault is sealed/s);
    expect(await rowOf(page, 'zebra')).toContain('Still a gap');
    expect(await page.locator('.card').first().innerText()).not.toContain('Sealed vaults');
  });

  test('the audit keeps its filters in the URL through paging and export, and shows a whole record', async () => {
    const page = await open('audit');
    await page.getByLabel('Outcome').selectOption('refused');
    await page.getByRole('button', { name: 'Filter' }).click();
    await page.waitForURL(/outcome=refused/);
    await page.getByRole('link', { name: 'Older' }).click();
    await page.getByText('2 records,').waitFor();
    expect(await page.getByLabel('Outcome').inputValue()).toBe('refused');

    await page.getByRole('button', { name: 'Details' }).last().click();
    expect(await page.getByRole('dialog').innerText()).toContain('request-651');
    await expectSound(page, 'record');
    await page.keyboard.press('Escape');
    expect(await exported(page)).toHaveLength(52);
  });

  test('the form, the list and the export agree, after Export, Back and reload', async () => {
    const page = await open('audit');
    async function expectShown(principal, count) {
      await page.getByText(`${count},`).waitFor();
      expect(await page.getByLabel('Principal').inputValue()).toBe(principal);
    }
    await page.getByLabel('Principal').fill('oncall-dev');
    expect(await exported(page)).toHaveLength(1);
    await expectShown('oncall-dev', '1 record');
    await page.getByLabel('Principal').fill('platform-dev');
    await page.getByRole('button', { name: 'Filter' }).dblclick();
    await expectShown('platform-dev', '5 records');
    await expectSound(page, 'caller');
    await page.goBack();
    await expectShown('oncall-dev', '1 record');
    await page.getByLabel('Principal').fill('typed and left');
    await page.getByRole('link', { name: 'Gaps' }).click();
    await page.goBack();
    await expectShown('oncall-dev', '1 record');
    await page.getByLabel('Principal').fill('typed and left');
    await page.reload();
    await expectShown('oncall-dev', '1 record');
  });

  test('Today is the day on which it is asked for, however old the tab, and dates can replace it', async () => {
    const page = await open('audit');
    await page.getByLabel('Period').selectOption('Today');
    await page.getByRole('button', { name: 'Filter' }).click();
    await page.waitForURL(/\?since=today$/);
    await page.getByText('newest first').waitFor();
    for (const label of ['From (UTC)', 'To (UTC)']) await page.getByLabel(label).fill('2020-01-01');
    await page.getByRole('button', { name: 'Filter' }).click();
    await page.getByText('No records match').waitFor();
  });

  test('a tool and all writes are disabled and enabled, once even by a double click', async () => {
    const page = await open('services');
    async function confirm(verb, what, reason) {
      await page
        .getByRole('button', { name: `${verb} ${what}`, exact: true })
        .first()
        .click();
      if (reason) await page.getByLabel('Reason').fill(reason);
      if (reason) await expectSound(page, 'disable');
      await page.getByRole('dialog').getByRole('button', { name: verb }).dblclick();
      await page.locator('dialog').waitFor({ state: 'detached' });
    }
    await confirm('Disable', 'db/echo', MARKUP);
    await confirm('Disable', 'all writes');
    await page.getByRole('row').filter({ hasText: 'Adds one' }).getByText('switched off').waitFor();
    await expectSound(page, 'switched-off');
    await confirm('Enable', 'db/echo');
    await confirm('Enable', 'all writes');
    await page.getByText('Nothing is switched off').waitFor();
    expect(await stack.audit({ tool: 'disable' })).toHaveLength(2);
  });

  test("a write's record has every argument, its rule or its approval, and the start of its result", async () => {
    const args = { comment: `${'long '.repeat(400)}end`, hours: 2 };
    await askToSilence({ ...args, hours: 3 });
    const { url } = (await askToSilence(args)).value;
    const waiting = await open('approvals');
    expect(await waiting.getByRole('link', { name: 'Open its page' }).last().getAttribute('href')).toBe(url);
    expect(await waiting.locator('main').innerText()).not.toContain(FAKE_KEY);
    await decideAt(url, { account: 'platform-dev' });
    await askToSilence(args);
    expect(await (await open('approvals')).locator('.card').count()).toBe(1);

    const page = await open('audit?tool=silence');
    async function details(hasText) {
      await page.keyboard.press('Escape');
      await page.getByRole('row').filter({ hasText }).getByRole('button').click();
      return page.getByRole('dialog').innerText();
    }
    expect(await details('two hours')).toMatch(/require\s+args.hours <= 2.*end\s+hours\s+3/s);
    expect(await details(/ok\s*approved by/)).toMatch(
      /approved\s+by platform-dev.*at\s+\d{4}-.*silence-17.*end\s+hours\s+2/s,
    );
    await expectSound(page, 'write');
    expect(await rowOf(page, /asked.*approved by/)).toContain('approved by platform-dev');
  });

  test('a caller is shown with the accounts that they have connected', async () => {
    expect(await rowOf(await open('callers'), 'Bea')).toMatch(/never.*tickets/s);
  });

  test('a tool says who may call it, and how it differs from its pin', async () => {
    const page = await open('services');
    await page.getByText('Differs from its pin').waitFor();
    expect(await rowOf(page, 'echo')).toMatch(
      /- description: "Says the text back.".*\\u200b.*scrubber drops.*oncall.*Differs from its pin/s,
    );
    expect(await rowOf(page, 'Adds one')).toMatch(/writes.*Equals its pin/s);
    await theirs.stop();
    expect(await rowOf(await open('services'), 'echo')).toContain('Not known');
  });

  test('the switches work while the comparison with a remote server hangs', async () => {
    const page = await browser.open('about:blank', WIDE);
    await page.route('**/api/pins', () => undefined);
    await page.goto(`${served.link}services`);
    for (const verb of ['Disable', 'Enable']) {
      await page
        .getByRole('button', { name: `${verb} db`, exact: true })
        .first()
        .click();
      await page.getByRole('dialog').getByRole('button', { name: verb }).click();
      await page.getByRole('heading', { name: verb === 'Disable' ? /^Switched off/ : /^Nothing is/ }).waitFor();
    }
  });

  test('a Revoke whose dialog is closed before it ends is shown once it has', async () => {
    const page = await open('callers');
    const held = new Promise((resolve) => page.route('**/api/revoke', resolve));
    await page.getByRole('button', { name: 'Revoke person:a' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
    await page.getByText('Closing the dialog does not take it back').waitFor();
    await Promise.all([page.waitForResponse('**/api/callers'), page.getByRole('button', { name: 'Close' }).click()]);
    await (await held).continue();
    await page.getByRole('button', { name: 'Restore person:a' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Restore' }).click();
    await page.getByRole('button', { name: 'Revoke person:a' }).waitFor();
  });

  test("the timeline keeps its filter through Back, and is copied whole; an earlier console's link gets a page", async () => {
    const page = await open('timeline', { ...WIDE, permissions: ['clipboard-read', 'clipboard-write'] });
    await page.getByLabel('Principal').fill('oncall-dev');
    await Promise.all([page.waitForURL(/principal=oncall-dev/), page.getByRole('button', { name: 'Show' }).click()]);
    await page.getByRole('button', { name: 'Copy' }).click();
    await page.getByText('Copied.').waitFor();
    expect(await page.evaluate('navigator.clipboard.readText()')).toMatch(/^# Timeline.*`oncall-dev` searched/s);
    await page.goto(new URL('/an-old-key/audit', served.link).href);
    expect(await page.locator('main').innerText()).toMatch(/cannot show this.*Open the link/s);
    await page.goBack();
    expect(await page.getByLabel('Principal').inputValue()).toBe('oncall-dev');
  });

  test('by keyboard alone, a caller is revoked and restored, and only after confirmation', async () => {
    const page = await open('callers');
    const status = async () => (await stack.send(toolCall('list_notes_tool', {}))).status;
    async function press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    }
    await press('Tab', 'Enter', 'Tab');
    await page.keyboard.type('platform');
    await press('Tab', 'Tab', 'Enter');
    await page.getByRole('dialog', { name: 'Revoke platform-dev?' }).waitFor();
    await expectSound(page, 'revoke');
    await press('Enter');
    await page.locator('dialog').waitFor({ state: 'detached' });
    expect(await status()).toBe(200);

    for (const [state, answer] of Object.entries({ revoked: 403, active: 200 })) {
      await press('Enter');
      await page.getByRole('dialog').waitFor();
      await press('Tab', 'Enter');
      await page.getByText(state, { exact: true }).waitFor();
      expect(await status()).toBe(answer);
    }
    expect(await rowOf(page, 'platform-dev')).toMatch(/(now|ago)\s+notes-mcp-cli/);
    const byOperator = await stack.audit({ principal: `operator:${await stack.target.operator()}` });
    expect(byOperator.slice(0, 2).map(({ tool }) => tool)).toEqual(['restore', 'revoke']);
  });

  test('a source says when it was last checked, and is marked once that is overdue', async () => {
    const page = await open('sources', NARROW_DARK);
    const checked = () => page.getByText('Last checked').innerText();
    expect(await checked()).not.toContain('overdue');
    await recordCheck(stack.tables.notes, 'book', { time: updated, overdueHours: 24, fingerprints: [] });
    await page.reload();
    expect(await checked()).toMatch(/3 days ago\s+overdue/);
    await expectSound(page, 'overdue');
  });

  test('a rollback shows what it will change, and is audited', async () => {
    const page = await open('sources', NARROW_DARK);
    await page.getByRole('button', { name: 'Roll back to import 1' }).click();
    await page.getByText('+Promote the replica.').waitFor();
    expect(await page.getByRole('dialog').innerText()).toMatch(/removed Vault is sealed/);
    await expectSound(page, 'rollback');
    expect(await stack.audit({ tool: 'rollback' })).toEqual([]);
    await page.getByRole('dialog').getByRole('button', { name: 'Roll back' }).click();
    await page.getByRole('button', { name: 'Roll back to import 2' }).waitFor();
    expect(await stack.audit({ tool: 'rollback' })).toMatchObject([{ outcome: 'ok', arguments: { source: 'book' } }]);
  });

  test('an empty stack says so on each page; one that is down gives the cause, and can be tried again', async () => {
    const dynamodb = await own(startDynamoDb(0));
    const empty = await own(startConsole({ ...stack.target, tables: dynamodb.tables }));
    const page = await open('', WIDE, empty);
    await expectSound(page, 'empty');
    for (const path of PAGES.filter((one) => !['timeline', 'services'].includes(one))) {
      await page.goto(empty.link + path);
      expect(await page.locator('.state:not(.loading)').innerText()).toMatch(
        /^No.*(connect.*check|import DIR|approval)/s,
      );
    }
    await stack.parts.dynamodb.stop();
    await page.goto(`${served.link}sources`);
    expect(await page.getByRole('alert').innerText()).toMatch(/is stopped.*notes-mcp start/);
    await stack.parts.dynamodb.resume();
    await page.getByRole('button', { name: 'Try again' }).click();
    await page.getByText('Import 2').waitFor();
  });
});
