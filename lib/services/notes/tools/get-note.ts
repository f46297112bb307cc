import { splitLink } from '../sources/link.ts';
import { cursor, noteId, section } from './arguments.ts';
import { defineTool } from './tool.ts';

export const getNote = defineTool({
  name: 'get_note_tool',
  title: 'Read a note',
  description: 'Read one note or runbook by its id: all of it, or one section. A long one comes in pages.',
  arguments: { note_id: noteId, section, cursor },
  async run({ note_id }, { notes, owners }) {
    const note = await notes.get(note_id, owners);
    return { note, anchor: note?.id === note_id ? undefined : splitLink(note_id).anchor };
  },
});
