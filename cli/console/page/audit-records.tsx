import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { AuditRecord } from '../../../lib/stores/audit.ts';
import type { AuditView } from '../views/audit.ts';
import type { Filters } from './audit-filters.tsx';
import { linkTo } from './parts/ask.ts';
import { Dialog } from './parts/dialog.tsx';
import { Badge, type Tone } from './parts/layout.tsx';
import { type Column, DataTable, FieldList } from './parts/table.tsx';
import { counted, exactTime } from './parts/words.tsx';

const TONES: Record<string, Tone> = { ok: 'good', asked: 'plain', refused: 'warn' };

type Props = Pick<AuditView, 'records' | 'verdicts'> & { filters: Filters };

function recordColumns({ filters, verdicts }: Props): Column<AuditRecord>[] {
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
      cell: ({ outcome: stored, reason, noteIds, approval, approvalId = '' }) => {
        const outcome = approvalId in verdicts && reason === 'approval needed' ? 'asked' : stored;
        const answers = approval ? [`${approval.decision} by ${approval.name}`] : (verdicts[approvalId] ?? []);
        return (
          <>
            <Badge tone={TONES[outcome] ?? 'bad'}>{outcome}</Badge>
            <small class="clamped">{reason ?? (noteIds.length > 0 && counted(noteIds.length, 'note'))}</small>
            {answers.length > 0 && <small class="clamped">{answers.join(', then ')}</small>}
          </>
        );
      },
    },
  ];
}

function WholeRecord({ record, onClose }: { record: AuditRecord; onClose(): void }): VNode {
  const { arguments: sent, rule, ruleFault, approval, result, ...rest } = record;
  const verdict = approval && {
    [approval.decision]: `by ${approval.name} (${approval.by})`,
    at: approval.at,
    id: approval.id,
  };
  const parts = {
    'The rule that refused it': rule && { require: rule, message: record.reason, fault: ruleFault },
    Approval: verdict,
    Result: result && { start: result },
    Arguments: sent,
    Call: rest,
  };
  return (
    <Dialog title={`${record.tool} by ${record.name}: ${record.outcome}`} onClose={onClose}>
      {Object.entries(parts).map(
        ([title, fields]) =>
          fields !== undefined && [<h3 key={title}>{title}</h3>, <FieldList key={`${title} fields`} of={fields} />],
      )}
    </Dialog>
  );
}

export function RecordTable(props: Props): VNode {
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
      <DataTable columns={[...recordColumns(props), { title: 'Record', kind: 'actions', cell }]} rows={props.records} />
      {opened && <WholeRecord record={opened} onClose={() => open(undefined)} />}
    </>
  );
}
