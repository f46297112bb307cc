import type { VNode } from 'preact';
import { linkTo, readQuery } from './ask.ts';

export type PeriodQuery = { since?: string; until?: string };

export const PERIODS: Record<string, PeriodQuery> = {
  Today: { since: 'today' },
  '24 hours': { since: '24h' },
  '7 days': { since: '7d' },
  '30 days': { since: '30d' },
  '90 days': { since: '90d' },
};

const { until, since = until ? undefined : '7d' } = readQuery();
/** What the overview and the gaps cover. */
export const PERIOD: PeriodQuery = { since, until };

export function periodName({ since, until }: PeriodQuery, known = PERIODS): string {
  const same = Object.entries(known).find(([, one]) => one.since === since && one.until === (until || undefined));
  return same?.[0] ?? [since && `from ${since}`, until && `to ${until}`].filter(Boolean).join(' ');
}

export function Periods(): VNode {
  const chosen = periodName(PERIOD);
  return (
    <nav class="periods" aria-label="Period">
      {Object.entries({ ...PERIODS, [chosen]: PERIOD }).map(([name, period]) => (
        <a key={name} href={linkTo('', period)} aria-current={name === chosen}>
          {name}
        </a>
      ))}
    </nav>
  );
}
