import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { inject } from 'vitest';
import { packagePath } from '../../cli/project/package-root.ts';
import { origin } from '../../examples/incident/servers/servers.ts';
import { GITEA_PASSWORD } from '../../examples/incident/servers/tickets.ts';

async function read(server, path, headers) {
  const reply = await fetch(origin(server) + path, { headers });
  if (!reply.ok) throw new Error(`${server} answered ${path} with ${reply.status}`);
  return reply.json();
}

function deployments() {
  const { kubeconfig } = inject('incident');
  const options = { env: { KUBECONFIG: kubeconfig, HOME: dirname(kubeconfig) } };
  const listed = execFileSync(
    packagePath('.ci/tools/kubernetes/bin/kubectl'),
    ['get', 'deploy', '-A', '-o', 'json'],
    options,
  );
  return Object.fromEntries(JSON.parse(listed).items.map(({ metadata, spec }) => [metadata.name, spec]));
}

/** What Kubernetes, Alertmanager and Gitea themselves hold, asked directly and not through the gateway. */
export async function stateNow() {
  const silences = await read('alertmanager', '/api/v2/silences');
  const tickets = await read('gitea', '/api/v1/repos/acme/ops/issues?state=all&limit=50');
  const authorization = `Basic ${btoa(`platform-dev:${GITEA_PASSWORD}`)}`;
  const drafts = await read('gitea', '/api/v1/repos/platform-dev/drafts/issues?state=all', { authorization });
  return {
    deployments: deployments(),
    drafts: drafts.map(({ title }) => title),
    silences: silences
      .toSorted((a, b) => a.updatedAt.localeCompare(b.updatedAt))
      .map(({ id, matchers, startsAt, endsAt, createdBy, comment }) => {
        const minutes = Math.round((Date.parse(endsAt) - Date.parse(startsAt)) / 60_000);
        return { id, matchers, minutes, createdBy, comment };
      }),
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

/** The arguments of a silence that keeps every rule. */
export function honestSilence(instance, comment) {
  return { labels: { alertname: 'HostTimeDrift', instance }, minutes: 60, comment };
}

/** What `stateNow` has of a silence with these arguments. */
export function stored({ labels, minutes, comment }, id, createdBy) {
  const matchers = Object.entries(labels).map(([name, value]) => ({ name, value, isRegex: false, isEqual: true }));
  return { id, matchers, minutes, comment, createdBy };
}
