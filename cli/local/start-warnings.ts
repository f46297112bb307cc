import { SETTING_NAMES } from '../../lib/config/settings/names.ts';
import { grantedOwners, mayCall } from '../../lib/identity/policy.ts';
import { warn } from '../terminal/output.ts';
import { hasSampleAccounts, secretNames } from './environment.ts';
import { ACCOUNTS } from './issuer/accounts.ts';
import type { LocalStack } from './stack.ts';

/** What will not stop the stack, but will not work as its user probably meant. */
function* likelyMistakes({ settings, version }: LocalStack): Generator<string> {
  const { services } = version.plan;
  const { environment, gateway } = settings;
  for (const name of Object.keys(environment)) {
    if (name.startsWith('NOTES_') && !SETTING_NAMES.includes(name)) yield `${name} is not a setting, and is ignored`;
  }

  const { NOTES_OWNER_ALLOWLIST: allowlist, NOTES_GRANTS: grants } = gateway;
  const accounts = ACCOUNTS.map(({ id, kind, groups }) => ({
    id: `${kind}:${id}`,
    kind,
    groups,
    name: id,
    client: id,
  }));
  const usesSamples = !gateway.NOTES_OPEN && hasSampleAccounts(environment);
  const read = accounts.flatMap((account) => grantedOwners(account, allowlist, grants));
  for (const owner of usesSamples ? allowlist.filter((name) => !read.includes(name)) : []) {
    yield `no sample account may read ${owner}. Add oncall=${owner} to NOTES_GRANTS, or start with --open.`;
  }

  for (const service of usesSamples ? services : []) {
    if (accounts.some((account) => service.tools.some((tool) => mayCall(account, service, tool)))) continue;
    yield `no sample account may use ${service.name}. Add oncall to its "allow", or start with --open.`;
  }
  for (const { name, policy } of services.flatMap(({ tools }) => tools)) {
    if ((policy.rate ?? 0) > gateway.NOTES_RATE_LIMIT)
      yield `the rate of ${name} has no effect, since NOTES_RATE_LIMIT is ${gateway.NOTES_RATE_LIMIT}`;
  }
  for (const name of secretNames(settings, services).filter((one) => !process.env[one])) {
    yield `the environment variable ${name} is not set, so whatever needs this secret will fail`;
  }
}

/** After a reload it names only the new mistakes, but a stale lock each time. */
export function warnOfLikelyMistakes(stack: LocalStack, before?: LocalStack): void {
  const known = new Set(before && likelyMistakes(before));
  for (const mistake of likelyMistakes(stack)) if (!known.has(mistake)) warn(`warning: ${mistake}`);
  const { lockFault } = stack.version;
  if (lockFault) warn(`warning: a tool that differs from its pin does not run, and ${lockFault}`);
}
