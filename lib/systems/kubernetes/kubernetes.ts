import * as z from 'zod';
import type { HostedService } from '../../services/hosted/toolkit.ts';
import { actionSchema, actionsSchema, checkOptions, type SystemOptions, system } from '../system.ts';
import { type Actions, actionTools } from './actions.ts';
import { changesTool } from './changes.ts';
import { type ClusterScope, namespaceArgument } from './cluster.ts';
import { describeTool } from './describe.ts';
import { listTool } from './list.ts';
import { logsTool } from './logs.ts';
import { problemsTool } from './problems.ts';

export interface KubernetesOptions extends SystemOptions, ClusterScope {
  /** The writes that exist. */
  actions?: Actions;
}

/**
 * A cluster, called as the person: the user `notes-mcp:PRINCIPAL`, in the groups `notes-mcp:GROUP`.
 *
 * @example kubernetes({ allow: ['oncall'], api: { url, credential: { eks: 'prod' } }, actions: { rollback: {} } })
 */
export function kubernetes(options: KubernetesOptions): HostedService {
  checkOptions(kubernetes, options, {
    namespaces: z
      .array(namespaceArgument(), 'must be a list')
      .min(1, 'must name a namespace, or be left out')
      .optional(),
    impersonate: z.boolean('must be true or false').optional(),
    actions: actionsSchema({ restart: actionSchema(), scale: actionSchema(), rollback: actionSchema() }),
  });
  const scope = {
    impersonate: options.impersonate,
    namespaces: options.namespaces && [...new Set(options.namespaces)],
  };
  const reads = [problemsTool, listTool, describeTool, logsTool, changesTool].map((make) => make(scope));
  return system(options, reads, actionTools(scope, options.actions ?? {}), options.actions);
}
