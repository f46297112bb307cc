import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { progressBar } from '../../terminal/progress-bar.ts';
import { type Checksums, hasChecksum, neededFiles, RECIPE_FILES } from './model-folder.ts';

export const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';
/** The files that were measured. Any other model is held to the checksums that the hub gave at its download. */
export const DEFAULT_CHECKSUMS: Checksums = {
  'onnx/model_quantized.onnx': 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  'tokenizer.json': 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  'tokenizer_config.json': '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
};
/** Written last, so a folder that has it is whole. */
export const CHECKSUMS_FILE = 'checksums.json';
const STALL_MS = 30_000;
/** What a Lambda takes unzipped, less the runtime and the bundle. */
export const MAX_MODEL_MB = 230;
export const TOO_LARGE = `it is over ${MAX_MODEL_MB} MB, which a Lambda cannot hold`;

const listing = z.array(z.object({ path: z.string(), oid: z.string(), lfs: z.object({ oid: z.string() }).optional() }));

export function cacheFolder(name: string): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'notes-mcp', 'models', name);
}

/** The folder of a model on the Hugging Face hub. It is downloaded unless the cache holds it whole. */
export async function hubFolder(name: string): Promise<string> {
  const folder = cacheFolder(name);
  if (isWhole(folder)) return folder;
  if (/^(?:1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? '')) {
    throw new Error(`it is not in ${folder}, and HF_HUB_OFFLINE is set`);
  }
  const checksums = name === DEFAULT_MODEL ? DEFAULT_CHECKSUMS : await listedChecksums(name);
  for (const [index, [path, checksum]] of Object.entries(checksums).entries()) {
    const bytes = await download(`${name}/resolve/main/${path}`, index === 0 ? `Downloading ${name}` : undefined);
    if (!hasChecksum(bytes, checksum)) throw new Error(`its ${path} arrived with the wrong checksum`);
    placeInCache(join(folder, path), bytes);
  }
  placeInCache(join(folder, CHECKSUMS_FILE), JSON.stringify(checksums));
  return folder;
}

function isWhole(folder: string): boolean {
  try {
    const checksums: Checksums = JSON.parse(readFileSync(join(folder, CHECKSUMS_FILE), 'utf8'));
    return Object.entries(checksums).every(([path, sum]) => hasChecksum(readFileSync(join(folder, path)), sum));
  } catch {
    return false;
  }
}

async function listedChecksums(name: string): Promise<Checksums> {
  const files = listing.parse(JSON.parse(String(await download(`api/models/${name}/tree/main?recursive=true`))));
  const listed = new Map(files.map(({ path, oid, lfs }) => [path, lfs?.oid ?? oid]));
  const has = (path: string) => listed.has(path);
  return Object.fromEntries(
    [...neededFiles(has), ...RECIPE_FILES.filter(has)].map((path) => [path, listed.get(path) ?? '']),
  );
}

/** @param label that of a progress bar, if there is to be one */
async function download(path: string, label?: string): Promise<Buffer> {
  const { HF_ENDPOINT: endpoint, HF_TOKEN: token } = process.env;
  const url = `${endpoint?.replace(/\/$/, '') || 'https://huggingface.co'}/${path}`;
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error('the hub stopped answering')), STALL_MS);
  let bar: ReturnType<typeof progressBar> | undefined;
  try {
    const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
    const response = await fetch(url, { headers, signal: stalled.signal });
    if (!response.ok) throw new Error(`the hub answered HTTP ${response.status}`);
    const total = Number(response.headers.get('content-length'));
    bar = label ? progressBar(`${label} (${Math.ceil(total / 2 ** 20)} MB)`, total) : undefined;
    const chunks: Uint8Array[] = [];
    let received = 0;
    for await (const chunk of response.body ?? []) {
      received += chunk.length;
      if (Math.max(total, received) > MAX_MODEL_MB * 2 ** 20) throw new Error(TOO_LARGE);
      chunks.push(chunk);
      timer.refresh();
      bar?.update(received);
    }
    return Buffer.concat(chunks);
  } finally {
    stalled.abort();
    clearTimeout(timer);
    bar?.end();
  }
}

/** Another command may be reading the cache, or filling it too. */
function placeInCache(path: string, content: Uint8Array | string): void {
  const unfinished = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(unfinished, content);
  renameSync(unfinished, path);
}
