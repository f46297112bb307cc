import { setTimeout as sleep } from 'node:timers/promises';

/** An editor's "save all", or a checkout, then makes one reload. */
const SETTLE_MS = 50;

/** Collects the paths that are saved, and hands them out in batches. */
export class Saves {
  #paths = new Set<string>();
  #wake = (): void => undefined;

  get areWaiting(): boolean {
    return this.#paths.size > 0;
  }

  add(path: string): void {
    this.#paths.add(path);
    this.#wake();
  }

  async any(): Promise<void> {
    if (this.areWaiting) return;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
  }

  async take(): Promise<string[]> {
    for (let known = 0; known < this.#paths.size; await sleep(SETTLE_MS)) known = this.#paths.size;
    const taken = [...this.#paths];
    this.#paths.clear();
    return taken;
  }
}
