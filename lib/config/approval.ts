import { Failure } from '../core/failure.ts';
import type { Service } from '../core/service.ts';
import { CONFIG_FILE } from './config.ts';

export const GET_SIGN_IN = 'Set NOTES_SIGN_IN=gateway, with NOTES_SIGN_IN_CLIENT_ID if the provider is your own';

/** Each as `SERVICE/TOOL`. */
export function toolsWithApproval(services: readonly Service[]): string[] {
  return services.flatMap(({ name, tools }) =>
    tools.filter(({ policy }) => policy.approval).map((tool) => `${name}/${tool.name}`),
  );
}

/** For a stack that has no sign-in Lambda. `remedy` says how it gets one. */
export function refuseApprovals(services: readonly Service[], remedy: string): void {
  const [tool] = toolsWithApproval(services);
  if (!tool) return;
  const cause = `${tool} needs approval, which is given on a page of the sign-in Lambda, and this stack has none`;
  throw new Failure('invalid_input', `${CONFIG_FILE}: ${cause}`, {
    hint: `${remedy}. Or, to let it run with nobody asked, give the tool the line: approval: 'none'`,
  });
}
