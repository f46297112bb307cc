import { resolve } from 'node:path';
import { stackFolder } from '../project/project.ts';

interface StartOptions {
  port: string;
  data: string;
  notes?: string;
  owner?: string;
  open?: boolean;
  notesApi?: string;
  json?: boolean;
  watch?: boolean;
}

/** Runs `serverless offline` in this very process, so that however it ends, nothing is left behind. */
export async function start({ port, data, notes, owner, open, notesApi, json, watch }: StartOptions): Promise<void> {
  const options = { httpPort: port, data, notes, owner, 'notes-api': notesApi, from: resolve() };
  const flags = [
    ...Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`)),
    ...Object.entries({ open, json, watch }).flatMap(([name, isOn]) => (isOn ? `--${name}` : [])),
  ];
  process.argv.splice(2, Infinity, 'offline', ...flags);
  process.env.SLS_LOG_LEVEL ??= 'warning';
  process.env.SLS_TELEMETRY_DISABLED = '1';
  // serverless-offline draws its table of routes this way, at any log level. Nothing of ours uses it.
  console.log = () => undefined;
  process.chdir(stackFolder());
  await import(import.meta.resolve('serverless/bin/serverless.js'));
}
