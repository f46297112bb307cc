import { Failure } from '../core/failure.ts';
import { groupName, groupsRead, isNamedBy, PRINCIPAL_ID, type Principal } from '../core/principal.ts';
import type { Service, Tool } from '../core/service.ts';

/** Whether the `allow` of a service or of a tool lets the principal in. */
export function mayUse(principal: Principal, { allow }: Pick<Service, 'allow'>): boolean {
  return principal.kind === 'anonymous' || (allow?.some((holder) => isNamedBy(principal, holder)) ?? true);
}

/** An open stack is for a first look: its anonymous caller may call whatever only reads. */
export function mayCall(principal: Principal, service: Service, { policy }: Tool): boolean {
  if (principal.kind === 'anonymous') return !policy.writes;
  return mayUse(principal, service) && mayUse(principal, policy);
}

export function notAllowed(principal: Principal, tool: string, contact: string): Failure {
  const hint =
    principal.kind === 'anonymous'
      ? 'A tool that writes needs a signed-in caller: start the stack without --open.'
      : `Ask ${contact} to allow ${principal.id}, then sign in again. ${groupsRead(principal)}`;
  return new Failure('forbidden', `you are not allowed to call ${tool}`, { hint });
}

/** Every group and principal id that some `allow` or `approval` names. */
export function holdersIn(services: readonly Service[]): string[] {
  const named = ({ policy: { allow = [], approval } }: Tool): readonly string[] =>
    typeof approval === 'object' ? [...allow, ...(approval.by ?? [])] : allow;
  return services.flatMap(({ allow = [], tools }) => [...allow, ...tools.flatMap(named)]);
}

/** The principal's groups that some `allow` names. An API is told no others, which also keeps its credential short. */
export function groupsAllowed(principal: Principal, services: readonly Service[]): string[] {
  const holders = new Set(holdersIn(services).map(groupName));
  return principal.groups.filter((group) => holders.has(groupName(group)));
}

/** Whose notes a principal may read: the allowlisted owners that a group of the same name, or a grant, gives to it. */
export function grantedOwners(
  principal: Pick<Principal, 'id' | 'kind' | 'groups'>,
  allowlist: readonly string[],
  grants: readonly [holder: string, owner: string][],
): string[] {
  if (principal.kind === 'anonymous') return [...allowlist];
  const granted = grants.filter(([holder]) => isNamedBy(principal, holder)).map(([, owner]) => owner);
  return allowlist.filter((owner) => isNamedBy(principal, owner) || granted.includes(owner));
}

/** The same groups in the config's spelling, which does not change with the provider's. */
export function groupsAsNamed(principal: Principal, services: readonly Service[]): string[] {
  return [...new Set(holdersIn(services))].filter(
    (holder) => !PRINCIPAL_ID.test(holder) && isNamedBy(principal, holder),
  );
}
