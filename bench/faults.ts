// Stops and kills the parts of a stack while it works. docs/measurements.md has the method.
import { ensureBuilt } from '../bin/build.js';
import { print, printTable } from '../cli/terminal/output.ts';
import { breakApprovals } from './faults/approvals.ts';
import { breakImports } from './faults/imports.ts';
import { breakReads } from './faults/reads.ts';
import { breakRefreshes } from './faults/refreshes.ts';
import { breakWrites } from './faults/writes.ts';

const RUNS = {
  reads: breakReads,
  writes: breakWrites,
  approvals: breakApprovals,
  refreshes: breakRefreshes,
  imports: breakImports,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(RUNS);
if (!chosen.every((name) => Object.hasOwn(RUNS, name))) throw new Error(`choose among ${Object.keys(RUNS).join(', ')}`);

await ensureBuilt();
for (const name of chosen) {
  const rows = await RUNS[name]();
  printTable(
    Object.keys(rows[0]).map((heading) => heading.toUpperCase()),
    rows.map((row) => Object.values(row).map(String)),
  );
  print('');
}
print('Every check held.');
