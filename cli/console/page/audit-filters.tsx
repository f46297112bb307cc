import type { VNode } from 'preact';
import { PERIODS, type PeriodQuery, periodName } from './parts/periods.tsx';
import { useStack } from './parts/stack.tsx';

export type Filters = Record<string, string>;

interface Props {
  typed: Filters;
  onType(changed: Filters): void;
  onApply(): void;
}

type Options = Record<string, string>;

const plain = (values: readonly string[]): Options => Object.fromEntries(values.map((value) => [value, value]));

const OUTCOMES = {
  ...plain(['ok', 'refused', 'error', 'unknown']),
  asked: 'asked for approval',
  'error,unknown': 'error or unknown',
};
const KINDS = {
  calls: 'Calls',
  searches: 'Searches',
  reads: 'Reads of a note',
  approvals: 'Approvals',
  actions: 'Other actions',
};
const ALL_PERIODS: Record<string, PeriodQuery> = { '1 hour': { since: '1h' }, ...PERIODS };
const DAY = /^\d{4}-\d\d-\d\d$/;

interface ChoiceProps {
  label: string;
  chosen: string | undefined;
  options: Options;
  onChoose(value: string): void;
}

function Choice({ label, chosen = '', options, onChoose }: ChoiceProps): VNode {
  // The URL may hold a value that is not offered, such as a service that is gone.
  const all = new Map([['', 'Any'], ...Object.entries(options)]);
  if (!all.has(chosen)) all.set(chosen, chosen);
  return (
    <label>
      {label}
      <select value={chosen} onChange={(event) => onChoose(event.currentTarget.value)}>
        {[...all].map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function AuditFilters({ typed, onType, onApply }: Props): VNode {
  const { services } = useStack();
  const choice = (name: string, label: string, options: Options): VNode => (
    <Choice {...{ label, options }} chosen={typed[name]} onChoose={(value) => onType({ [name]: value })} />
  );
  const text = (name: string, label: string, example: string): VNode => (
    <label>
      {label}
      <input
        value={typed[name] ?? ''}
        placeholder={example}
        spellcheck={false}
        onInput={(event) => onType({ [name]: event.currentTarget.value })}
      />
    </label>
  );
  const dayIn = (name: string): string => (DAY.test(typed[name] ?? '') ? String(typed[name]) : '');
  const day = (name: string, label: string): VNode => (
    <label>
      {label}
      <input
        type="date"
        max="9999-12-31"
        value={dayIn(name)}
        onInput={(event) => onType({ since: dayIn('since'), until: dayIn('until'), [name]: event.currentTarget.value })}
      />
    </label>
  );
  function submit(event: Event): void {
    event.preventDefault();
    onApply();
  }

  return (
    <form class="card filters" aria-label="Filters" autocomplete="off" onSubmit={submit}>
      <Choice
        label="Period"
        options={plain(Object.keys(ALL_PERIODS))}
        chosen={periodName(typed, ALL_PERIODS)}
        onChoose={(name) => onType({ since: '', until: '', ...ALL_PERIODS[name] })}
      />
      {day('since', 'From (UTC)')}
      {day('until', 'To (UTC)')}
      {choice('only', 'Kind', KINDS)}
      {choice('service', 'Service', plain(services))}
      {text('tool', 'Tool', 'get_note_tool')}
      {choice('outcome', 'Outcome', OUTCOMES)}
      {text('principal', 'Principal', 'A name, or person:SUBJECT')}
      {text('note', 'Note', "A note's whole id")}
      {text('request', 'Request or trace id', 'From a log line')}
      <div>
        <button type="submit" class="primary">
          Filter
        </button>
        <a class="button" href="audit">
          Clear
        </a>
      </div>
    </form>
  );
}
