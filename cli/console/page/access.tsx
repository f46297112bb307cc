import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { KnownCaller } from '../../../lib/stores/known-callers.ts';
import { Confirm } from './parts/dialog.tsx';
import { Badge } from './parts/layout.tsx';

const CHANGES = {
  active: {
    verb: 'Revoke',
    path: 'revoke',
    effect: 'will be refused from its next request on, though its token is still valid, and its sign-ins will end.',
  },
  revoked: { verb: 'Restore', path: 'restore', effect: 'will be let in again. A person may have to sign in anew.' },
};

export function AccessBadge({ state }: Pick<KnownCaller, 'state'>): VNode {
  return <Badge tone={state === 'active' ? 'good' : 'bad'}>{state}</Badge>;
}

/** `button` asks to revoke or restore a caller, and `dialog` confirms it. */
export function useAccess(reload: () => void): { button(caller: KnownCaller): VNode; dialog: VNode | undefined } {
  const [chosen, choose] = useState<KnownCaller>();
  const button = (caller: KnownCaller): VNode => (
    <button type="button" aria-label={`${CHANGES[caller.state].verb} ${caller.id}`} onClick={() => choose(caller)}>
      {CHANGES[caller.state].verb}
    </button>
  );
  if (!chosen) return { button, dialog: undefined };

  function close(): void {
    choose(undefined);
    reload();
  }
  const { id, name, state } = chosen;
  const { verb, path, effect } = CHANGES[state];
  const dialog = (
    <Confirm title={`${verb} ${name ?? id}?`} verb={verb} post={[path, { id }]} onClose={close}>
      <p>
        <code>{id}</code> {effect}
      </p>
    </Confirm>
  );
  return { button, dialog };
}
