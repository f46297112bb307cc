import { LRUCache } from 'lru-cache';
import { stemmer } from 'stemmer';
import { eng } from 'stopword/dist/stopword.esm.mjs';
import { wordsIn } from '../../../safety/query-guard.ts';
import type { Note } from '../../../stores/notes/note.ts';
import { perNote } from '../replies/page.ts';

/** The list from npm lacks some question words, and the negations. */
const STOP_WORDS = new Set([
  ...eng,
  ...`when why whose does doing will its us so just please
      no not cannot don doesn didn isn aren wasn weren hasn haven won wouldn shouldn couldn`.split(/\s+/),
]);

/** A run in a script written without spaces, or in Korean, which joins its particles to the word. */
const UNSPACED = /([\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]+)/u;
const IDEOGRAPH = /\p{Ideographic}/u;
/** Before `Down` in `nodeDown` and `APIDown`, but not inside `APIs`. */
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu}\p{L})|(?<=\p{Lu})(?=\p{Lu}(?!s(?!\p{Ll}))\p{Ll})/u;
const SEPARATOR = /[-_.\u2010]|^v(?=\d+\.\d)/;
/** Letters that people type without their stroke, though Unicode does not take them apart. */
const PLAIN_LETTERS: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
/** That of a SHA-256 in hex. */
const MAX_LENGTH = 64;
const MEMO_SIZE = 50_000;

/** A word in lower case and without accents. */
export interface Pieces {
  /** `pod`, `crash` and `looping`, for `PodCrashLooping`. For text without spaces, its ideographs. */
  parts: string[];
  /** `podcrashlooping`. For text without spaces, each two neighbouring characters. */
  compounds: string[];
}

export function splitWord(word: string): Pieces {
  const pieces: Pieces = { parts: [], compounds: [] };
  for (const [position, run] of word.split(UNSPACED).entries()) {
    const { parts, compounds } = position % 2 ? splitUnspaced(run) : splitName(run);
    pieces.parts.push(...parts);
    pieces.compounds.push(...compounds);
  }
  return pieces;
}

/** Words as one. A dot stays between digits, so that `1.2.3` is not `12.3`. */
export function joined(parts: readonly string[]): string {
  return parts.reduce((whole, part) => whole + (/\d$/.test(whole) && /^\d/.test(part) ? '.' : '') + part);
}

export function isStopWord(part: string): boolean {
  return STOP_WORDS.has(part);
}

/** Porter's stem. Ids and other scripts are most of some notes, and have no English ending to lose. */
export function stemWord(part: string): string {
  return /^[a-z]+$|s$/.test(part) ? stemmer(part) : part;
}

/** The stems of a text, as they are indexed. */
export function stemsIn(text: string): string[] {
  return wordsIn(text).flatMap((word) => indexed(word).stems);
}

/** What names are compared by: `DiskFull`, `disk-full` and "Disk full" are the same. */
export function nameKey(words: readonly string[]): string {
  return joined(['', ...words.flatMap((word) => (UNSPACED.test(word) ? word : splitName(word).parts))]);
}

/** The keys of all that a note is called. */
export const nameKeys = perNote(({ id, title, aliases = [] }: Note) =>
  [title, id, id.slice(id.lastIndexOf('/') + 1), ...aliases].map((name) => nameKey(wordsIn(name))),
);

interface Indexed {
  stems: string[];
  /** Before stemming: what a typo may be corrected to. */
  spellings: string[];
}

const memo = new LRUCache<string, Indexed>({ max: MEMO_SIZE });

export function indexed(word: string): Indexed {
  const known = memo.get(word);
  if (known) return known;
  const { parts, compounds } = splitWord(word);
  const all = [...parts, ...compounds];
  const made = { stems: all.map(stemWord), spellings: all.filter(isSpelt) };
  if (word.length <= MAX_LENGTH && !UNSPACED.test(word)) memo.set(word, made);
  return made;
}

/** Whether it is a word that one could misspell, and not a number or an id. */
export function isSpelt(part: string): boolean {
  return /^\D{3,40}$/.test(part);
}

function splitName(name: string): Pieces {
  const pieces = name.split(SEPARATOR).filter((piece) => piece !== '' && piece.length <= MAX_LENGTH);
  const parts = pieces.flatMap((piece) => piece.split(HUMP)).map(folded);
  const whole = parts.length > 1 ? [joined(parts)] : [];
  return { parts, compounds: whole.filter(({ length }) => length <= MAX_LENGTH) };
}

function splitUnspaced(run: string): Pieces {
  const characters = [...run];
  return {
    parts: characters.filter((character) => characters.length === 1 || IDEOGRAPH.test(character)),
    compounds: characters.slice(1).map((character, position) => characters[position] + character),
  };
}

function folded(part: string): string {
  const bare = part.toLowerCase().normalize('NFD');
  return bare.replace(/[\u0300-\u036fßæœøłđıς]/g, (letter) => PLAIN_LETTERS[letter] ?? '');
}
