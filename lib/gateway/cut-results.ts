import { clip } from '../core/clip.ts';
import { isObject, type JsonObject, nestsDeeperThan, parseJsonExactly } from '../core/json.ts';
import { MAX_DEPTH } from '../core/rpc/message.ts';
import { cutToFit, MAX_RESULT_LENGTH } from '../safety/cut.ts';
import type { Pinned } from './call.ts';
import { mediaData, withMediaData } from './clean-results.ts';
import type { Step } from './steps.ts';

/** What an image or a sound may say of itself, beside its data, and still not count as text. */
const MEDIA_LABEL = 500;

interface Cut {
  shown: unknown;
  notice?: string | undefined;
}

const LEFT_OUT: Cut = { shown: undefined, notice: 'Cut to fit: a part is left out. Ask for less to see it.' };

/** What cannot be cut is left out. To fail instead would tell a model that a write had failed. */
function cutOrDrop(value: unknown, room: number): Cut {
  try {
    return cutToFit(value, room);
  } catch {
    return LEFT_OUT;
  }
}

/** JSON stays valid JSON. */
function cutText(text: string, room: number): Cut {
  if (text.length <= room) return { shown: text };
  const json = parseJsonExactly(text);
  const { shown, notice } =
    typeof json === 'object' && !nestsDeeperThan(json, MAX_DEPTH) ? cutOrDrop(json, room) : ({} as Cut);
  if (shown !== undefined) return { shown: JSON.stringify(shown), notice };
  return {
    shown: clip(text, room),
    notice: `Cut to fit: a text shows ${room} of ${text.length} characters. Ask for less to see the rest.`,
  };
}

function cutBlock(block: JsonObject, room: number): Cut {
  // A client refuses the whole result for base64 that has been cut.
  if ('data' in block || (isObject(block.resource) && 'blob' in block.resource)) return LEFT_OUT;
  if (typeof block.text !== 'string') return cutOrDrop(block, room);
  const { shown, notice } = cutText(block.text, room);
  return { shown: { type: block.type, text: shown }, notice };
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

/** Cuts a remote server's result, once it is redacted. The MCP Lambda has cut its own, since the hop has a limit too. */
export function cutResults(): Step<Pinned> {
  return {
    after({ pin }, { body }) {
      if (pin?.service.kind !== 'remote' || !body) return;
      const { result, error } = body;
      if (error) {
        error.message = clip(String(error.message), MAX_RESULT_LENGTH);
        error.data &&= cutOrDrop(error.data, MAX_RESULT_LENGTH).shown;
      }
      if (!result) return;
      result.content = cutContent(result.content as JsonObject[]);
      if (result.structuredContent === undefined) return;
      const { shown = {}, notice } = cutOrDrop(result.structuredContent, MAX_RESULT_LENGTH);
      result.structuredContent = notice && isObject(shown) ? { ...shown, _truncated: notice } : shown;
    },
  };
}
