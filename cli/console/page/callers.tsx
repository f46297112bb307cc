import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CallerView } from '../views/callers.ts';
import { AccessBadge, useAccess } from './access.tsx';
import { linkTo } from './parts/ask.ts';
import { Empty, PageHeading } from './parts/layout.tsx';
import { Loaded } from './parts/loaded.tsx';
import { FirstCall } from './parts/stack.tsx';
import { type Column, DataTable } from './parts/table.tsx';
import { Ago } from './parts/words.tsx';

const COLUMNS: Column<CallerView>[] = [
  {
    title: 'Caller',
    kind: 'main',
    cell: ({ id, name }) => (
      <>
        <a href={linkTo('audit', { principal: id })}>{name ?? id}</a>
        {name && <small>{id}</small>}
      </>
    ),
  },
  { title: 'Last seen', cell: ({ lastSeen }) => (lastSeen ? <Ago time={lastSeen} /> : <small>never</small>) },
  {
    title: 'With',
    cell: ({ client }) => (client ? <span class="clamped">{client}</span> : <small>not recorded</small>),
  },
  { title: 'State', cell: ({ state }) => <AccessBadge state={state} /> },
];

const CONNECTIONS: Column<CallerView> = {
  title: 'Connected to',
  cell: ({ connections }) =>
    connections.map(({ service, since }) => (
      <p key={service}>
        {service}{' '}
        <small>
          <Ago time={since} />
        </small>
      </p>
    )),
};

function Callers({ callers, reload, text }: { callers: CallerView[]; reload(): void; text: string }): VNode {
  const { button, dialog } = useAccess(reload);
  if (callers.length === 0)
    return (
      <Empty title="Nobody has called yet">
        <FirstCall />
      </Empty>
    );
  const rows = callers
    .filter(({ id, name, client, connections }) =>
      [id, name, client, ...connections.map(({ service }) => service)]
        .join(' ')
        .toLowerCase()
        .includes(text.trim().toLowerCase()),
    )
    .sort((a, b) => (b.lastSeen ?? '').localeCompare(a.lastSeen ?? ''));
  if (rows.length === 0)
    return <Empty title="No caller matches">Try a part of a name, an id, an assistant or a service.</Empty>;

  const hasConnections = callers.some(({ connections }) => connections.length > 0);
  return (
    <div class="card">
      <DataTable
        columns={[
          ...COLUMNS,
          ...(hasConnections ? [CONNECTIONS] : []),
          { title: 'Access', kind: 'actions', cell: button },
        ]}
        rows={rows}
      />
      {dialog}
    </div>
  );
}

export function CallersPage(): VNode {
  const [text, setText] = useState('');
  return (
    <>
      <PageHeading title="Callers" about="Every person and service account that has called, or is revoked.">
        <input
          type="search"
          aria-label="Find a caller"
          placeholder="Find a caller"
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </PageHeading>
      <Loaded<CallerView[]> from="callers">{(callers, reload) => <Callers {...{ callers, reload, text }} />}</Loaded>
    </>
  );
}
