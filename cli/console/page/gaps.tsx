import type { VNode } from 'preact';
import type { GapsView, Retried } from '../views/gaps.ts';
import { linkTo } from './parts/ask.ts';
import { Badge, Card, Empty, PageHeading, type Tone } from './parts/layout.tsx';
import { Loaded } from './parts/loaded.tsx';
import { PERIOD, Periods } from './parts/periods.tsx';
import { FirstCall } from './parts/stack.tsx';
import { type Column, DataTable } from './parts/table.tsx';
import { Ago, counted, figure } from './parts/words.tsx';

const NOW: Record<Retried['state'], [Tone, string]> = {
  answered: ['good', 'Answered'],
  open: ['warn', 'Still a gap'],
  unknown: ['plain', 'Not known'],
};

const COLUMNS: Column<GapsView['gaps'][number]>[] = [
  {
    title: 'Search',
    kind: 'main',
    cell: ({ query, pasted, owner, missing }) => (
      <>
        <strong>{query}</strong>
        {pasted && <code class="clamped">{pasted}</code>}
        {owner && <small>Among the notes of {owner}</small>}
        {missing.length > 0 && <small>No note held: {missing.join(', ')}</small>}
      </>
    ),
  },
  { title: 'Times', kind: 'number', cell: ({ searches }) => figure(searches) },
  { title: 'Callers', kind: 'number', cell: ({ principals }) => figure(principals) },
  { title: 'Last asked', cell: ({ last }) => <Ago time={last} /> },
  {
    title: 'Found then',
    cell: ({ searches, nothing }) => (nothing === searches ? 'nothing' : nothing ? 'nothing, or weak' : 'weak matches'),
  },
  {
    title: 'Now',
    cell: ({ now }) => (
      <>
        <Badge tone={NOW[now.state][0]}>{NOW[now.state][1]}</Badge>
        {now.detail && <small class="clamped">{now.detail}</small>}
      </>
    ),
  },
];

function GapList({ searches, total, gaps }: GapsView): VNode {
  if (searches === 0)
    return (
      <Empty title="No searches in this period">
        Choose a longer one. If nobody has searched yet, <FirstCall />
      </Empty>
    );
  if (total === 0) return <Empty title="No gaps">Every search in this period found a good match.</Empty>;
  const answered = gaps.filter(({ now }) => now.state === 'answered');
  const open = gaps.filter(({ now }) => now.state !== 'answered');
  const shown = total > gaps.length ? ` These are among the ${gaps.length} most asked of ${figure(total)}.` : '';
  return (
    <>
      <Card
        title={counted(open.length, 'gap')}
        about={`Each search is tried again, as a caller who may read every owner's notes.${shown}`}
      >
        {open.length > 0 && <DataTable columns={COLUMNS} rows={open} />}
      </Card>
      {answered.length > 0 && (
        <Card title={`${figure(answered.length)} answered since`}>
          <DataTable columns={COLUMNS} rows={answered} />
        </Card>
      )}
    </>
  );
}

export function GapsPage(): VNode {
  return (
    <>
      <PageHeading title="Gaps" about="What people looked for and did not find: the runbooks to write next.">
        <Periods />
      </PageHeading>
      <Loaded<GapsView> from={linkTo('gaps', PERIOD)}>{(view) => <GapList {...view} />}</Loaded>
    </>
  );
}
