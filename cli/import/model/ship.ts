import { cpSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Failure } from '../../../lib/core/failure.ts';
import { type ModelFiles, TOKENIZER_FILES } from '../../../lib/services/notes/meaning/model.ts';
import type { Lambda } from '../../project/framework.ts';
import type { Project } from '../../project/project.ts';
import { projectModel } from './project-model.ts';

/** Beside the bundle. */
const MODEL_FOLDER = 'model';
/** Where Node looks for the runtime, and what a Lambda needs of each of its packages. */
const RUNTIME_FOLDER = 'node_modules';
const RUNTIME_FILES = {
  'onnxruntime-node': ['package.json', 'dist', 'bin/napi-v3/linux/x64'],
  'onnxruntime-common': ['package.json', 'dist/cjs'],
};

/**
 * Puts a project's model, if it has one, and its runtime in the MCP Lambda's package, so that it downloads nothing.
 *
 * @returns where the bundle will find the model
 */
export async function shipModel(project: Project, mcp: Lambda, dist: string): Promise<ModelFiles | undefined> {
  const model = await projectModel(project);
  if (!model) return undefined;
  const { id, latinOnly, unrelated, folder, weights, recipe } = model;
  // ONNX Runtime aborts on an arm64 Lambda, which has no /sys/devices/system/cpu.
  mcp.architecture ??= 'x86_64';
  if (mcp.architecture !== 'x86_64') {
    throw new Failure('invalid_input', `the model cannot run in a Lambda whose architecture is ${mcp.architecture}`, {
      hint: 'Take functions.mcp.architecture out of serverless.yml.',
    });
  }
  for (const name of [MODEL_FOLDER, RUNTIME_FOLDER]) {
    rmSync(join(dist, name), { recursive: true, force: true });
    mcp.package.patterns.push(`dist/${name}/**`);
  }
  copy(folder, [weights, ...TOKENIZER_FILES], join(dist, MODEL_FOLDER));
  const fromRuntime = createRequire(createRequire(import.meta.url).resolve('onnxruntime-node'));
  for (const [name, files] of Object.entries(RUNTIME_FILES)) {
    const main = fromRuntime.resolve(name);
    copy(main.slice(0, main.lastIndexOf(name) + name.length), files, join(dist, RUNTIME_FOLDER, name));
  }
  return { id, latinOnly, unrelated, folder: MODEL_FOLDER, weights, recipe };
}

function copy(from: string, paths: string[], to: string): void {
  for (const path of paths) cpSync(join(from, path), join(to, path), { recursive: true, dereference: true });
}
