import { Fragment, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AuditRecord } from '../../../lib/stores/audit.ts';
import type { Filters } from './audit-filters.tsx';
import { linkTo } from './parts/ask.ts';
import { Dialog } from './parts/dialog.tsx';
import { Badge, type Tone } from './parts/layout.tsx';
import { type Column, Table } from './parts/table.tsx';
import { counted, exactTime } from './parts/words.tsx';

const TONES: Record<string, Tone> = { ok: 'good', refused: 'warn' };

function recordColumns(filters: Filters): Column<AuditRecord>[] {
  return [
    { title: 'Time (UTC)', cell: ({ time }) => <time dateTime={time}>{exactTime(time)}</time> },
    {
      title: 'Caller',
      cell: ({ principal, name, client }) => (
        <>
          <a href={linkTo('audit', { ...filters, principal })}>{name}</a>
          <small class="clamped">{client}</small>
        </>
      ),
    },
    {
      title: 'Call',
      kind: 'main',
      cell: ({ service, tool, arguments: sent }) => (
        <>
          {service && <span class="quiet">{service} / </span>}
          <strong>{tool}</strong>
          <code class="clamped">{JSON.stringify(sent)}</code>
        </>
      ),
    },
    {
      title: 'Outcome',
      cell: ({ outcome, reason, noteIds }) => (
        <>
          <Badge tone={TONES[outcome] ?? 'bad'}>{outcome}</Badge>
          <small class="clamped">{reason ?? (noteIds.length > 0 && counted(noteIds.length, 'note'))}</small>
        </>
      ),
    },
  ];
}

function WholeRecord({ record, onClose }: { record: AuditRecord; onClose(): void }): VNode {
  return (
    <Dialog title="Audit record" onClose={onClose}>
      <dl>
        {Object.entries(record).map(([field, value]) => (
          <Fragment key={field}>
            <dt>{field}</dt>
            <dd>{typeof value === 'string' ? value : JSON.stringify(value, null, 2)}</dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  );
}

export function RecordTable({ records, filters }: { records: AuditRecord[]; filters: Filters }): VNode {
  const [opened, open] = useState<AuditRecord>();
  const cell = (record: AuditRecord): VNode => (
    <button
      type="button"
      aria-label={`Details of the record of ${exactTime(record.time)}`}
      onClick={() => open(record)}
    >
      Details
    </button>
  );
  return (
    <>
      <Table columns={[...recordColumns(filters), { title: 'Record', kind: 'actions', cell }]} rows={records} />
      {opened && <WholeRecord record={opened} onClose={() => open(undefined)} />}
    </>
  );
}
