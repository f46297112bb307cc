import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DifferencesView } from '../views/differences.ts';
import type { ImportView } from '../views/sources.ts';
import { ChangeCounts, DifferenceList, NoteList } from './differences.tsx';
import { linkTo } from './parts/ask.ts';
import { Confirm, Dialog } from './parts/dialog.tsx';
import { Badge, Card, Empty, PageHeading } from './parts/layout.tsx';
import { Loaded } from './parts/loaded.tsx';
import { Command } from './parts/stack.tsx';
import { type Column, DataTable } from './parts/table.tsx';
import { Ago, counted, figure } from './parts/words.tsx';

const COLUMNS: Column<ImportView>[] = [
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

function TakeOut({ source, onClose }: { source: string; onClose(): void }): VNode {
  return (
    <Confirm title={`Take ${source} out?`} verb="Take out" post={['forget', { source }]} onClose={onClose}>
      <p>Its notes and all of its imports are deleted for good. Only a new import brings the source back.</p>
    </Confirm>
  );
}

function serves({ served, notes }: ImportView): string {
  if (served === undefined) return 'A part of its live import is missing: import it again.';
  const others = (notes ?? served) - served;
  return `Serves ${counted(served, 'note')}${others > 0 ? `, and not ${others} whose owner is off the allowlist` : ''}`;
}

function LastChecked({ checked, overdue }: ImportView): VNode | null {
  if (!checked) return null;
  return (
    <span>
      Last checked <Ago time={checked} /> {overdue && <Badge tone="bad">overdue</Badge>}
    </span>
  );
}

function Source({ source, imports, reload }: { source: string; imports: ImportView[]; reload(): void }): VNode {
  const [compared, compare] = useState<{ from: number; to: number }>();
  const [to, chooseRollback] = useState<number>();
  const [isTakingOut, setTakingOut] = useState(false);
  const live = imports.find(({ current }) => current);

  function actions({ number, replaced, current }: ImportView): VNode {
    const from = imports.find((kept) => kept.number === replaced)?.number;
    const name = `import ${number} of ${source}`;
    return (
      <>
        {from && (
          <button type="button" aria-label={`Differences in ${name}`} onClick={() => compare({ from, to: number })}>
            Differences
          </button>
        )}
        {current && (
          <button type="button" aria-label={`Take out ${source}`} onClick={() => setTakingOut(true)}>
            Take out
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
  function closeChange(): void {
    chooseRollback(undefined);
    setTakingOut(false);
    reload();
  }

  return (
    <Card title={source} about={live && serves(live)} action={live && <LastChecked {...live} />}>
      <DataTable columns={[...COLUMNS, { title: 'Actions', kind: 'actions', cell: actions }]} rows={imports} />
      {compared && (
        <Dialog title={`${source}: from import ${compared.from} to ${compared.to}`} onClose={() => compare(undefined)}>
          <DifferenceList source={source} {...compared} />
        </Dialog>
      )}
      {to && <Rollback {...{ source, to }} onClose={closeChange} />}
      {isTakingOut && <TakeOut source={source} onClose={closeChange} />}
    </Card>
  );
}

function sources(history: ImportView[] | null, reload: () => void): VNode | VNode[] {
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
