import type { ComponentChildren, VNode } from 'preact';
import type { DiffLine } from '../../views/differences.ts';
import { exactly } from './visible.ts';

interface Titled {
  title: string;
  about?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageHeading({ title, about, children }: Titled): VNode {
  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        {about && <p>{about}</p>}
      </div>
      {children}
    </div>
  );
}

export function Card({ title, about, action, children }: Titled & { action?: VNode }): VNode {
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        {about && <p>{about}</p>}
        {action}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Titled): VNode {
  return (
    <div class="state">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** Lines that each begin with `+`, `-` or a space. */
export function Diff({ lines }: { lines: DiffLine[] }): VNode {
  const tones: Record<string, Tone> = { '+': 'good', '-': 'bad' };
  return (
    <pre class="diff">
      {lines.map(({ sign, parts }, at) => (
        <span key={at} class={tones[sign]}>
          {sign}
          {parts.map(({ text, isMarked }, part) =>
            isMarked ? <mark key={part}>{exactly(text)}</mark> : exactly(text),
          )}
        </span>
      ))}
    </pre>
  );
}
