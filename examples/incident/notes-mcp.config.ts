import { alertmanager, defineConfig, kubernetes, notes, openapi, opensearchLogs, prometheus, secret } from 'notes-mcp';

const allow = ['oncall'];
const ops = { owner: 'acme', repo: 'ops' };
// start.ts sets both, for the Gitea that it runs.
const { GITEA_URL = 'https://git.example.com', GITEA_CLIENT_ID = 'notes-mcp' } = process.env;

export default defineConfig({
  services: {
    notes: notes({ meaning: true, sources: { runbooks: { path: './runbooks', owner: 'oncall' } } }),

    cluster: kubernetes({
      allow,
      api: {
        url: 'https://127.0.0.1:8193',
        credential: { header: 'authorization', value: secret('CLUSTER_TOKEN') },
        tls: { ca: secret('CLUSTER_CA') },
      },
      namespaces: ['shop'],
      actions: { restart: {}, rollback: {}, scale: { approval: { by: ['platform'] } } },
    }),
    metrics: prometheus({ allow, api: { url: 'http://127.0.0.1:8190', credential: 'none' } }),
    logs: opensearchLogs({ allow, api: { url: 'http://127.0.0.1:8194', credential: 'none' }, index: 'logs-*' }),
    alerts: alertmanager({
      allow,
      api: { url: 'http://127.0.0.1:8191', credential: 'none' },
      actions: {
        silence: {
          maxMinutes: 120,
          rules: [
            { require: "args.labels.alertname != 'CheckoutErrors'", message: 'CheckoutErrors is never silenced.' },
            {
              require: 'has(args.labels.instance) || has(args.labels.container)',
              message: 'A silence must name its instance or its container.',
            },
          ],
        },
      },
    }),

    tickets: openapi({
      allow,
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
