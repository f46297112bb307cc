import type { VNode } from 'preact';
import type { PendingView } from '../views/approvals.ts';
import { linkTo } from './parts/ask.ts';
import { Card, Empty, PageHeading } from './parts/layout.tsx';
import { Loaded } from './parts/loaded.tsx';
import { FieldList } from './parts/table.tsx';
import { Ago, exactTime } from './parts/words.tsx';

function Pending({ principal, name, client, service, tool, arguments: sent, asked, expires, url }: PendingView): VNode {
  const action = (
    <a class="button" href={url} target="_blank" rel="noreferrer">
      Open its page
    </a>
  );
  return (
    <Card title={`${service} / ${tool}`} action={action}>
      <p class="quiet">
        Asked <Ago time={asked} /> by <a href={linkTo('audit', { principal })}>{name}</a>, through {client}. It lapses
        at {exactTime(expires)} UTC.
      </p>
      <FieldList of={sent} />
    </Card>
  );
}

function pending(all: PendingView[]): VNode | VNode[] {
  if (all.length > 0) return all.map((one) => <Pending key={one.url} {...one} />);
  return (
    <Empty title="Nothing is waiting">
      A call of a tool that has <code>approval</code> waits here until it is answered or lapses.
    </Empty>
  );
}

export function ApprovalsPage(): VNode {
  return (
    <>
      <PageHeading
        title="Approvals"
        about="Calls that wait for a person, who signs in and decides on the call's own page."
      />
      <Loaded from="approvals">{pending}</Loaded>
    </>
  );
}
