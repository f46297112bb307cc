import { Failure } from '../../../lib/core/failure.ts';

/** Why an operation, or a part of one, cannot be used. */
export class Unusable extends Failure {
  constructor(cause: string) {
    super('invalid_input', cause);
  }
}

/** A mistake under `key` of a tool's options. */
export class Mistake extends Error {
  readonly key: string;

  constructor(key: string, message: string, cause?: Failure) {
    super(message, { cause });
    this.key = key;
  }
}

/** Runs `work`, and blames `key` for a failure. */
export function under<Value>(key: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    throw error instanceof Failure ? new Mistake(key, error.sentence, error) : error;
  }
}
