import type { VNode } from 'preact';
import type { Overview } from '../views/overview.ts';
import { linkTo, type Query } from './parts/ask.ts';
import { BarChart } from './parts/chart.tsx';
import { Badge, Card, Empty, PageHeading } from './parts/layout.tsx';
import { Loaded } from './parts/loaded.tsx';
import { PERIOD, Periods } from './parts/periods.tsx';
import { FirstCall } from './parts/stack.tsx';
import { type Column, DataTable } from './parts/table.tsx';
import { Ago, counted, figure, percent } from './parts/words.tsx';

const inAudit = (filter: Query): string => linkTo('audit', { only: 'calls', ...filter, ...PERIOD });

const NOTE_COLUMNS: Column<Overview['notes'][number]>[] = [
  {
    title: 'Note',
    kind: 'main',
    cell: ({ id, title, status }) => (
      <>
        <a href={inAudit({ only: 'reads', note: id })}>{title ?? id}</a> {status && <Badge tone="warn">{status}</Badge>}
        {title && <small>{id}</small>}
      </>
    ),
  },
  { title: 'Updated', cell: ({ updated }) => (updated ? <Ago time={updated} /> : <small>unknown</small>) },
  { title: 'Reads', kind: 'number', cell: ({ reads }) => figure(reads) },
];

const TOOL_COLUMNS: Column<Overview['tools'][number]>[] = [
  {
    title: 'Tool',
    kind: 'main',
    cell: ({ service, tool }) => (
      <>
        <a href={inAudit({ service, tool })}>{tool}</a>
        <small>{service}</small>
      </>
    ),
  },
  { title: 'Calls', kind: 'number', cell: ({ calls }) => figure(calls) },
  { title: 'Asked', kind: 'number', cell: ({ asked }) => figure(asked) },
  { title: 'Refused', kind: 'number', cell: ({ refused }) => figure(refused) },
  { title: 'Errors', kind: 'number', cell: ({ errors }) => figure(errors) },
];

function Figures({ calls, asked, refused, errors, principals, searches, unanswered }: Overview): VNode {
  const figures = [
    ['Calls', calls, `from ${counted(principals, 'caller')}`, inAudit({})],
    ['Asked for approval', asked, `${percent(asked, calls)} of calls`, inAudit({ outcome: 'asked' })],
    ['Refusals', refused, `${percent(refused, calls)} of calls`, inAudit({ outcome: 'refused' })],
    ['Errors', errors, `${percent(errors, calls)} of calls`, inAudit({ outcome: 'error,unknown' })],
    ['Unanswered', unanswered, `${percent(unanswered, searches)} of searches`, linkTo('gaps', PERIOD)],
  ] as const;
  return (
    <div class="figures">
      {figures.map(([name, number, about, link]) => (
        <a key={name} class="card" href={link}>
          {name} <b>{figure(number)}</b> <small>{about}</small>
        </a>
      ))}
    </div>
  );
}

function Summary(overview: Overview): VNode {
  const { calls, overTime, notes, tools } = overview;
  if (calls === 0) {
    return (
      <Empty title="No calls in this period">
        Choose a longer one. If nobody has called yet, <FirstCall />
      </Empty>
    );
  }
  return (
    <>
      <Figures {...overview} />
      <Card title="Calls" about={`By service and ${overTime.steps[0]?.includes('T') ? 'hour' : 'day'}, in UTC`}>
        <BarChart overTime={overTime} of="calls" />
      </Card>
      <div class="pair">
        <Card title="Refusals">
          <BarChart overTime={overTime} of="refused" />
        </Card>
        <Card title="Errors">
          <BarChart overTime={overTime} of="errors" />
        </Card>
        <Card title="Most read notes">
          {notes.length > 0 ? (
            <DataTable columns={NOTE_COLUMNS} rows={notes} />
          ) : (
            <p class="none">No note was opened.</p>
          )}
        </Card>
        <Card title="Most called tools">
          <DataTable columns={TOOL_COLUMNS} rows={tools} />
        </Card>
      </div>
    </>
  );
}

export function OverviewPage(): VNode {
  return (
    <>
      <PageHeading title="Overview" about="What assistants and jobs have asked of this stack.">
        <Periods />
      </PageHeading>
      <Loaded<Overview> from={linkTo('overview', PERIOD)}>{(overview) => <Summary {...overview} />}</Loaded>
    </>
  );
}
