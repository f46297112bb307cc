import type { VNode } from 'preact';
import type { DifferencesView } from '../views/differences.ts';
import { linkTo } from './parts/ask.ts';
import { Badge, Diff } from './parts/layout.tsx';
import { Loaded } from './parts/loaded.tsx';
import { figure } from './parts/words.tsx';

const TONES = { added: 'good', changed: 'warn', removed: 'bad' } as const;

type Counts = Record<keyof typeof TONES, number | null>;

export function ChangeCounts(counts: Counts): VNode {
  const kinds = (['added', 'changed', 'removed'] as const).filter((kind) => counts[kind]);
  if (kinds.length === 0) return <small>{counts.added === null ? 'not recorded' : 'No note differs.'}</small>;
  return (
    <span class="badges">
      {kinds.map((kind) => (
        <Badge key={kind} tone={TONES[kind]}>
          {figure(counts[kind] ?? 0)} {kind}
        </Badge>
      ))}
    </span>
  );
}

export function NoteList({ counts, notes, withheld }: DifferencesView): VNode {
  const more = counts.added + counts.changed + counts.removed - notes.length;
  return (
    <>
      <ChangeCounts {...counts} />
      {withheld.length > 0 && (
        <p class="notice warn">
          These stay as they are, since they are now restricted or have another owner: {withheld.join(', ')}
        </p>
      )}
      <ul class="changes">
        {notes.map(({ kind, id, title, lines }) => (
          <li key={id}>
            <Badge tone={TONES[kind]}>{kind}</Badge> <strong>{title}</strong>
            <small>{id}</small>
            {lines && <Diff lines={lines} />}
          </li>
        ))}
        {more > 0 && <li>… and {figure(more)} more</li>}
      </ul>
    </>
  );
}

/** What going from one import of a source to another does to its notes. */
export function DifferenceList({ source, from, to }: { source: string; from: number; to: number }): VNode {
  const path = linkTo('differences', { source, from, to });
  return <Loaded<DifferencesView> from={path}>{(view) => <NoteList {...view} />}</Loaded>;
}
