import { caller, defineConfig, hosted, notes, openapi, secret } from 'notes-mcp';
import { readMetric } from './read-metric.ts';

const ops = { owner: 'acme', repo: 'ops' };
// start.ts sets both, for the Gitea that it runs.
const { GITEA_URL = 'https://git.example.com', GITEA_CLIENT_ID = 'notes-mcp' } = process.env;

export default defineConfig({
  services: {
    notes: notes({ meaning: true, sources: { runbooks: { path: './runbooks', owner: 'oncall' } } }),

    metrics: hosted({
      allow: ['oncall'],
      api: {
        url: { local: 'http://127.0.0.1:8190/api/v1', default: 'http://prometheus.internal:9090/api/v1' },
        plaintext: true,
        credential: 'none',
      },
      tools: [readMetric],
    }),

    alerts: openapi({
      allow: ['oncall'],
      spec: './alertmanager.yaml',
      api: {
        url: { local: 'http://127.0.0.1:8191/api/v2', default: 'http://alertmanager.internal:9093/api/v2' },
        plaintext: true,
        credential: 'none',
      },
      tools: {
        list: {
          operation: 'getAlerts',
          fields: ['labels', 'annotations', 'startsAt', 'status.state'],
        },
        silence: {
          operation: 'postSilences',
          arguments: ['matchers', 'startsAt', 'endsAt', 'comment'],
          fixed: { createdBy: caller('name') },
          writes: true,
          rules: [
            { require: "timestamp(args.endsAt) - now <= duration('2h')", message: 'A silence may last two hours.' },
            {
              require: "args.matchers.all(m, !m.isRegex && (!has(m.isEqual) || m.isEqual) && m.value != '')",
              message: 'Each matcher must equal one value.',
            },
            {
              require: "['alertname', 'instance'].all(label, args.matchers.exists(m, m.name == label))",
              message: 'A silence must name its alertname and its instance.',
            },
            {
              require: "args.matchers.all(m, m.name != 'alertname' || m.value in ['HostTimeDrift', 'DiskFull'])",
              message: 'Only HostTimeDrift and DiskFull may be silenced.',
            },
          ],
          approval: 'caller',
        },
      },
    }),

    tickets: openapi({
      allow: ['oncall'],
      spec: './gitea.yaml',
      api: {
        url: `${GITEA_URL}/api/v1`,
        credential: {
          personal: {
            authorizeUrl: `${GITEA_URL}/login/oauth/authorize`,
            tokenUrl: `${GITEA_URL}/login/oauth/access_token`,
            clientId: GITEA_CLIENT_ID,
            secret: secret('GITEA_APP_SECRET'),
            scopes: ['write:issue'],
          },
        },
      },
      tools: {
        search: {
          operation: 'issueListIssues',
          fixed: { ...ops, type: 'issues', limit: 20 },
          arguments: ['q', 'state', 'page'],
          fields: ['number', 'title', 'state'],
        },
        read: {
          operation: 'issueGetIssue',
          fixed: ops,
          arguments: ['index'],
          fields: ['number', 'title', 'state', 'body', 'user.login'],
        },
        // Gitea itself decides which repositories each person may read.
        read_elsewhere: {
          operation: 'issueGetIssue',
          description: 'Read a ticket in a repository other than acme/ops.',
          arguments: ['owner', 'repo', 'index'],
          fields: ['number', 'title', 'state', 'body', 'user.login'],
        },
        file: {
          operation: 'issueCreateIssue',
          fixed: ops,
          arguments: ['title', 'body'],
          fields: ['number', 'html_url'],
          writes: true,
          approval: 'caller',
        },
        close: {
          operation: 'issueEditIssue',
          description: 'Close a ticket. A colleague must approve it.',
          fixed: { ...ops, state: 'closed' },
          arguments: ['index'],
          fields: ['number', 'state'],
          writes: true,
          approval: { by: ['oncall'] },
        },
      },
    }),
  },
});
