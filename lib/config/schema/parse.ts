import * as z from 'zod';
import { Failure } from '../../core/failure.ts';
import { DEFAULT_SERVICE } from '../../core/service.ts';
import { asDeclared, CONFIG_FILE, type Config } from '../config.ts';
import { plainly, text } from './common.ts';
import { hostedService, notesService, openApiService, remoteService } from './services.ts';

const MAX_SERVICES = 40;
const FAULTS_NAMED = 10;

const serviceName = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,31}$/, 'must be 1 to 32 lower-case letters, digits, _ or -, and begin with a letter')
  .refine((name) => !['oauth', 'health'].includes(name), "is one of the gateway's own routes");

const service = z.discriminatedUnion(
  'kind',
  [notesService, hostedService, openApiService, remoteService],
  'must be made by notes(), hosted(), openapi() or remote()',
);

const services = z.record(serviceName, service).superRefine((all, context) => {
  const count = Object.keys(all).length;
  if (count < 1 || count > MAX_SERVICES) context.addIssue(`must hold 1 to ${MAX_SERVICES} services`);
  for (const [name, { kind }] of Object.entries(all)) {
    if ((name === DEFAULT_SERVICE) === (kind === 'notes')) continue;
    context.addIssue({ code: 'custom', path: [name], message: 'the name notes and notes() go together' });
  }
});

const keep = z.array(text.regex(/[\p{L}\p{N}]/u, 'must hold a letter or a digit, or it would spare everything'));

const config = z.strictObject({ services, redact: z.strictObject({ keep: keep.optional() }).optional() });

function describeIssue(issue: z.core.$ZodIssue): string[] {
  const at = (...more: string[]): string => z.core.toDotPath([...issue.path, ...more]) || 'the default export';
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => `${at(key)}: is not a known key`);
  if (issue.code === 'invalid_key') return [`${at()}: its name ${issue.issues[0]?.message}`];
  return [`${at().replace(/\.kind$/, '')}: ${issue.message}`];
}

/** The config's default export, or a failure that names each mistake by its path. */
export function parseConfig(exported: unknown): Config {
  const { error } = config.safeParse(exported, { error: plainly });
  // The export itself, since that is what the MCP Lambda imports.
  if (!error) return exported as Config;
  const faults = error.issues
    .flatMap(describeIssue)
    .slice(0, FAULTS_NAMED)
    .map((fault) => asDeclared(fault, exported as Config));
  throw new Failure('invalid_input', `${CONFIG_FILE}: ${faults.join('; ')}`);
}
