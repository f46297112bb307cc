import middy, { type MiddlewareObj } from '@middy/core';
import type { Context } from 'aws-lambda';
import { Failure } from '../../core/failure.ts';
import type { Answer } from '../../core/http.ts';
import type { Reply } from '../results/reply.ts';

type Awaitable<Value> = Value | Promise<Value>;

/** One check of the gateway. It can only be placed after steps that give the call all that it `Needs`. */
export interface Step<Needs, Adds = unknown> {
  /** On the way in. It throws a `Failure` to refuse the call. */
  before?(call: Needs): Awaitable<Adds>;
  /** On the way in. An answer ends the call here. */
  answer?(call: Needs & Adds): Awaitable<Answer | undefined>;
  /** On the way back. */
  after?(call: Needs & Adds, reply: Reply): Awaitable<void>;
  /** On the way back, in place of `after`, when a later step or the upstream failed. */
  onError?(call: Needs & Adds, failure: Failure): Awaitable<void>;
}

export interface Steps<First, Known> {
  use<Adds>(step: Step<Known, Adds>): Steps<First, Known & Adds>;
  handler(upstream: (call: Known) => Promise<Reply>): (call: First, context: Context) => Promise<Answer | Reply>;
}

/** middy runs every `onError`, so `internal.depth` counts the steps that a call has passed and not yet come back through. */
function middleware<Known extends object, Adds>(
  step: Step<Known, Adds>,
  place: number,
): MiddlewareObj<Known & Adds, Reply, Error, Context, { depth: number }> {
  const { before, answer, after, onError } = step;
  return {
    async before({ event: call, internal }) {
      if (before) Object.assign(call, await before(call));
      internal.depth = place + 1;
      return answer?.(call);
    },
    after:
      after &&
      (({ event: call, response, internal }) => {
        internal.depth = place;
        return after(call, response as Reply);
      }),
    onError:
      onError &&
      (({ event: call, error, internal }) => (internal.depth > place ? onError(call, Failure.from(error)) : undefined)),
  };
}

/** middy's chain of middlewares, in which each is typed by what ran before it. */
export function steps<First extends object>(): Steps<First, First> {
  const chain = middy<object, Answer | Reply>({ timeoutEarlyInMillis: 0 });
  function knowing<Known extends object>(place: number): Steps<First, Known> {
    return {
      use(step) {
        chain.use(middleware(step, place) as MiddlewareObj<object, Answer | Reply>);
        return knowing(place + 1);
      },
      handler: (upstream) => chain.handler<object, Answer | Reply>((call) => upstream(call as Known)),
    };
  }
  return knowing(0);
}
