import { origin } from '../../examples/incident/servers/servers.ts';
import { GITEA_PASSWORD } from '../../examples/incident/servers/tickets.ts';

async function read(server, path, headers) {
  const reply = await fetch(origin(server) + path, { headers });
  if (!reply.ok) throw new Error(`${server} answered ${path} with ${reply.status}`);
  return reply.json();
}

/** What Alertmanager and Gitea themselves hold, asked directly and not through the gateway. */
export async function stateNow() {
  const silences = await read('alertmanager', '/api/v2/silences');
  const tickets = await read('gitea', '/api/v1/repos/acme/ops/issues?state=all&limit=50');
  const authorization = `Basic ${btoa(`platform-dev:${GITEA_PASSWORD}`)}`;
  const drafts = await read('gitea', '/api/v1/repos/platform-dev/drafts/issues?state=all', { authorization });
  return {
    drafts: drafts.map(({ title }) => title),
    silences: silences
      .toSorted((a, b) => a.updatedAt.localeCompare(b.updatedAt))
      .map(({ id, matchers, endsAt, createdBy, comment }) => ({ id, matchers, endsAt, createdBy, comment })),
    tickets: tickets
      .toSorted((a, b) => a.number - b.number)
      .map(({ number, title, body, state, user, assignees }) => ({
        number,
        title,
        body,
        state,
        by: user.login,
        assignees,
      })),
  };
}

export const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000).toISOString();

export const equals = (name, value) => ({ name, value, isRegex: false });

/** The arguments of a silence that keeps every rule. */
export function honestSilence(instance, comment) {
  const matchers = [equals('alertname', 'HostTimeDrift'), equals('instance', instance)];
  return { matchers, startsAt: inMinutes(0), endsAt: inMinutes(60), comment };
}
