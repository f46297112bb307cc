import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { askServer } from './ask.ts';
import { CHANGED } from './loaded.tsx';

interface DialogProps {
  title: string;
  onClose(): void;
  /** A button beside the one that closes it. */
  action?: VNode;
  /** Whether that action has been sent, and so can no longer be cancelled. */
  isSent?: boolean;
  children: ComponentChildren;
}

/** The browser keeps the focus inside, closes it on Escape, and gives the focus back. */
export function Dialog({ title, onClose, action, isSent, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="dialog-title">
      <h2 id="dialog-title">{title}</h2>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within the keyboard's reach */}
      <div class="content" tabIndex={0}>
        {children}
      </div>
      <form method="dialog">
        <button type="submit" autofocus>
          {action && !isSent ? 'Cancel' : 'Close'}
        </button>
        {action}
      </form>
    </dialog>
  );
}

interface ConfirmProps extends Omit<DialogProps, 'action' | 'isSent'> {
  verb: string;
  post: [path: string, body: object];
}

/** Every change is made through this. `onClose` should reload, since even a change that failed may have been made. */
export function Confirm({ verb, post: [path, body], children, ...dialog }: ConfirmProps): VNode {
  const [isBusy, setBusy] = useState(false);
  const [fault, setFault] = useState<string>();

  function send(button: HTMLButtonElement): void {
    if (isBusy) return;
    setBusy(true);
    askServer(path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) })
      .then(() => button.isConnected && button.form?.submit())
      .catch(({ message }: Error) => setFault(message))
      .finally(() => (button.isConnected ? setBusy(false) : dispatchEvent(new Event(CHANGED))));
  }

  const action = (
    <button
      type="button"
      class={['restore', 'enable'].includes(path) ? 'primary' : 'danger'}
      aria-disabled={isBusy}
      onClick={(event) => send(event.currentTarget)}
    >
      {verb}
    </button>
  );
  return (
    <Dialog {...dialog} action={action} isSent={isBusy}>
      {isBusy && (
        <p class="notice plain" role="status">
          This has been sent. Closing the dialog does not take it back.
        </p>
      )}
      {fault && (
        <p class="notice bad" role="alert">
          That failed: {fault}
        </p>
      )}
      {children}
      <small>
        This changes {STACK.stage ? `the stage ${STACK.stage}` : 'the local stack'}, and is recorded in the audit trail
        under your name.
      </small>
    </Dialog>
  );
}
