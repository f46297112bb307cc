import * as z from 'zod';
import type { MadePreview } from '../../core/approval.ts';
import { Failure } from '../../core/failure.ts';
import { parseJsonExactly, stringifyJson } from '../../core/json.ts';
import { jsonDigest } from '../../core/lock.ts';
import { DO_NOT_RETRY } from '../../platform/http/faults.ts';
import { redactJson } from '../../safety/redact/json.ts';
import type { Redactor } from '../../safety/redact/redactor.ts';

const MAX_CHANGES = 50;
const MAX_LENGTH = 16_000;

const previewSchema = z.strictObject({
  summary: z.string().trim().min(1),
  changes: z
    .array(z.strictObject({ name: z.string(), from: z.json().optional(), to: z.json().optional() }))
    .default([]),
});

/** Nothing is cut, since a person would then approve what they had not seen. */
function tooLong(): Failure {
  const message = `the preview is too long to judge: it may have ${MAX_CHANGES} changes and ${MAX_LENGTH} characters`;
  return new Failure('too_large', message, { hint: 'Make the change in smaller steps.' });
}

/** Redacted under its name, which may be all that marks it as a secret. */
function asText(name: string, value: unknown, redact: Redactor): string | undefined {
  if (value === undefined) return undefined;
  const [clean] = Object.values(redactJson({ [name]: value }, redact));
  return typeof clean === 'string' ? clean : JSON.stringify(clean);
}

/** What a tool's `preview` returned, fit for a page and the audit. */
export function showPreview(returned: unknown, redact: Redactor): MadePreview {
  const json = stringifyJson(returned) ?? 'null';
  if (json.length > MAX_LENGTH) throw tooLong();
  const { data, error } = previewSchema.safeParse(parseJsonExactly(json));
  if (!data) {
    const message = "the tool's preview must return { summary, changes: [{ name, from, to }] }";
    throw new Failure('internal', message, { hint: DO_NOT_RETRY, cause: error });
  }
  if (data.changes.length > MAX_CHANGES) throw tooLong();
  const changes = data.changes.map(({ name, from, to }) => ({
    name: redact(name),
    from: asText(name, from, redact),
    to: asText(name, to, redact),
  }));
  return { shown: { summary: redact(data.summary), changes }, digest: jsonDigest(data) };
}
