import { isObject, type JsonObject } from '../core/json.ts';
import { redactJson } from '../safety/redact/json.ts';
import type { Redactor } from '../safety/redact/redactor.ts';
import type { Understood } from './call.ts';
import type { Step } from './steps.ts';

export function isMedia(block: unknown): boolean {
  if (!isObject(block) || (block.type !== 'image' && block.type !== 'audio')) return false;
  return typeof block.data === 'string' && block.data.length >= 64 && !/[^A-Za-z\d+/=]/.test(block.data);
}

/** The base64 of an image or a sound is spared: it holds no text, and a chance match would spoil it. */
function redactResult(result: JsonObject, redact: Redactor): JsonObject {
  const blocks: unknown[] = Array.isArray(result.content) ? result.content : [];
  const spared = blocks.map((block) => (isMedia(block) ? { data: (block as JsonObject).data } : undefined));
  if (!spared.some(Boolean)) return redactJson(result, redact);
  const content = blocks.map((block, at) => (spared[at] ? { ...(block as JsonObject), data: '' } : block));
  const clean = redactJson({ ...result, content }, redact);
  return {
    ...clean,
    content: clean.content.map((block, at) => (spared[at] ? { ...(block as JsonObject), ...spared[at] } : block)),
  };
}

/** Redacts every error and every tool's result: the upstream is not the last word. */
export function cleanResults(redact: Redactor): Step<Understood> {
  return {
    after({ message }, { body }) {
      if (body?.error) body.error = redactJson(body.error, redact);
      // Definitions must stay as they were pinned, so they are the scrubber's to judge.
      if (body?.result && message.method === 'tools/call') body.result = redactResult(body.result, redact);
    },
  };
}
