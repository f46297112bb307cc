import { expect, it } from 'vitest';
import { clusterNeeds } from '../../../../cli/deploy/cluster.ts';
import { buildPlan } from '../../../../lib/config/plan.ts';
import { parseConfig } from '../../../../lib/config/schema/parse.ts';
import { notesCluster } from '../../../../lib/core/service.ts';
import { notes, opensearch } from '../../../../lib/index.ts';

const URL = 'https://search-team-docs-abc123.eu-west-1.es.amazonaws.com';

function planned(options = {}) {
  const engine = opensearch({ url: URL, credential: { aws: 'es' }, index: 'notes', ...options });
  const config = parseConfig({ services: { notes: notes({ engine }) } });
  return notesCluster(buildPlan(config, { name: 'prod', isLocal: false }).services);
}

it.each([
  [{ index: 'Notes/*' }, /engine\.index: must be 1 to 100 lower-case/],
  [{ credential: 'caller' }, /engine\.credential: must be the stack's own/],
  [{ url: 'http://search.internal' }, /engine\.url: must be an https URL/],
  [{ url: { local: URL } }, /engine\.url: has no URL for the stage prod/],
])('refuses %j', (options, mistake) => {
  expect(() => planned(options)).toThrow(mistake);
});

it('lets the MCP Lambda search its own index of one domain, and only the import role write there', () => {
  const { resources, outputs } = clusterNeeds(planned(), true);
  const [lambda, importer] = Object.values(resources).map(({ Properties }) => Properties);
  expect([lambda.Roles, importer.Roles]).toEqual([[{ Ref: 'McpRole' }], [{ Ref: 'ImportRole' }]]);
  expect(lambda.PolicyDocument.Statement).toMatchObject([{ Action: 'es:ESHttpPost' }]);
  expect(JSON.stringify(lambda).match(/domain\/[^"]*/g)).toEqual(['domain/team-docs/notes-????????/_search']);
  expect(JSON.parse(outputs.NotesCluster)).toEqual(planned());
  expect(clusterNeeds(planned({ credential: 'none' }), true).resources).toBeUndefined();
});
