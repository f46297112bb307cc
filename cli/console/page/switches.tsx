import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Switch } from '../../../lib/stores/switches.ts';
import { Confirm } from './parts/dialog.tsx';
import { Card } from './parts/layout.tsx';
import { type Column, DataTable } from './parts/table.tsx';
import { Ago } from './parts/words.tsx';

export const EVERY_WRITE = '--writes';

const inWords = (name: string): string => (name === EVERY_WRITE ? 'all writes' : name);

function Disable({ name, onClose }: { name: string; onClose(): void }): VNode {
  const [reason, setReason] = useState('');
  return (
    <Confirm title={`Disable ${inWords(name)}?`} verb="Disable" post={['disable', { name, reason }]} onClose={onClose}>
      <p>From the next call on, every caller is told that this is switched off. Other tools keep working.</p>
      <label class="reason">
        Reason, which callers are shown
        <input maxLength={300} value={reason} onInput={(event) => setReason(event.currentTarget.value)} />
      </label>
    </Confirm>
  );
}

function Enable({ name, onClose }: { name: string; onClose(): void }): VNode {
  return (
    <Confirm title={`Enable ${inWords(name)}?`} verb="Enable" post={['enable', { name }]} onClose={onClose}>
      <p>This switch is lifted from the next call on. Any other switch stays as it is.</p>
    </Confirm>
  );
}

export interface Switchboard {
  button(name: string, label?: string): VNode;
  dialog: VNode | undefined;
}

/** `button` asks to disable a service, a tool or all writes, or else to enable it, and `dialog` confirms that. */
export function useSwitches(switches: Switch[], reload: () => void): Switchboard {
  const [chosen, choose] = useState<{ name: string; isOff: boolean }>();
  function button(name: string, label?: string): VNode {
    const isOff = switches.some(({ target }) => target === name);
    const verb = isOff ? 'Enable' : 'Disable';
    return (
      <button type="button" aria-label={`${verb} ${inWords(name)}`} onClick={() => choose({ name, isOff })}>
        {verb} {label}
      </button>
    );
  }
  function close(): void {
    choose(undefined);
    reload();
  }
  const Change = chosen?.isOff ? Enable : Disable;
  return { button, dialog: chosen && <Change name={chosen.name} onClose={close} /> };
}

export function SwitchedOff({ switches, button }: Pick<Switchboard, 'button'> & { switches: Switch[] }): VNode {
  const what = ({ target, reason }: Switch): VNode => (
    <>
      <strong>{inWords(target)}</strong>
      <small>{reason ?? 'No reason was given.'}</small>
    </>
  );
  const columns: Column<Switch>[] = [
    { title: 'What', kind: 'main', cell: what },
    { title: 'By', cell: ({ by }) => by },
    { title: 'Since', cell: ({ since }) => <Ago time={since} /> },
    { title: 'Switch', kind: 'actions', cell: ({ target }) => button(target) },
  ];
  const hasWrites = switches.some(({ target }) => target === EVERY_WRITE);
  return (
    <Card
      title={switches.length > 0 ? 'Switched off' : 'Nothing is switched off'}
      action={hasWrites ? undefined : button(EVERY_WRITE, 'all writes')}
    >
      {switches.length > 0 && <DataTable columns={columns} rows={switches} />}
    </Card>
  );
}
