import { clip } from '../../core/clip.ts';
import { isNested, isObject, type JsonObject, nestsDeeperThan, parseJsonExactly } from '../../core/json.ts';
import { MAX_DEPTH } from '../../core/rpc/message.ts';
import { type Cut, cutToFit, LEFT_OUT, MAX_RESULT_LENGTH } from '../../safety/cut.ts';
import type { Pinned } from '../request/call.ts';
import type { Step } from '../request/steps.ts';
import { mediaData, withMediaData } from './clean-results.ts';

/** What an image or a sound may say of itself, beside its data, and still not count as text. */
const MEDIA_LABEL = 500;

function cutBlock(block: JsonObject, room: number): Cut {
  const { type, text, resource } = block;
  // A client refuses the whole result for base64 that has been cut.
  if ('data' in block || (isObject(resource) && 'blob' in resource)) return LEFT_OUT;
  if (typeof text !== 'string') return cutToFit(block, room);
  if (text.length <= room) return { shown: { type, text } };
  // JSON stays valid JSON.
  const json = parseJsonExactly(text);
  const { shown, notice } = isNested(json) && !nestsDeeperThan(json, MAX_DEPTH) ? cutToFit(json, room) : LEFT_OUT;
  if (shown) return { shown: { type, text: JSON.stringify(shown) }, notice };
  return {
    shown: { type, text: clip(text, room) },
    notice: `Cut to fit: a text shows ${room} of ${text.length} characters. Ask for less to see the rest.`,
  };
}

/** The blocks share one limit. Images and sounds are bound only by the size of a reply. */
function cutContent(blocks: JsonObject[]): unknown[] {
  const kept: unknown[] = [];
  const notices: string[] = [];
  let [room, dropped] = [MAX_RESULT_LENGTH, 0];
  for (const block of blocks) {
    const length =
      mediaData(block) && JSON.stringify(withMediaData(block, '')).length < MEDIA_LABEL
        ? 0
        : JSON.stringify(block).length;
    if (length <= room) kept.push(block);
    else if (room === 0) dropped++;
    else {
      const { shown, notice } = cutBlock(block, room);
      if (shown) kept.push(shown);
      if (notice) notices.push(notice);
    }
    room = Math.max(0, room - length);
  }
  if (dropped > 0) notices.push(`Cut to fit: ${dropped} more parts are left out. Ask for less to see them.`);
  return notices.length > 0 ? [...kept, { type: 'text', text: notices.join(' ') }] : kept;
}

/**
 * Cuts a remote server's result, once it is redacted. The MCP Lambda has cut its own, since the hop has a limit too.
 * What cannot be cut is left out: to fail instead would tell a model that a write had failed.
 */
export function cutResults(): Step<Pinned> {
  return {
    after({ pin }, { body }) {
      if (pin?.service.kind !== 'remote' || !body) return;
      const { result, error } = body;
      if (error) {
        error.message = clip(String(error.message), MAX_RESULT_LENGTH);
        error.data &&= cutToFit(error.data).shown;
      }
      if (!result) return;
      result.content = cutContent(result.content as JsonObject[]);
      if (result.structuredContent === undefined) return;
      const { shown = {}, notice } = cutToFit(result.structuredContent);
      result.structuredContent = notice && isObject(shown) ? { ...shown, _truncated: notice } : shown;
    },
  };
}
