import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CheckedEntry } from '../../import/publishing/checked-history.ts';
import type { DifferencesView } from '../views/differences.ts';
import { ChangeCounts, DifferenceList, NoteList } from './differences.tsx';
import { linkTo } from './parts/ask.ts';
import { Confirm, Dialog } from './parts/dialog.tsx';
import { Badge, Card, Empty, PageHeading } from './parts/layout.tsx';
import { Loaded } from './parts/loaded.tsx';
import { Command } from './parts/stack.tsx';
import { type Column, DataTable } from './parts/table.tsx';
import { Ago, counted, figure } from './parts/words.tsx';

const COLUMNS: Column<CheckedEntry>[] = [
  {
    title: 'Import',
    kind: 'main',
    cell: ({ number, current, by, commit }) => (
      <>
        <strong>Import {number}</strong> {current && <Badge tone="good">live</Badge>}
        <small class="clamped">{[commit?.slice(0, 8), by].filter(Boolean).join(' · ')}</small>
      </>
    ),
  },
  { title: 'When', cell: ({ time }) => (time ? <Ago time={time} /> : <small>not recorded</small>) },
  { title: 'Notes', kind: 'number', cell: ({ notes }) => notes !== null && figure(notes) },
  { title: 'Changes', cell: (entry) => <ChangeCounts {...entry} /> },
];

/** The preview starts from what is live now, which may be newer than this page. */
function Rollback({ source, to, onClose }: { source: string; to: number; onClose(): void }): VNode {
  return (
    <Loaded<DifferencesView> key={to} from={linkTo('differences', { source, to })}>
      {(view) => (
        <Confirm
          title={`Roll ${source} back to import ${to}?`}
          verb="Roll back"
          post={['rollback', { source, from: view.from, to }]}
          onClose={onClose}
        >
          <p>Readers get these changes within ten seconds. Import {view.from} is kept, so you can return to it.</p>
          <NoteList {...view} />
        </Confirm>
      )}
    </Loaded>
  );
}

function LastChecked({ checked, overdue }: CheckedEntry): VNode | null {
  if (!checked) return null;
  return (
    <span>
      Last checked <Ago time={checked} /> {overdue && <Badge tone="bad">overdue</Badge>}
    </span>
  );
}

function Source({ source, imports, reload }: { source: string; imports: CheckedEntry[]; reload(): void }): VNode {
  const [compared, compare] = useState<{ from: number; to: number }>();
  const [to, chooseRollback] = useState<number>();
  const live = imports.find(({ current }) => current);

  function actions({ number, replaced, current }: CheckedEntry): VNode {
    const from = imports.find((kept) => kept.number === replaced)?.number;
    const name = `import ${number} of ${source}`;
    return (
      <>
        {from && (
          <button type="button" aria-label={`Differences in ${name}`} onClick={() => compare({ from, to: number })}>
            DifferenceList
          </button>
        )}
        {!current && (
          <button type="button" aria-label={`Roll back to ${name}`} onClick={() => chooseRollback(number)}>
            Roll back
          </button>
        )}
      </>
    );
  }
  function closeRollback(): void {
    chooseRollback(undefined);
    reload();
  }

  return (
    <Card
      title={source}
      about={`Serves ${counted(live?.notes ?? 0, 'note')}`}
      action={live && <LastChecked {...live} />}
    >
      <DataTable columns={[...COLUMNS, { title: 'Actions', kind: 'actions', cell: actions }]} rows={imports} />
      {compared && (
        <Dialog title={`${source}: from import ${compared.from} to ${compared.to}`} onClose={() => compare(undefined)}>
          <DifferenceList source={source} {...compared} />
        </Dialog>
      )}
      {to && <Rollback {...{ source, to }} onClose={closeRollback} />}
    </Card>
  );
}

function sources(history: CheckedEntry[] | null, reload: () => void): VNode | VNode[] {
  if (!history) return <Empty title="The notes come from your API">This stack serves no imported notes.</Empty>;
  if (history.length === 0) {
    return (
      <Empty title="Nothing has been imported yet">
        Publish a folder of notes with <Command words="import DIR --source NAME" />.
      </Empty>
    );
  }
  return [...Map.groupBy(history, ({ source }) => source)].map(([source, imports]) => (
    <Source key={source} {...{ source, imports, reload }} />
  ));
}

export function SourcesPage(): VNode {
  return (
    <>
      <PageHeading title="Sources" about="Where the notes come from, with the last five imports of each source." />
      <Loaded from="sources">{sources}</Loaded>
    </>
  );
}
