// The parts of our search by themselves, and the simplest way to search, which ours must beat.
import { guardSearch } from '../../lib/safety/query-guard.ts';
import type { Model } from '../../lib/services/notes/meaning/model.ts';
import { embedSearch } from '../../lib/services/notes/meaning/model.ts';
import { buildVectors, Vectors } from '../../lib/services/notes/meaning/vectors.ts';
import type { Note } from '../../lib/stores/notes/note.ts';

/** Gives ids, best first. */
export type Ranker = (text: string) => Promise<string[]>;

/** Okapi BM25 with its usual constants, over plain words, with the title counted three times. */
export function textbookBm25(notes: readonly Note[]): Ranker {
  const [k1, b] = [1.2, 0.75];
  const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const pages = notes.map(({ id, title, body }) => {
    const words = wordsOf(`${title} ${title} ${title} ${body}`);
    const counts = new Map<string, number>();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    return { id, counts, length: words.length };
  });
  const meanLength = pages.reduce((sum, { length }) => sum + length, 0) / pages.length;

  return async (text) => {
    const scores = new Map<string, number>();
    for (const word of new Set(wordsOf(text))) {
      const holders = pages.filter(({ counts }) => counts.has(word));
      const idf = Math.log(1 + (pages.length - holders.length + 0.5) / (holders.length + 0.5));
      for (const { id, counts, length } of holders) {
        const count = counts.get(word) ?? 0;
        const score = (idf * count * (k1 + 1)) / (count + k1 * (1 - b + (b * length) / meanLength));
        scores.set(id, (scores.get(id) ?? 0) + score);
      }
    }
    return [...scores].sort(([, first], [, second]) => second - first).map(([id]) => id);
  };
}

/** Each note by its closest passage. */
export async function meaningAlone(notes: readonly Note[], model: Model): Promise<Ranker> {
  const [line = ''] = await buildVectors([notes], model);
  const vectors = new Vectors(line);
  return async (text) => {
    const { words } = guardSearch({ pasted: text }, 'words', String);
    const asked = await embedSearch(model, words);
    const nearest = asked ? vectors.nearest(asked) : [];
    return [...nearest.entries()]
      .sort(([, a], [, b]) => b.similarity - a.similarity)
      .map(([position]) => notes[position]?.id ?? '');
  };
}

/** The model, embedding each text once however many rankers ask for it. */
export function embeddingOnce(model: Model): Model {
  const known = new Map<string, Promise<Float32Array>>();
  return {
    ...model,
    embed(text, role) {
      const vector = known.get(role + text) ?? model.embed(text, role);
      known.set(role + text, vector);
      return vector;
    },
  };
}
