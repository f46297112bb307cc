import { CONFIG_FILE } from '../../../lib/config/config.ts';
import { groupName } from '../../../lib/core/principal.ts';
import { answerNow } from '../../../lib/services/notes/search/answer-now.ts';
import { projectModelIfAny } from '../../import/model/project-model.ts';
import type { Gap } from '../../operate/audit/gaps.ts';
import type { Usage } from '../../operate/audit/usage.ts';
import { servedNotes } from '../../operate/served-notes.ts';
import { folderWith } from '../../project/project.ts';
import type { Target } from '../../project/target.ts';
import { errorSentence } from '../../terminal/output.ts';

const TOP_GAPS = 100;

/** What the search would give now, to a caller who may read every owner's notes: the note's title, or a fault. */
export type Retried = { state: 'answered' | 'open' | 'unknown'; detail?: string };

export interface GapsView {
  searches: number;
  total: number;
  gaps: (Gap & { now: Retried })[];
}

export async function gapsView({ searches, gaps }: Usage, target: Target, folder: string): Promise<GapsView> {
  // Without the stack's synonyms, the searches are still worth trying.
  const inventory = await target.inventory().catch(() => undefined);
  const { synonyms, meaning } = inventory?.search ?? {};
  const root = folderWith(CONFIG_FILE, folder);
  const config = { services: { notes: { kind: 'notes' as const, meaning } } };
  const model = gaps.length > 0 ? await projectModelIfAny({ root, config }) : undefined;
  const served = servedNotes(target, { synonyms, model });

  async function retry(gap: Gap): Promise<Retried> {
    if (!served) return { state: 'unknown', detail: 'the notes come from your API' };
    const owners = target.allowlist.filter((owner) => !gap.owner || owner === groupName(gap.owner));
    return answerNow(gap, served, owners).then(
      (note) => (note ? { state: 'answered', detail: note.title } : { state: 'open' }),
      (error) => ({ state: 'unknown', detail: errorSentence(error) }),
    );
  }

  const shown = gaps.slice(0, TOP_GAPS).map(async (gap) => ({ ...gap, now: await retry(gap) }));
  return { searches, total: gaps.length, gaps: await Promise.all(shown) };
}
