import { gunzipSync, gzipSync } from 'node:zlib';
import type { Config } from '../../lib/config/config.ts';
import type { Plan } from '../../lib/config/plan.ts';
import { DEFAULT_MAX_DESCRIPTION } from '../../lib/config/settings/gateway.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { Lock } from '../../lib/core/lock.ts';
import type { Serverless } from '../project/framework.ts';
import { type Inventory, takeInventory } from '../project/inventory.ts';

/** CloudFormation takes a template of up to 1 MB. */
const MAX_LENGTH = 500_000;

/**
 * A stage keeps its inventory in its template's metadata, which CloudFormation rolls back with the rest. It is packed,
 * so that it is small and nothing in it is taken for a reference.
 */
export function addInventory({ service }: Serverless, config: Config, plan: Plan, lock: Lock): void {
  const { resources, functions } = service;
  const maxDescription = Number(functions.gateway.environment?.NOTES_MAX_DESCRIPTION ?? DEFAULT_MAX_DESCRIPTION);
  const packed = gzipSync(JSON.stringify({ ...takeInventory(config, plan, lock), maxDescription })).toString('base64');
  if (packed.length <= MAX_LENGTH) resources.Metadata = { ...resources.Metadata, NotesInventory: packed };
}

export function inventoryIn(templateBody: string): Inventory {
  const packed = JSON.parse(templateBody).Metadata?.NotesInventory;
  if (!packed) throw new Failure('too_large', "the stage's tools were too many to be listed in its template");
  return JSON.parse(gunzipSync(Buffer.from(packed, 'base64')).toString());
}
