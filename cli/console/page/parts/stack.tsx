import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { askServer } from './ask.ts';

interface StackNow {
  url?: string;
  services: string[];
}

/** The page's own request says what is wrong when this one fails. */
const asked = askServer<StackNow>('stack', {}).catch((): StackNow => ({ services: [] }));

export function useStack(): StackNow {
  const [stack, setStack] = useState<StackNow>({ services: [] });
  useEffect(() => void asked.then(setStack), []);
  return stack;
}

/** A subcommand, as it must be typed to act on this stack. */
export function Command({ words }: { words: string }): VNode {
  return <code>{`npx notes-mcp ${words}${STACK.flags}`}</code>;
}

export function FirstCall(): VNode {
  return (
    <>
      <Command words="connect cursor" /> prints an assistant's set-up, and <Command words="check" /> makes a first call.
    </>
  );
}
