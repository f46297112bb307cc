import * as z from 'zod';
import { type HostedTool, Refusal, tool } from '../../services/hosted/toolkit.ts';
import { fitting, groupedBy, howMany, isoTime, listed, ROOM } from '../answer.ts';
import { type Labels, labelsArgument } from '../arguments.ts';
import { Cluster, type ClusterScope, namespaceArgument } from './cluster.ts';
import { resourcesNamed } from './kinds.ts';
import type { ApiResource } from './objects.ts';

const TABLE = 'application/json;as=Table;v=v1;g=meta.k8s.io';
const LABEL_NAME = /^(?:[a-z\d][a-z\d.-]*\/)?[a-z\d][\w.-]*$/i;
const MAX_KINDS = 20;
const AGE_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, y: 31_536_000 };

interface TablePage {
  columnDefinitions: { name: string; priority: number }[];
  rows: { cells: unknown[]; object?: { metadata: { namespace?: string } } }[];
}

/** By the names of its columns, in capitals. */
type Row = Record<string, string>;

/** A selector has no quotes, so a value is held to what a label can be. */
export function labelSelector(labels: Labels): string {
  const wrong = Object.keys(labels).find((name) => !/^[\w.-]{0,63}$/.test(String(labels[name])));
  if (wrong)
    throw new Refusal(`no label ${wrong} can have that value`, 'A value has letters, digits, - _ and . alone.');
  return Object.entries(labels)
    .map(([name, value]) => `${name}=${value}`)
    .join();
}

async function rowsOf(cluster: Cluster, resource: ApiResource, namespace: string | undefined, selector: string) {
  const scopes = cluster.namespacesFor(resource, namespace);
  const isEverywhere = resource.isNamespaced && !scopes[0];
  const query = { labelSelector: selector || undefined, includeObject: isEverywhere ? 'Metadata' : 'None' };
  const rows: Row[] = [];
  await cluster.eachPage<TablePage>(resource, namespace, { query, headers: { accept: TABLE } }, (page, within) => {
    for (const { cells, object } of page.rows ?? []) {
      const shown = page.columnDefinitions.flatMap(({ name, priority }, at) =>
        priority === 0 ? [[name.toUpperCase(), String(cells[at] ?? '') || '<none>']] : [],
      );
      const where = (isEverywhere || scopes.length > 1) && { NAMESPACE: within ?? object?.metadata.namespace };
      rows.push({ ...where, ...Object.fromEntries(shown) });
    }
  });
  // Namespaces are read side by side.
  return scopes.length > 1 ? rows.sort((a, b) => String(a.NAMESPACE).localeCompare(String(b.NAMESPACE))) : rows;
}

/** Which rows matter most in a table that is too long: the newest events, and else those in the rarest state. */
function byInterest(rows: Row[]): Row[] {
  const stateOf = ({ STATUS, READY }: Row) => `${STATUS} ${/^(\d+)\/\1$/.test(READY ?? '') || READY}`;
  const states = groupedBy(rows, stateOf);
  const secondsIn = (age: string) =>
    [...age.matchAll(/(\d+)(\w)/g)].reduce(
      (sum, [, count, unit = '']) => sum + Number(count) * Number(AGE_SECONDS[unit]),
      0,
    );
  const rank = (row: Row) =>
    row['LAST SEEN'] ? secondsIn(row['LAST SEEN']) : Number(states.get(stateOf(row))?.length);
  return rows
    .map((row) => ({ row, rank: rank(row) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ row }) => row);
}

function leftOutOf(plural: string, rest: Row[]): string[] {
  if (rest.length === 0) return [];
  const states = [...groupedBy(rest, ({ STATUS = '' }) => STATUS)].map(([state, some]) => `${some.length} ${state}`);
  const which = rest[0]?.['LAST SEEN'] ? ' (the oldest)' : rest[0]?.STATUS ? ` (${listed(states, 6)})` : '';
  return [`${rest.length} ${plural}${which}`];
}

export function listTool(scope: ClusterScope): HostedTool {
  return tool({
    name: 'list',
    description: 'List objects of a Kubernetes kind, as the table that kubectl get shows.',
    input: z.object({
      kind: z.string().min(1).max(320).describe('As kubectl takes it: pods, deploy, events, or a custom resource.'),
      namespace: namespaceArgument().describe('By default, all.').optional(),
      labels: labelsArgument(LABEL_NAME, 'Only objects whose labels have these exact values.').optional(),
    }),
    async run({ kind, namespace, labels = {} }, context) {
      const cluster = new Cluster(context, scope);
      const selector = labelSelector(labels);
      const resources = await resourcesNamed(cluster, kind);
      if (resources.length > MAX_KINDS) throw new Refusal(`at most ${MAX_KINDS} kinds can be listed at once`);
      const isOne = resources.length === 1;
      const readings = resources.map((resource) => {
        const reading = rowsOf(cluster, resource, namespace, selector).then((rows) => [{ resource, rows }]);
        return isOne ? reading : reading.catch(cluster.orGap(resource));
      });
      const tables = (await Promise.all(readings)).flat();
      const filled = tables.filter(({ rows }) => rows.length > 0);
      const isNamespaced = resources.some((resource) => resource.isNamespaced);
      if (filled.length === 0 && isNamespaced) await cluster.requireNamespace(namespace);

      const line = (row: Row) =>
        Object.values(row)
          .map((cell) => context.redact(cell, 240))
          .join('  ');
      const leftOut: string[] = [];
      const table = filled.flatMap(({ resource: { plural }, rows }) => {
        const ranked = byInterest(rows);
        const { length } = fitting(ranked, ROOM / filled.length - 70, line);
        leftOut.push(...leftOutOf(plural, ranked.slice(length)));
        const shown = length === rows.length && !rows[0]?.['LAST SEEN'] ? rows : ranked.slice(0, length);
        return [...(isOne ? [] : [`# ${plural}`]), Object.keys(rows[0] ?? {}).join('  '), ...shown.map(line)];
      });
      const counts = tables.map(({ resource, rows }) =>
        howMany(rows.length, resource.kind.toLowerCase(), resource.plural),
      );
      return {
        now: isoTime(),
        found: [
          counts.join(', ') || 'nothing that you may list',
          selector && 'with those labels',
          isNamespaced && cluster.where(namespace),
        ]
          .filter(Boolean)
          .join(' '),
        table,
        leftOut: leftOut.length > 0 ? `${leftOut.join(', ')}. Narrow it with namespace or labels.` : undefined,
        notChecked: cluster.notChecked,
      };
    },
  });
}
