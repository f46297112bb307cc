import { onTestFinished, vi } from 'vitest';
import { importNotes } from '../../../../cli/import/import.ts';
import { parseConfig } from '../../../../lib/config/schema/parse.ts';
import { notes } from '../../../../lib/index.ts';
import { sourceIn } from '../../../../lib/stores/notes/format.ts';
import { readHead, readNotes } from '../../../../lib/stores/notes/read.ts';
import { printed } from '../../../support/printed.ts';
import { own, sharedStack } from '../../../support/use.ts';
import { TOKEN } from '../../../support/wikis/server.ts';

/** Gives a function that starts a stand-in, and makes it a source of its own in this file's stack. */
export function useWikis() {
  const stack = sharedStack();
  let sources = 0;
  return async (starting) => {
    vi.stubEnv('WIKI_TOKEN', TOKEN);
    onTestFinished(() => vi.unstubAllEnvs());
    const wiki = await own(starting);
    const name = `wiki${++sources}`;
    const project = () => ({
      root: '.',
      config: parseConfig({ services: { notes: notes({ sources: { [name]: wiki.source } }) } }),
    });

    /** What the import printed, and how many bodies it fetched. */
    async function publish(flags = {}) {
      wiki.exchanges.length = 0;
      const output = await printed(() => importNotes(undefined, { ...flags, project: project() }, stack.target));
      return { ...output, bodies: wiki.exchanges.filter(({ request }) => wiki.isBody(request)).length };
    }
    async function published() {
      const table = stack.target.tables.notes;
      return readNotes(table, sourceIn(await readHead(table), name).live);
    }
    async function get(note_id) {
      stack.handlers.mcp = stack.newMcp();
      return (await stack.call('get_note_tool', { note_id })).value;
    }
    const titles = async () => (await published()).map(({ title }) => title);
    return { wiki, name, project, target: stack.target, publish, published, titles, get };
  };
}
