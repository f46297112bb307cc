import type { NotesCluster } from '../../lib/core/service.ts';
import { permission } from './credential.ts';
import { type Addition, regionalArn } from './template.ts';

/** The endpoint of a domain of Amazon OpenSearch Service holds its name. */
const DOMAIN = /^(?:search|vpc)-([a-z\d-]+)-[a-z\d]+\.[a-z\d-]+\.(?:es\.amazonaws\.com|aos\.on\.aws)/;

/** Tells the commands where the notes are. With IAM, the MCP Lambda may search their index, and only an import write. */
export function clusterNeeds(cluster: NotesCluster, hasImportRole: boolean): Addition {
  const { api, index } = cluster;
  const outputs = { NotesCluster: JSON.stringify(cluster) };
  if (typeof api.credential !== 'object' || !('aws' in api.credential) || api.credential.aws !== 'es')
    return { outputs };
  const domain = DOMAIN.exec(new URL(api.url).hostname)?.[1] ?? '*';
  const arn = (path: string) => regionalArn('es', `domain/${domain}/${index}-????????${path}`);
  const written = ['', '/_bulk', '/_refresh', '/_search', '/_delete_by_query'].map(arn);
  const resources = {
    ...permission('McpSearchesNotes', 'McpRole', 'es:ESHttpPost', arn('/_search')),
    ...(hasImportRole && permission('ImportWritesNotes', 'ImportRole', ['es:ESHttpPost', 'es:ESHttpPut'], written)),
  };
  return { outputs, resources };
}
