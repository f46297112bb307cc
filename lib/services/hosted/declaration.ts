import type * as z from 'zod';
import type { Preview } from '../../core/approval.ts';
import type { Principal } from '../../core/principal.ts';
import type { Api } from '../api-client.ts';
import type { ApiOptions, PolicyOptions, ServiceOptions } from '../declaration.ts';

export interface ToolContext {
  /** The service's API, called as the principal. It throws if the service has no `api`. */
  api: Api;
  principal: Principal;
  /** The principal's groups that an `allow` or an `approval` of the config names, as it spells them. */
  groups: string[];
  /** Redacts a text, and then cuts its middle out if it is over `length`. A cut made before that could leave part of a secret. */
  redact(text: string, length?: number): string;
  /** Aborts at the call's deadline. */
  signal: AbortSignal;
  /** When that is, as `Date.now()` counts. A tool that pages can stop before it, and tell what it has read. */
  deadline: number;
}

export interface HostedTool<Input = unknown> extends PolicyOptions {
  name: string;
  title?: string;
  /** For a tool that a function makes: the key that a mistake in it is reported under, such as `actions.scale`. */
  declaredAt?: string;
  description: string;
  /** The arguments. Leave it out for a tool that takes none. */
  input?: z.ZodType<Input>;
  /**
   * Tells the person who must approve a call what it would do. Its `api` can only read, and it may throw a `Refusal`.
   * It is made again before the call runs, and if it differs the person is asked again, so keep the clock out of it.
   */
  preview?(input: Input, context: ToolContext): Preview | Promise<Preview>;
  /** Returns any JSON. */
  run(input: Input, context: ToolContext): unknown;
}

export interface HostedOptions extends ServiceOptions {
  api?: ApiOptions;
  tools: readonly HostedTool[];
}

export interface HostedService extends HostedOptions {
  kind: 'hosted';
}
