import { expect, it, onTestFinished } from 'vitest';
import { TIMEOUTS } from '../../../../lib/core/timeouts.ts';
import { guardQuery } from '../../../../lib/safety/query-guard.ts';
import { publishNotes } from '../../../../lib/services/notes/sources/publish.ts';
import { HEAD_KEY } from '../../../../lib/stores/notes/format.ts';
import { ALL, instance, table, useEmptyTable } from '../../../stores/notes/table.ts';

useEmptyTable();

it.each([
  ['English', 'Restart the broker and watch the queue. ', 'Redeploy the walrus.', 'redeploying walruses'],
  ['Chinese', '重启代理并观察队列。', '海象需要重新部署。', '海象'],
])(
  'answers from %s notes that another release indexed, however little time a search has',
  async (_, usual, rare, query) => {
    const notes = Array.from({ length: 12 }, (_, at) => ({
      id: `n${10 + at}`,
      owner: ALL.owners[at % 2],
      title: 'Runbook',
      body: usual.repeat(40_000 / usual.length) + (at === 11 ? rare : ''),
    }));
    await publishNotes(table, notes);
    const search = (source) => source.search(guardQuery(query, 'words'), ALL);
    const whole = await search(instance());
    const { Item } = await table('GetItem', { Key: HEAD_KEY });
    const sources = { S: Item.sources.S.replace(/"indexVersion":\d+/, '"indexVersion":0') };
    await table('PutItem', { Item: { ...Item, sources } });
    const { indexing } = TIMEOUTS;
    onTestFinished(() => Object.assign(TIMEOUTS, { indexing }));
    TIMEOUTS.indexing = 0;

    const upgraded = instance();
    expect(await search(upgraded)).toMatchObject({ notes: [{ id: 'n21' }], partial: true });
    expect((await search(upgraded)).partial).toBe(true);
    expect(await search(upgraded)).toEqual(whole);
  },
);
