import { Failure } from '../core/failure.ts';

export const QUERY_RULES = ['words', 'strict'] as const;
export type QueryRule = (typeof QUERY_RULES)[number];
export const MAX_QUERY_LENGTH = 64;
export const MAX_PASTED_LENGTH = 2000;
/** Keeps a URL under 4 KB, whatever the script. */
const MAX_TERMS_LENGTH = 300;

declare const guarded: unique symbol;

/**
 * One or more plain words, in the caller's letter case: letters, marks and digits alone, and none an operator.
 * Only this file makes the type, so a source that asks for it cannot be handed the model's string.
 */
export type Terms = readonly string[] & {
  readonly [guarded]: true;
  /** For our own index, which has no query language: every word in order, with `us-east-1` and `C++` whole. */
  readonly words: readonly string[];
  /** Those of each pasted line, with the query's. */
  readonly lines?: readonly (readonly string[])[];
};

const RULES: Record<QueryRule, { allows: RegExp; hint: string }> = {
  words: {
    allows: /^(?:[\p{L}\p{M}\p{N}\p{Zs}\-\u2010\u2011.,_'’?!/#@，。、？！：・،؟¿¡।]|:(?=\p{Zs})|(?<=\p{L})\+\+)+$/u,
    hint: "letters and digits of any script, spaces, hyphens, . , _ ' ? ! / # @ and a colon before a space",
  },
  strict: { allows: /^[A-Za-z0-9 -]+$/, hint: 'ASCII letters, digits, spaces and hyphens' },
};

// Runs are bounded, so that a blob is not one endless match.
const RUN = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]{0,199}/gu;
const LANGUAGE_SIGN = /(?<=\b[A-Za-z])(?:\+\+|#(?!\w))/;
const WORD = new RegExp(`${RUN.source}(?:[-_.\u2010]${RUN.source}){0,15}(?:${LANGUAGE_SIGN.source})?`, 'gu');
/** An API would not find `node_load1` or `kube-system/dns` by its parts. Between two words, no such sign is an operator. */
const NAME = new RegExp(`${RUN.source}(?:(?:[-./@]|_+)${RUN.source})*`, 'gu');
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
/** A redaction's marker, and the end of an English contraction. */
const NOT_A_WORD = /\[redacted: [^\]\n]{1,40}\]|(?<=\w)['’](?:s|t|d|m|re|ve|ll)\b/gi;
/**
 * What every alert has, whatever it is about: the host in a line such as `Source: https://…`, any link's scheme and
 * query, and the `level` of `level=` or `"level":`.
 */
const SCAFFOLDING =
  /^[\w *-]{1,20}:[ *]{1,4}https?:\/\/[^\s/]+(?=\/\S)|https?:\/\/|\?\S+=\S*|(?<![\w.-])[a-z]+(?= ?=|":)/gm;
const LONE_CHARACTER = /^\P{Ideographic}\p{M}*$/u;
const LONE_LETTER = /^(?!\p{Ideographic})\p{L}\p{M}*$/u;
// In any letter case, because some query languages read them so.
export const OPERATOR = /^(?:and|or|not)$/i;

/** The words of any text. A name made of several stays whole: `fs.file-max`, `10.0.0.1`, `C#`. */
export function wordsIn(text: string): string[] {
  return text.replace(INVISIBLE, '').normalize('NFKC').replace(NOT_A_WORD, ' ').match(WORD) ?? [];
}

/** Reduces the model's query to plain terms, or refuses it. */
export function guardQuery(input: unknown, rule: QueryRule): Terms {
  return toTerms(wordsIn(checkQuery(input, rule)));
}

/** The refusal of an API's argument that breaks `rule`. */
export function notPlainWords(name: string, rule: string | undefined): Failure {
  const hint = `${rule} If the API's own syntax is needed, the operator can list ${name} under "raw" in this tool's config.`;
  return new Failure('invalid_input', `${name} must be plain words`, { hint });
}

/** The model's query for an API's own search: plain words, with one space between them. It throws as `guardQuery` does. */
export function plainSearch(input: unknown): string {
  const query = checkQuery(input, 'words').replace(INVISIBLE, '').normalize('NFKC').replace(NOT_A_WORD, ' ');
  // The `C` of `C++` is a word, and that of `plan C` is not.
  const isWord = ({ 0: name, index, input }: RegExpExecArray): boolean =>
    !OPERATOR.test(name) && (!LONE_LETTER.test(name) || /[+#]/.test(input.charAt(index + name.length)));
  const names = [...query.replaceAll('\u2010', '-').matchAll(NAME)].filter(isWord).map(([name]) => name);
  return [...new Set(names)].join(' ');
}

/** Whether `text` is as `plainSearch` leaves it. To reduce it again would drop the `C` that is left of `C++`. */
export function isPlainSearch(text: unknown): boolean {
  return (
    typeof text === 'string' && text.split(' ').every((word) => word.match(NAME)?.[0] === word && !OPERATOR.test(word))
  );
}

/** The same for the argument `name`, whose refusal says how to allow more. */
export function searchTerms(name: string, input: unknown): string {
  try {
    return plainSearch(input);
  } catch (error) {
    throw notPlainWords(name, Failure.from(error).hint);
  }
}

/** Reduces a query, pasted text or both to what a source may be asked, or refuses them. */
export function guardSearch(
  sent: { query?: unknown; pasted?: unknown },
  rule: QueryRule,
  redact: (text: string) => string,
): Terms {
  const pasted = isBlank(sent.pasted) ? '' : redact(checkPasted(sent.pasted, rule)).replace(SCAFFOLDING, ' ');
  const advice = rule === 'strict' ? '' : ' Send an alert, log lines or a long question as `pasted`.';
  // Beside pasted text, "null" is a client's way to leave the query out. Alone, it is a word to search for.
  const isLeftOut = !isBlank(sent.pasted) && (isBlank(sent.query) || sent.query === 'null');
  const query = isLeftOut ? '' : checkQuery(sent.query, rule, advice);
  const terms = toTerms(wordsIn(`${query}\n${pasted}`));
  if (terms.length === 0) {
    const hint = 'Send text with words in it. Secrets and personal details are not searched for.';
    throw new Failure('invalid_input', 'pasted holds no words to search for', { hint });
  }
  // A reply names the words that no note holds, and part of a secret would not be known for one.
  const asked = wordsIn(redact(query));
  const lines = pasted
    .split('\n')
    .map(wordsIn)
    .filter(({ length }) => length > 0);
  return Object.assign(terms, { words: [...asked, ...lines.flat()], lines: lines.map((line) => [...asked, ...line]) });
}

function checkQuery(input: unknown, rule: QueryRule, advice = ''): string {
  const { allows, hint } = RULES[rule];
  const query = fits(input, MAX_QUERY_LENGTH) ? input.normalize('NFC') : '';
  const saysSomething = (word: string) => !LONE_CHARACTER.test(word) && toTerms([word]).length > 0;
  if (allows.test(query) && wordsIn(query).some(saysSomething)) return query;
  throw new Failure('invalid_input', 'query must be 1-64 letters, numbers, spaces, or hyphens', {
    hint: `Send plain words, at most ${MAX_QUERY_LENGTH} characters: ${hint}. There are no operators or wildcards, and one word at least must have two characters and not be AND, OR or NOT.${advice}`,
  });
}

function checkPasted(input: unknown, rule: QueryRule): string {
  if (rule === 'strict') {
    const hint = 'Pick its most telling words, and send them as `query`.';
    throw new Failure('invalid_input', 'pasted is turned off on this server', { hint });
  }
  if (fits(input, MAX_PASTED_LENGTH)) return input;
  throw new Failure('invalid_input', `pasted must be text of at most ${MAX_PASTED_LENGTH} characters`, {
    hint: 'Send the lines that name the alert or the error.',
  });
}

/** Clients that fill in every argument send an empty one. */
function isBlank(input: unknown): boolean {
  return input === undefined || input === null || (typeof input === 'string' && input.trim() === '');
}

function fits(input: unknown, characters: number): input is string {
  return (
    typeof input === 'string' && input.length <= characters * 4 && [...input.normalize('NFC')].length <= characters
  );
}

function toTerms(words: readonly string[]): Terms {
  const runs = words.filter((word) => !LONE_LETTER.test(word)).flatMap((word) => word.match(RUN) ?? []);
  let length = 0;
  const terms = [...new Set(runs)].filter((run) => {
    length += run.length + 1;
    return length <= MAX_TERMS_LENGTH && !OPERATOR.test(run);
  });
  return Object.assign(terms, { words }) as readonly string[] as Terms;
}
