// One import, in a process of its own. Its last line is what it measured.
import { createHash } from 'node:crypto';
import { importNotes } from '../../cli/import/import.ts';
import { projectModel } from '../../cli/import/model/project-model.ts';
import { LOCAL_AWS } from '../../cli/local/credentials.ts';
import { localTables } from '../../cli/local/tables.ts';
import { operatorCluster } from '../../cli/project/operator-access.ts';
import { loadProject } from '../../cli/project/project.ts';
import type { Model } from '../../lib/services/notes/meaning/model.ts';
import { OWNERS } from './runbooks.ts';
import { cpuMs, peakMegabytes } from './usage.ts';

export interface Imported {
  seconds: number;
  /** These two leave out the processes that help to embed. */
  cpuSeconds: number;
  peakMb: number;
}

/** `random` ones cost the Lambda what real ones do, and spare the import its embedding. */
export type VectorKind = 'none' | 'real' | 'random';

async function withRandomVectors({ id, embed }: Model): Promise<Model> {
  const { length } = await embed('How long is a vector?', 'query');
  const noise = (text: string) => createHash('shake256', { outputLength: length }).update(text).digest();
  return { id, embed: async (text) => Float32Array.from(noise(text), (byte) => (byte - 127.5) / 74 / length ** 0.5) };
}

const [dir, vectors, url] = process.argv.slice(2) as [string, VectorKind, string?];
const real = vectors === 'none' ? undefined : await projectModel(await loadProject());
const model = real && vectors === 'random' ? await withRandomVectors(real) : (real ?? null);
const stack = {
  tables: localTables(String(process.env.AWS_ENDPOINT_URL)),
  cluster: url
    ? operatorCluster({ api: { url, credential: 'none' }, index: 'notes' }, async () => LOCAL_AWS)
    : undefined,
  auditDays: 1,
  operator: async () => 'bench',
};
await importNotes(dir, { model }, { ...stack, allowlist: OWNERS, redactKinds: ['email', 'phone'] });

const imported: Imported = { seconds: process.uptime(), cpuSeconds: cpuMs() / 1000, peakMb: peakMegabytes() };
console.log(JSON.stringify(imported));
