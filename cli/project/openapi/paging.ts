import type { PagingRole, Place } from '../../../lib/services/openapi/compiled.ts';
import { bare } from '../../../lib/services/openapi/page-signs.ts';
import { objectIn } from '../../../lib/services/portable/keywords.ts';

const NAMES: [PagingRole, RegExp][] = [
  [
    'token',
    /cursor$|^(?:(?:next)?page|next|continuation|paging|pagination|skip|start)token$|^(?:next|nextpage|marker|continue|continuation)$/,
  ],
  ['after', /^(?:page|starting)?after$/],
  ['before', /^(?:page|ending)?before$/],
  ['page', /^page(?:number|num|no)?$/],
  ['offset', /^(?:page)?offset$/],
  ['size', /^(?:limit|perpage|pagesize|pagelimit|maxresults|size|count|top)$/],
];
const ALSO_OFFSETS = /^(?:skip|start|startat|startindex)$/;
const DESCRIBES_TOKEN = /^[^.]{0,40}\b(?:cursor|(?:page|paging|pagination|continuation) token|next page)\b/i;

/** What an input does for paging, by its name or else by the first words of its description. */
export function guessPaging(name: string, schema: unknown, description?: unknown): Place['paging'] {
  const { type, format, default: usual } = objectIn(schema);
  if (String(format).startsWith('date')) return undefined;
  const byName = NAMES.find(([, pattern]) => pattern.test(bare(name)))?.[0];
  const isOffset = ['integer', 'number'].includes(String(type)) && ALSO_OFFSETS.test(bare(name));
  const isToken = type === 'string' && DESCRIBES_TOKEN.test(String(description));
  const role = byName ?? (isOffset ? 'offset' : isToken ? 'token' : undefined);
  return role && { role, usual: typeof usual === 'number' ? usual : undefined };
}
