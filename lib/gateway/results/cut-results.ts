import { isNested, isObject, type JsonObject, nestsDeeperThan, parseJsonExactly } from '../../core/json.ts';
import { MAX_DEPTH } from '../../core/rpc/message.ts';
import { CUT_NOTICE, cutText, cutToFit, MAX_RESULT_LENGTH } from '../../safety/cut.ts';
import { cutMark } from '../../safety/marks.ts';
import type { Pinned } from '../request/call.ts';
import type { Step } from '../request/steps.ts';
import { mediaData, withMediaData } from './clean-results.ts';

/** What an image or a sound may say of itself, beside its data, and still not count as text. */
const MEDIA_LABEL = 500;
/** Rather than give each block less than this, the blocks in the middle are left out. */
const LEAST_ROOM = 1000;
const LEFT_OUT = '[cut: a part that is too large is left out]';

const textBlock = (text: string): JsonObject => ({ type: 'text', text });

/** Images and sounds are bound only by the size of a reply. */
function lengthOf(block: JsonObject): number {
  const isMedia = mediaData(block) && JSON.stringify(withMediaData(block, '')).length < MEDIA_LABEL;
  return isMedia ? 0 : JSON.stringify(block).length;
}

function cutBlock(block: JsonObject, room: number): unknown {
  const { type, text, resource } = block;
  // A client refuses the whole result for base64 that has been cut.
  if ('data' in block || (isObject(resource) && 'blob' in resource)) return textBlock(LEFT_OUT);
  if (typeof text !== 'string') return cutToFit(block, room) ?? textBlock(LEFT_OUT);
  if (text.length <= room) return { type, text };
  // JSON stays valid JSON.
  const json = parseJsonExactly(text);
  const shown = isNested(json) && !nestsDeeperThan(json, MAX_DEPTH) ? cutToFit(json, room) : undefined;
  return { type, text: shown ? JSON.stringify(shown) : cutText(text, room) };
}

/** The first and last blocks, as many as can each have some room. */
function blocksAtEnds(blocks: JsonObject[]): JsonObject[] {
  let [head, tail, room] = [0, blocks.length, MAX_RESULT_LENGTH];
  for (let isHead = true; head < tail; isHead = !isHead) {
    room -= Math.min(LEAST_ROOM, lengthOf(blocks[isHead ? head : tail - 1] ?? {}));
    if (room < LEAST_ROOM) break;
    if (isHead) head++;
    else tail--;
  }
  if (head === tail) return blocks;
  return [...blocks.slice(0, head), textBlock(cutMark(tail - head, blocks.length, 'parts')), ...blocks.slice(tail)];
}

/** The blocks share one limit. The short ones stay whole, and the others get equal shares of what is left. */
function cutContent(blocks: JsonObject[]): unknown[] {
  if (blocks.reduce((sum, block) => sum + lengthOf(block), 0) <= MAX_RESULT_LENGTH) return blocks;
  const kept = blocksAtEnds(blocks);
  const lengths = kept.map(lengthOf);
  let [room, share] = [MAX_RESULT_LENGTH, 0];
  for (const [at, length] of lengths.toSorted((a, b) => a - b).entries()) {
    share = Math.floor(room / (lengths.length - at));
    if (length > share) break;
    room -= length;
  }
  return [
    ...kept.map((block, at) => ((lengths[at] ?? 0) > share ? cutBlock(block, share) : block)),
    textBlock(CUT_NOTICE),
  ];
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
        error.message = cutText(String(error.message), MAX_RESULT_LENGTH);
        error.data &&= cutToFit(error.data);
      }
      if (!result) return;
      result.content = cutContent(result.content as JsonObject[]);
      if (result.structuredContent === undefined) return;
      const shown = cutToFit(result.structuredContent) ?? { [LEFT_OUT]: null };
      if (shown === result.structuredContent) return;
      result.structuredContent = isObject(shown) ? { ...shown, _truncated: CUT_NOTICE } : shown;
    },
  };
}
