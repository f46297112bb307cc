import { groupsRead } from '../../core/principal.ts';
import type { Service } from '../../core/service.ts';
import type { Person } from '../../identity/claims.ts';
import { mayCall } from '../../identity/policy.ts';
import { isRevokedSince } from '../../stores/callers.ts';
import type { Endpoint, SignInOptions } from '../options.ts';
import type { Notice } from '../pages/notice.ts';

/** The gateway would refuse them too, but an assistant shows that only as "needs authentication". */
export async function whyRefused(
  person: Person,
  endpoint: Endpoint | undefined,
  { callers, contact }: SignInOptions,
): Promise<Notice | undefined> {
  const who = `You signed in as ${person.name} (${person.id})`;
  if (await isRevokedSince(callers, person.id, Date.now())) {
    return {
      status: 403,
      title: 'Your access was revoked',
      cause: `${who}, whose access to this server was revoked.`,
      remedy: `Ask ${contact} to restore it, then sign in again.`,
    };
  }
  const principal = { ...person, kind: 'person', client: '' } as const;
  const mayUse = (service: Service): boolean => service.tools.some((tool) => mayCall(principal, service, tool));
  if (!endpoint || endpoint.services.some(mayUse)) return undefined;
  return {
    status: 403,
    title: `You may not use ${endpoint.name}`,
    cause: `${endpoint.services.length > 1 ? 'Their' : 'Its'} tools are for other groups. ${who}. ${groupsRead(person)}`,
    remedy: `Use another account, or ask ${contact} to allow you.`,
  };
}
