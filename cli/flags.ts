// The flags that several subcommands share.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { ALL_SERVICES, DEFAULT_SERVICE } from '../lib/core/service.ts';
import { DEFAULT_DATA } from './project/target.ts';

export function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

export function local(command: Command): Command {
  return command.option('--data <dir>', "the folder of the local stack's state", DEFAULT_DATA);
}

export function localOrDeployed(command: Command): Command {
  return local(command)
    .addOption(new Option('--stage <name>', 'act on this deployed stage instead').conflicts('data'))
    .option('--region <name>', "the stage's AWS region (default: AWS_REGION, else the profile's, else us-east-1)")
    .option('--profile <name>', 'the AWS profile to use (default: AWS_PROFILE)');
}

export function ofService(command: Command): Command {
  const all = new Option('--all', 'the one URL that serves every service, /mcp');
  return command
    .option('--service <name>', 'which service of the stack', DEFAULT_SERVICE)
    .addOption(all.conflicts('service'))
    .hook('preAction', (ran) => void (ran.opts().all && ran.setOptionValue('service', ALL_SERVICES)));
}
