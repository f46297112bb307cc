import { Failure } from '../../lib/core/failure.ts';
import { DEFAULT_DATA, type Target, type TargetOptions } from '../project/target.ts';

/** The deployed stage that the options name, or else the local stack. */
export async function findTarget(options: TargetOptions): Promise<Target> {
  const { data = DEFAULT_DATA, stage } = options;
  if (stage !== undefined) return (await import('./deployed-target.ts')).deployedTarget(stage, options);
  if (options.profile !== undefined || options.region !== undefined) {
    throw new Failure('invalid_input', '--profile and --region name no deployment by themselves', {
      hint: 'Add --stage NAME, or leave them out to act on the local stack.',
    });
  }
  const { localTarget, requireStack } = await import('../local/target.ts');
  const { environment, inventory } = await requireStack(data);
  return localTarget(data, environment, inventory);
}
