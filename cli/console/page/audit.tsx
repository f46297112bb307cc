import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { KnownCaller } from '../../../lib/stores/known-callers.ts';
import type { AuditView } from '../views/audit.ts';
import { AccessBadge, useAccess } from './access.tsx';
import { AuditFilters, type Filters } from './audit-filters.tsx';
import { RecordTable } from './audit-records.tsx';
import { linkTo, readQuery, withValues } from './parts/ask.ts';
import { Empty, PageHeading } from './parts/layout.tsx';
import { Loaded } from './parts/loaded.tsx';
import { FirstCall } from './parts/stack.tsx';
import { counted } from './parts/words.tsx';

function CallerCard({ caller, reload }: { caller: KnownCaller; reload(): void }): VNode {
  const { button, dialog } = useAccess(reload);
  return (
    <section class="card strip" aria-label="This caller">
      <p>
        <strong>{caller.name ?? caller.id}</strong> <AccessBadge {...caller} />
        <small>{caller.id}</small>
      </p>
      {button(caller)}
      {dialog}
    </section>
  );
}

function Records({ view: { records, next, verdicts }, query }: { view: AuditView; query: Filters }): VNode {
  const { from, ...filters } = query;
  if (records.length === 0) {
    return Object.keys(query).length > 0 ? (
      <Empty title="No records match">Each filter takes a whole name or id. Try fewer, or a longer period.</Empty>
    ) : (
      <Empty title="Nothing is recorded yet">
        <FirstCall />
      </Empty>
    );
  }
  return (
    <div class="card">
      <RecordTable {...{ records, verdicts, filters }} />
      <nav class="paging" aria-label="Paging">
        <small>{counted(records.length, 'record')}, newest first</small>
        {from && (
          <a class="button" href={linkTo('audit', filters)}>
            Newest
          </a>
        )}
        {next && (
          <a class="button" href={linkTo('audit', { ...filters, from: next })}>
            Older
          </a>
        )}
      </nav>
    </div>
  );
}

/** The URL is the truth: the list follows it, the form returns to it with Back, and an export first applies the form. */
export function AuditPage(): VNode {
  const [query, setQuery] = useState(readQuery);
  const [typed, setTyped] = useState(query);
  const [visits, setVisits] = useState(0);
  function followUrl(): void {
    setQuery(readQuery());
    setTyped(readQuery());
    setVisits((count) => count + 1);
  }
  useEffect(() => {
    addEventListener('popstate', followUrl);
    addEventListener('pageshow', ({ persisted }) => persisted && followUrl());
  }, []);

  const { from: _, ...filters } = withValues(Object.entries(typed));
  function apply(): void {
    const link = new URL(linkTo('audit', filters), location.href);
    if (link.href !== location.href) history.pushState(null, '', link);
    followUrl();
  }
  return (
    <>
      <PageHeading title="Audit" about="Who ran what, and how it ended.">
        <a class="button" href={linkTo('api/audit.csv', filters)} download onClick={apply}>
          Export as CSV
        </a>
      </PageHeading>
      <AuditFilters typed={typed} onType={(changed) => setTyped({ ...typed, ...changed })} onApply={apply} />
      <Loaded<AuditView> key={visits} from={linkTo('audit', query)}>
        {(view, reload) => (
          <>
            {view.caller && <CallerCard caller={view.caller} reload={reload} />}
            {Object.keys(query).length === 0 && view.records.length > 0 && <NoCallsYet {...view} />}
            <Records {...{ view, query }} />
          </>
        )}
      </Loaded>
    </>
  );
}

/** A new stack's trail may already hold its first import. */
function NoCallsYet({ records, next }: AuditView): VNode | null {
  if (next || !records.every(({ principal }) => principal.startsWith('operator:'))) return null;
  return (
    <p class="notice plain">
      No tool has been called yet. <FirstCall />
    </p>
  );
}
