import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CONFIG_FILE } from '../../../lib/config/config.ts';
import { Failure } from '../../../lib/core/failure.ts';
import type { NotesOptions } from '../../../lib/services/notes/declaration.ts';
import type { Model, ModelFiles, TextRole } from '../../../lib/services/notes/meaning/model.ts';
import { notesDigest } from '../../../lib/stores/notes/owner-notes.ts';
import type { Project } from '../../project/project.ts';
import { errorSentence, warn } from '../../terminal/output.ts';
import { onEveryCore } from './every-core.ts';
import { DEFAULT_CHECKSUMS, DEFAULT_MODEL, hubFolder, MAX_MODEL_MB, TOO_LARGE } from './hub.ts';
import { neededFiles, PLAIN_RECIPE, readRecipe, sha256 } from './model-folder.ts';

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;
const IF_NO_DOWNLOAD =
  'Try again where the Hugging Face hub can be reached, name a folder that holds it in meaning.model';
const IF_IT_FAILS = 'Name an ONNX sentence model in meaning.model and run it on macOS, Windows or Linux with glibc';
/** What the runtime's complaints mean. */
const PLAIN_FAULTS = [
  [
    /IR version|opset|not a registered function|NOT_IMPLEMENTED|Could not find an implementation/i,
    'its ONNX file is too new for ONNX Runtime 1.17, so export it again with IR version 9 and opset 20 or lower',
  ],
  [/Protobuf parsing failed/, 'its ONNX file is damaged, or is only a Git LFS pointer to the real one'],
] as const;
/** Each search has nothing to do with either passage. */
const UNRELATED = {
  query: ['database replica is lagging', 'how do I bake sourdough bread', 'renew an expired certificate'],
  passage: ['Holiday requests. Ask your manager two weeks ahead.', 'Office plants. The ferns are watered on Mondays.'],
};

/** A model that is on this machine, and has been seen to run. */
export interface ProjectModel extends Model, ModelFiles {}

/** By folder and id. A process holds each once, however often it reloads the config. */
const running = new Map<string, ProjectModel>();

/** The model that a project's `meaning` names, or else the stack's. It is downloaded on first use. */
export async function projectModel(
  { root, config }: Pick<Project, 'root' | 'config'>,
  ofStack?: NotesOptions['meaning'],
): Promise<ProjectModel | undefined> {
  const { notes } = config.services;
  const meaning = (notes?.kind === 'notes' && notes.meaning) || ofStack;
  if (!meaning) return undefined;
  const name = meaning === true ? DEFAULT_MODEL : meaning.model;
  const isOnHub = HUB_NAME.test(name) && !existsSync(resolve(root, name));
  const unusable = (remedy: string) => (cause: unknown) => {
    throw new Failure('unavailable', `the model ${name} cannot be used: ${reason(cause).replace(/\.$/, '')}`, {
      hint: `${remedy}, or take meaning out of ${CONFIG_FILE}.`,
    });
  };
  const folder = isOnHub ? await hubFolder(name).catch(unusable(IF_NO_DOWNLOAD)) : resolve(root, name);
  return openFolder(folder).catch(unusable(IF_IT_FAILS));
}

/** For what can do without the model: says in one line that it cannot be had. */
export function projectModelIfAny(project: Pick<Project, 'root' | 'config'>): Promise<ProjectModel | undefined> {
  return projectModel(project).catch((error: unknown) => {
    warn(`warning: search is by words alone, because ${errorSentence(error)}`);
    return undefined;
  });
}

/** `fetch` says only that it failed, and has the reason as its cause. */
function reason(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return [error.message.replace(/\s+/g, ' '), error.cause && reason(error.cause)].filter(Boolean).join(': ');
}

async function openFolder(folder: string): Promise<ProjectModel> {
  if (!existsSync(folder)) throw new Error(`there is no folder ${folder}`);
  const files = neededFiles((path) => existsSync(join(folder, path)));
  const contents = files.map((path) => readFileSync(join(folder, path)));
  if (contents.reduce((sum, { length }) => sum + length, 0) > MAX_MODEL_MB * 2 ** 20) throw new Error(TOO_LARGE);
  const recipe = readRecipe(folder);
  const id = notesDigest([...contents.map(sha256), ...(isDeepStrictEqual(recipe, PLAIN_RECIPE) ? [] : [recipe])]);
  const key = `${folder} ${id}`;
  const known = running.get(key);
  if (known) return known;

  const isDefault = id === notesDigest(Object.values(DEFAULT_CHECKSUMS));
  const found = { id, latinOnly: isDefault, folder, weights: files[0], recipe };
  const { onnxModel } = await import('../../../lib/services/notes/meaning/onnx-model.ts');
  const model = onnxModel(found);
  await model.embed('Does it run?', 'query').catch((error: unknown) => {
    const [, plain] = PLAIN_FAULTS.find(([complaint]) => complaint.test(reason(error))) ?? [];
    throw plain ? new Error(plain) : error;
  });
  // The thresholds for a hit and for `weak` were chosen on the default model's own cosines.
  const opened = { ...found, ...onEveryCore(model, found), unrelated: isDefault ? 0 : await unrelatedCosine(model) };
  running.set(key, opened);
  return opened;
}

async function unrelatedCosine(model: Model): Promise<number> {
  const embedAll = (role: TextRole) => Promise.all(UNRELATED[role].map((text) => model.embed(text, role)));
  const [queries, passages] = [await embedAll('query'), await embedAll('passage')];
  const cosines = queries.flatMap((query) =>
    passages.map((it) => it.reduce((sum, value, at) => sum + value * (query[at] ?? 0), 0)),
  );
  const mean = cosines.reduce((sum, cosine) => sum + cosine) / cosines.length;
  if (!(mean < 0.999)) throw new Error('it gives every text the same vector');
  return mean;
}
