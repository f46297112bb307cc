import { groupsRead } from '../../core/principal.ts';
import { ALL_SERVICES, endpointPath, type Service } from '../../core/service.ts';
import type { Person } from '../../identity/claims.ts';
import { mayCall } from '../../identity/policy.ts';
import { isRevokedSince } from '../../stores/callers.ts';
import type { Audience, SignInOptions } from '../options.ts';
import type { Notice } from '../pages/notice.ts';

/** The names of those services of which the person can use nothing. */
export function closedServices(person: Person, services: readonly Service[], { readsNotes }: SignInOptions): string[] {
  const principal = { ...person, kind: 'person', client: '' } as const;
  const isOpen = (service: Service): boolean =>
    service.tools.some((tool) => mayCall(principal, service, tool)) &&
    (service.kind !== 'notes' || readsNotes(principal));
  return services.filter((service) => !isOpen(service)).map(({ name }) => name);
}

export function sayClosed(person: Person, closed: string[], { contact }: SignInOptions): string {
  return `You may not use ${closed.join(', ')}. ${groupsRead(person)} If you need more, ask ${contact}.`;
}

/** The gateway would refuse them too, but an assistant shows that only as "needs authentication", or as no tools. */
export async function whyRefused(
  person: Person,
  endpoint: Audience | undefined,
  options: SignInOptions,
): Promise<Notice | undefined> {
  const { callers, contact } = options;
  const who = `You signed in as ${person.name} (${person.id})`;
  if (await isRevokedSince(callers, person.id, Date.now())) {
    return {
      status: 403,
      title: 'Your access was revoked',
      cause: `${who}, whose access to this server was revoked.`,
      remedy: `Ask ${contact} to restore it, then sign in again.`,
    };
  }
  if (!endpoint) return undefined;
  const { url, name, services } = endpoint;
  // On their own route the notes list their tools to everyone, and each call says whom to ask for a grant.
  const isShared = new URL(url).pathname === endpointPath(ALL_SERVICES);
  const closed = closedServices(person, services, isShared ? options : { ...options, readsNotes: () => true });
  if (closed.length < services.length) return undefined;
  return {
    status: 403,
    title: `You may not use ${name}`,
    cause: `${services.length > 1 ? 'Their' : 'Its'} tools are for other groups. ${who}. ${groupsRead(person)}`,
    remedy: `Use another account, or ask ${contact} to allow you.`,
  };
}
