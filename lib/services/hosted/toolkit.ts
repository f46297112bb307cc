import { Failure } from '../../core/failure.ts';
import type { HostedOptions, HostedService, HostedTool } from './declaration.ts';

// All that a hosted tool is written with. The ready-made systems import nothing else of ours.

export type { Preview } from '../../core/approval.ts';
export type { Api } from '../api-client.ts';
export type { ApiReply } from '../api-reply.ts';
export type { ApiRequest } from '../api-request.ts';
export type { HostedOptions, HostedService, HostedTool, ToolContext } from './declaration.ts';

/** Tools that you write, and that the MCP Lambda runs. */
export function hosted(options: HostedOptions): HostedService {
  return { ...options, kind: 'hosted' };
}

/**
 * One tool of a `hosted` service. `run` gets the arguments as `input` gives them, and returns any JSON.
 *
 * @example
 * tool({
 *   name: 'who_is_on_call',
 *   description: 'Who holds the pager now.',
 *   input: z.object({ tier: z.enum(['primary', 'backup']) }),
 *   run: ({ tier }, { api }) => api.get({ path: ['shifts', tier] }),
 * })
 */
export function tool<Input = Record<string, never>>(declaration: HostedTool<Input>): HostedTool<Input> {
  return declaration;
}

/** Throw it from `run` or `preview` to tell the model why. The text of any other error goes to the log alone. */
export class Refusal extends Failure {
  constructor(message: string, hint?: string) {
    super('invalid_input', message, { hint });
  }
}
