import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Line } from '../../progress.ts';
import { askServer } from './ask.ts';
import { counted } from './words.tsx';

interface Props<Value> {
  from: string;
  children(value: Value, reload: () => void): ComponentChildren;
}

/** Sent to the window when a change ends after its dialog was closed, so that the page reads the stack again. */
export const CHANGED = 'stack-changed';

/** Asks the API. A value stays in place while it is reloaded. */
export function useAnswer<Value>(from: string): { line: Line<Value> | undefined; reload(): void; retry(): void } {
  const [line, setLine] = useState<Line<Value>>();
  const [attempt, setAttempt] = useState(0);
  const reload = (): void => setAttempt((count) => count + 1);

  useEffect(() => {
    const controller = new AbortController();
    const show = (next: Line<Value>): unknown => controller.signal.aborted || setLine(next);
    askServer<Value>(from, { signal: controller.signal }, (progress) => show({ progress })).then(
      (value) => show({ value }),
      ({ message }: Error) => show({ error: message }),
    );
    addEventListener(CHANGED, reload, { signal: controller.signal });
    return () => controller.abort();
  }, [from, attempt]);

  function retry(): void {
    setLine(undefined);
    reload();
  }
  return { line, reload, retry };
}

/** Shows the wait, the fault or the value. */
export function Loaded<Value>({ from, children }: Props<Value>): VNode {
  const { line, reload, retry } = useAnswer<Value>(from);
  if (line && 'value' in line) return <>{children(line.value, reload)}</>;
  if (line && 'error' in line) {
    return (
      <div class="state failed" role="alert">
        <h2>This could not be loaded</h2>
        <p>Cause: {line.error}</p>
        <button type="button" onClick={retry}>
          Try again
        </button>
      </div>
    );
  }
  return (
    <div class="state loading">
      <p role="status">{line ? 'Reading the audit trail…' : 'Loading…'}</p>
      <progress aria-label="Progress" {...(line && { value: line.progress.share })} />
      {line && <small>{counted(line.progress.records, 'record')} so far</small>}
    </div>
  );
}
