// A file of its own, because the MCP Lambda's bundle imports a hosted tool's code.
import * as z from 'zod';
import { hosted, secret, tool } from '../../lib/index.ts';

const comment = tool({
  name: 'comment',
  description: 'Adds one.',
  writes: true,
  approval: { notify: { webhook: secret('HOOK') } },
  input: z.object({ text: z.string() }),
  preview: async (_, { api }) => ({ summary: `Comment on ${(await api.get({ path: ['ticket'] })).title}` }),
  run: (body, { api }) => api.post({ path: ['comments'], body }),
});

export function configFor(url) {
  return { services: { tickets: hosted({ allow: ['platform'], api: { url, credential: 'none' }, tools: [comment] }) } };
}

/** The bundle takes the API's URL from the plan. */
export default configFor('http://127.0.0.1:9');
