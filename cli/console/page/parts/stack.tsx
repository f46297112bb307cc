import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { ask } from './ask.ts';

interface Served {
  url?: string;
  services: string[];
}

/** The page's own request says what is wrong when this one fails. */
const asked = ask<Served>('stack', {}).catch((): Served => ({ services: [] }));

export function useServed(): Served {
  const [served, setServed] = useState<Served>({ services: [] });
  useEffect(() => void asked.then(setServed), []);
  return served;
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
