/** The source of a config with ten services and 100 tools: the notes, a remote server, and eight hosted services. */
export function tenServices(remoteUrl) {
  return `import { defineConfig, hosted, notes, remote, tool } from 'notes-mcp';
import * as z from 'zod';

const ticketTool = (_, number) => tool({
  name: 'find_tickets_' + number,
  description: 'Find the tickets of queue ' + number + ' by state and label. The newest come first, a page at a time.',
  input: z.object({
    state: z.enum(['open', 'closed']).describe('Which tickets to find.'),
    labels: z.array(z.string()).optional().describe('Only tickets that have all of these labels.'),
    page: z.int().min(1).optional(),
  }),
  run: (input) => input,
});
const team = (_, number) => ['team' + number, hosted({ allow: ['oncall'], tools: Array.from({ length: 12 }, ticketTool) })];

export default defineConfig({
  services: {
    notes: notes(),
    theirs: remote({ allow: ['oncall'], api: { url: '${remoteUrl}', credential: 'none' }, tools: { echo: { writes: false } } }),
    ...Object.fromEntries(Array.from({ length: 8 }, team)),
  },
});`;
}
