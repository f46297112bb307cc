// One owner's vectors are one line of base64: the number of dimensions, and then a record for each passage. A record
// has its note's position, its start, a key of its text, and its vector as a scale and one byte a dimension.
import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Note } from '../../../stores/notes/note.ts';
import type { Model, SearchVector } from './model.ts';
import { passagesIn } from './passages.ts';

const HEADER_BYTES = 4;
const [NOTE_AT, START_AT, KEY_AT, SCALE_AT, VALUES_AT] = [0, 4, 8, 20, 24];

/** A note's passage that is closest to a search. */
export interface Nearest {
  /** The cosine of the two, scaled so that unrelated texts have 0 whatever the model. */
  similarity: number;
  start: number;
}

/** Called once with the number of passages to embed, if there are any. */
export type Progress = (total: number) => { update(done: number): void; end(): void };

/**
 * A line for each list of notes. Only the passages whose text is not in `earlier` are embedded.
 *
 * @param earlier lines that the same model gave
 */
export async function buildVectors(
  lists: readonly (readonly Note[])[],
  model: Model,
  earlier: readonly string[] = [],
  progress?: Progress,
): Promise<string[]> {
  const known = new Map(earlier.flatMap((line) => new Vectors(line).byKey()));
  const wanted = lists.map((notes) =>
    notes.flatMap((note, position) => passagesIn(note).map((it) => ({ ...it, position, key: keyFor(it.text) }))),
  );
  const due = new Map(wanted.flat().flatMap(({ key, text }) => (known.has(key) ? [] : [[key, text] as const])));

  const bar = due.size > 0 ? progress?.(due.size) : undefined;
  const queue = due.entries();
  let done = 0;
  async function embedInTurn(): Promise<void> {
    for (const [key, text] of queue) {
      known.set(key, quantized(await model.embed(text, 'passage')));
      bar?.update(++done);
      // The runtime never waits, so without this no signal or request would be heard until the end.
      await nextTurn();
    }
  }
  // Emptying the queue stops the others, if one fails.
  await Promise.all(Array.from({ length: model.atOnce ?? 1 }, embedInTurn)).finally(() => due.clear());
  bar?.end();

  return wanted.map((passages) => {
    const records = passages.map(({ position, start, key }) => {
      const record = Buffer.concat([Buffer.alloc(SCALE_AT), known.get(key) as Buffer]);
      record.writeUInt32LE(position, NOTE_AT);
      record.writeUInt32LE(start, START_AT);
      record.write(key, KEY_AT, 'base64');
      return record;
    });
    return writeLine(records);
  });
}

/** One line, whose nth note has the vectors of the nth pick. The picks' lines must be of one model. */
export function pickVectors(picks: readonly { line: string; position: number }[]): string {
  const lines = new Map([...new Set(picks.map(({ line }) => line))].map((line) => [line, new Vectors(line).byNote()]));
  return writeLine(
    picks.flatMap(({ line, position }, place) =>
      (lines.get(line)?.[position] ?? []).map((found) => {
        const record = Buffer.from(found);
        record.writeUInt32LE(place, NOTE_AT);
        return record;
      }),
    ),
  );
}

function writeLine(records: Buffer[]): string {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32LE((records[0]?.length ?? VALUES_AT) - VALUES_AT);
  return Buffer.concat([header, ...records]).toString('base64');
}

/** One owner's vectors, ready to search. */
export class Vectors {
  readonly #bytes: Buffer;
  readonly #recordBytes: number;

  constructor(line: string) {
    this.#bytes = Buffer.from(line, 'base64');
    this.#recordBytes = VALUES_AT + (line ? this.#bytes.readUInt32LE() : 0);
  }

  /** By each note's position. Every vector is compared, which is exact, and quick enough for what a stack holds. */
  nearest({ vector, unrelated = 0 }: SearchVector): Nearest[] {
    const bytes = this.#bytes;
    const values = new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    const nearest: Nearest[] = [];
    for (let at = HEADER_BYTES; at < bytes.length; at += this.#recordBytes) {
      const cosine = dot(vector, values, at + VALUES_AT) * bytes.readFloatLE(at + SCALE_AT);
      const similarity = (cosine - unrelated) / (1 - unrelated);
      const position = bytes.readUInt32LE(at + NOTE_AT);
      if (similarity > (nearest[position]?.similarity ?? Number.NEGATIVE_INFINITY)) {
        nearest[position] = { similarity, start: bytes.readUInt32LE(at + START_AT) };
      }
    }
    return nearest;
  }

  /** Each passage's key, with its scale and values. */
  byKey(): [string, Buffer][] {
    const records = this.byNote().flat();
    return records.map((record) => [record.toString('base64', KEY_AT, SCALE_AT), record.subarray(SCALE_AT)]);
  }

  /** The records, by their note's position. */
  byNote(): Buffer[][] {
    const notes: Buffer[][] = [];
    for (let at = HEADER_BYTES; at < this.#bytes.length; at += this.#recordBytes) {
      const position = this.#bytes.readUInt32LE(at + NOTE_AT);
      notes[position] ??= [];
      notes[position].push(this.#bytes.subarray(at, at + this.#recordBytes));
    }
    return notes;
  }
}

function dot(asked: Float32Array, values: Int8Array, from: number): number {
  let sum = 0;
  for (let at = 0; at < asked.length; at++) sum += (asked[at] as number) * (values[from + at] as number);
  return sum;
}

function keyFor(text: string): string {
  return createHash('sha256')
    .update(text)
    .digest()
    .toString('base64', 0, SCALE_AT - KEY_AT);
}

function quantized(vector: Float32Array): Buffer {
  const scale = Math.max(...vector.map(Math.abs)) / 127 || 1;
  const bytes = Buffer.alloc(VALUES_AT - SCALE_AT + vector.length);
  bytes.writeFloatLE(scale);
  for (const [at, value] of vector.entries()) bytes.writeInt8(Math.round(value / scale), VALUES_AT - SCALE_AT + at);
  return bytes;
}
