import { createRedactor, findSecrets, type OptionalKind } from '../../../lib/safety/redact/redactor.ts';
import type { Note } from '../../../lib/stores/notes/note.ts';

const LINES_SHOWN = 10;

export interface NoteRedactor {
  text(text: string): string;
  /** The note as it may be stored and, if that differs, a remark that gives the lines of `source` to mend. */
  note(note: Note, source: string, holder?: 'file' | 'page'): { note: Note; remark?: string };
}

export function importRedactor(kinds: readonly OptionalKind[], keep: readonly string[]): NoteRedactor {
  const redact = createRedactor(kinds, keep);

  function secretsIn(source: string, note: Note): string[] {
    const lines = new Map<string, Set<number>>();
    for (const { kind, line } of findSecrets(source, kinds, keep)) {
      lines.set(kind, (lines.get(kind) ?? new Set<number>()).add(line));
    }
    // A secret may show only in the file's name, or once its markup is gone.
    if (lines.size === 0) return [...new Set(findSecrets(allText(note), kinds, keep).map(({ kind }) => kind))];
    return [...lines].map(([kind, { size }]) => {
      const shown = [...(lines.get(kind) ?? [])].slice(0, LINES_SHOWN).join(', ');
      return `${kind} at line${size > 1 ? 's' : ''} ${shown}${size > LINES_SHOWN ? ', …' : ''}`;
    });
  }

  function note(written: Note, source: string, holder = 'file'): ReturnType<NoteRedactor['note']> {
    const { id, title, body, url, description, tags, aliases } = written;
    const note = {
      ...written,
      id: redact(id),
      title: redact(title),
      body: redact(body),
      ...(url && { url: redact(url) }),
      ...(description && { description: redact(description) }),
      ...(tags && { tags: tags.map((tag) => redact(tag)) }),
      ...(aliases && { aliases: aliases.map((alias) => redact(alias)) }),
    };
    const secrets = allText(note) === allText(written) ? [] : secretsIn(source, written);
    if (secrets.length === 0) return { note };
    return { note, remark: `redacted ${secrets.join(' and ')}; the ${holder} itself still holds it` };
  }

  return { text: redact, note };
}

function allText({ id, title, body, url, description, tags = [], aliases = [] }: Note): string {
  return [id, title, url, description, ...tags, ...aliases, body].filter(Boolean).join('\n');
}
