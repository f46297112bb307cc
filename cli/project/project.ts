import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'yaml';
import { CONFIG_FILE, type Config } from '../../lib/config/config.ts';
import { parseConfig } from '../../lib/config/schema/parse.ts';
import { Failure } from '../../lib/core/failure.ts';
import { compileConfig } from './compile-config.ts';
import { importConfig } from './config-module.ts';
import { readSaved } from './files.ts';
import { packagePath } from './package-root.ts';

/** What a folder with no config serves. */
export const NOTES_ALONE: Config = { services: { notes: { kind: 'notes' } } };

export interface Project {
  /** The folder of the config and the lock. */
  root: string;
  /** An installed copy of this package has none. */
  configPath: string | undefined;
  config: Config;
}

/** `folder` if it has `file`, and else this package, whose own files then serve. */
export function folderWith(file: string, folder = '.'): string {
  return existsSync(join(folder, file)) ? resolve(folder) : packagePath();
}

/** The project that a command run in `folder` acts on, with its config checked. */
export async function loadProject(folder = '.'): Promise<Project> {
  const root = folderWith(CONFIG_FILE, folder);
  const configPath = join(root, CONFIG_FILE);
  if (!existsSync(configPath)) return { root, configPath: undefined, config: NOTES_ALONE };
  return { root, configPath, config: await compileConfig(parseConfig(await importConfig(configPath)), root) };
}

/** The folder whose `serverless.yml` is ours. One with no config beside it belongs to some other program. */
export function stackFolder(folder = '.'): string {
  return folderWith('serverless.yml', folderWith(CONFIG_FILE, folder));
}

/** The name that `sls deploy` gives a stage's stack. */
export function stackName(stage: string): string {
  const path = join(stackFolder(), 'serverless.yml');
  // CloudFormation's tags, such as !Ref, are unknown to the parser and of no matter here.
  const { service, provider } = parse(readSaved(path), { logLevel: 'error' });
  const name = String(provider?.stackName ?? `${service}-${stage}`)
    .replaceAll(/\$\{(?:sls|opt):stage\}/g, () => stage)
    .replaceAll(/\$\{self:service\}/g, () => service);
  if (/^[A-Za-z][A-Za-z\d-]*$/.test(name)) return name;
  throw new Failure('invalid_input', `${path} names the stack ${name}, which is not a plain name`, {
    hint: 'Write "service:" as letters, digits and hyphens, with no variable.',
  });
}
