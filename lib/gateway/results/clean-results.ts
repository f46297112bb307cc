import { isObject, type JsonObject } from '../../core/json.ts';
import { redactJson } from '../../safety/redact/json.ts';
import { forResults, type Redactor } from '../../safety/redact/redactor.ts';
import type { Understood } from '../request/call.ts';
import type { Step } from '../request/steps.ts';

/** The base64 of an image or a sound, in a block of its own or in a resource. Some encoders wrap its lines. */
export function mediaData(block: unknown): string | undefined {
  if (!isObject(block)) return undefined;
  const { blob, mimeType } = isObject(block.resource) ? block.resource : ({} as JsonObject);
  const isEmbedded = block.type === 'resource';
  const data = isEmbedded ? blob : block.data;
  if (typeof data !== 'string' || !/^(?:image|audio)\b/.test(String(isEmbedded ? mimeType : block.type)))
    return undefined;
  const joined = data.trimEnd().replace(/\r?\n(?<=\S{60}\r?\n)/g, '');
  return joined.length >= 64 && !/[^A-Za-z\d+/=]/.test(joined) ? joined : undefined;
}

export function withMediaData(block: unknown, data: string): JsonObject {
  const { type, resource, ...rest } = block as JsonObject;
  return type === 'resource'
    ? { type, ...rest, resource: { ...(resource as JsonObject), blob: data } }
    : { type, ...rest, data };
}

/** The base64 of an image or a sound is spared: it holds no text, and a chance match would spoil it. */
function redactResult(result: JsonObject, redact: Redactor): JsonObject {
  const blocks: unknown[] = Array.isArray(result.content) ? result.content : [];
  const spared = blocks.map(mediaData);
  if (!spared.some(Boolean)) return redactJson(result, redact);
  const content = blocks.map((block, at) => (spared[at] ? withMediaData(block, '') : block));
  const clean = redactJson({ ...result, content }, redact);
  return {
    ...clean,
    content: clean.content.map((block, at) => (spared[at] ? withMediaData(block, spared[at]) : block)),
  };
}

/** Redacts every error and every tool's result: the upstream is not the last word. */
export function cleanResults(redact: Redactor): Step<Understood> {
  return {
    after({ message }, { body }) {
      if (body?.error) body.error = redactJson(body.error, redact);
      // Definitions must stay as they were pinned, so they are the scrubber's to judge.
      if (body?.result && message.method === 'tools/call') body.result = redactResult(body.result, forResults(redact));
    },
  };
}
