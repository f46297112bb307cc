// One import of the source in its argument, in a process of its own. Its last line is what it measured.
import { importNotes } from '../../cli/import/import.ts';
import { localTables } from '../../cli/local/tables.ts';
import { notes } from '../../lib/index.ts';
import { cpuMs, peakMegabytes } from '../notes-scale/usage.ts';

const config = { services: { notes: notes({ sources: { wiki: JSON.parse(process.argv[2]) } }) } };
const stack = {
  tables: localTables(String(process.env.AWS_ENDPOINT_URL)),
  allowlist: ['oncall'],
  redactKinds: ['email', 'phone'],
  auditDays: 1,
  operator: async () => 'bench',
};
await importNotes(undefined, { project: { root: '.', config } }, stack);

console.log(JSON.stringify({ cpuSeconds: cpuMs() / 1000, peakMb: peakMegabytes() }));
