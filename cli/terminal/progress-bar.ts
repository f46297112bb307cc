import { printable, warn } from './output.ts';

const WIDTH = 24;

export interface ProgressBar {
  update(done: number): void;
  end(): void;
}

/** A bar on standard error. Where that is no terminal, as in CI, it is one line, and one more for each minute. */
export function progressBar(label: string, total: number): ProgressBar {
  const { isTTY, columns } = process.stderr;
  const everyMs = isTTY ? 100 : 60_000;
  let shownAt = Date.now();
  let share = 0;

  function show(): void {
    const percent = `${Math.floor(100 * share)}%`;
    const bar = `[${'#'.repeat(Math.floor(WIDTH * share)).padEnd(WIDTH, '.')}]`;
    // A line that wraps could not be drawn over.
    if (isTTY) process.stderr.write(`\r${printable(`${bar} ${percent} ${label}`).slice(0, (columns || 80) - 1)}`);
    else warn(share > 0 ? `${label}: ${percent}` : label);
    shownAt = Date.now();
  }

  show();
  return {
    update(done) {
      share = Math.min(1, done / (total || Number.POSITIVE_INFINITY));
      if (Date.now() - shownAt >= everyMs) show();
    },
    end() {
      if (!isTTY) return;
      show();
      process.stderr.write('\n');
    },
  };
}
