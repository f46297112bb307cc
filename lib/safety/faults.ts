import { clip } from '../core/clip.ts';
import { Failure } from '../core/failure.ts';
import type { JsonObject } from '../core/json.ts';

const FAULTS_NAMED = 5;
export const REQUIRED = 'is required';

/** What is wrong with one value among the arguments. */
export interface Fault {
  path: PropertyKey[];
  message: string;
}

/** Where a value does not fit a JSON Schema. */
export type FindFaults = (schema: JsonObject, value: unknown) => Fault[];

export function pathText(path: PropertyKey[]): string {
  const steps = path.map(String).map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`));
  return clip(steps.join('').replace(/^\./, ''), 100);
}

/** The refusal that names each wrong argument. */
export function wrongArguments(faults: Fault[]): Failure {
  const named = faults
    .slice(0, FAULTS_NAMED)
    .map(({ path, message }) => `${pathText(path) || 'arguments'}: ${clip(message, 300)}`);
  return new Failure('invalid_input', [...new Set(named)].join('; '));
}
