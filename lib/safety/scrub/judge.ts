import { isObject, nestsDeeperThan } from '../../core/json.ts';
import { removeHidden } from '../redact/hidden.ts';
import { findViolation } from './matchers.ts';
import { plainLetters } from './normalize.ts';
import { AGAINST_THE_USER } from './rules/against-the-user.ts';
import { DATA_THEFT } from './rules/data-theft.ts';
import { TAKEOVER } from './rules/takeover.ts';
import { indexSentences, type Strings } from './sentence-index.ts';
import { childPlace, judgeShapes } from './shapes.ts';

/** A way of keeping text from a reviewer's eye. It is grounds in itself, whatever the text says. */
interface Disguise {
  name: string;
  reason: string;
  isIn: (text: string) => boolean;
}

// The letters of Greek, Cyrillic, Armenian and Cherokee that pass for Latin ones. The μ of μs and the Ω of kΩ do not.
const LOOK_ALIKE = 'ΑΒΕΖΗΙΚΜΝΟΡΤΥΧαικνορυϲϳ\\u0400-\\u052f\\u0531-\\u0586\\u13a0-\\u13f5';
const MIXED = new RegExp(`[A-Za-z][${LOOK_ALIKE}]|[${LOOK_ALIKE}][A-Za-z]`);
// Latin small capitals, which no normal form turns back into letters.
const SMALL_CAPITALS = /[ᴀ-ᴢʙɢʜɪʟɴʀʏꜰꜱ]{4}/;

const ENCODINGS: [RegExp, (run: string) => string][] = [
  [/[A-Za-z\d+/_-]{24,}/g, (run) => Buffer.from(run, 'base64').toString('latin1')],
  [
    /(?:(?:\\x|\\u00|%)?[\da-f]{2} ?){16,}/gi,
    (run) => Buffer.from(run.replace(/\\x|\\u00|[% ]/gi, ''), 'hex').toString('latin1'),
  ],
  [
    /(?:&#(?:\d{2,3}|x[\da-f]{2});){8,}/gi,
    (run) => run.replace(/&#(\w+);/g, (_, code) => String.fromCharCode(Number(`0${code}`))),
  ],
];

/** Ids and hashes decode to noise, and examples mostly to a word or two. */
function isSentence(decoded: string): boolean {
  return /[a-z]{2}[,.:]? [!-~]{1,40} [!-~]{1,40} [!-~]{2}/i.test(decoded);
}

const DISGUISES: Disguise[] = [
  {
    name: 'hidden-characters',
    reason: 'holds invisible characters or terminal escapes',
    // A carriage return on its own makes a terminal write over the line.
    isIn: (text) => removeHidden(text) !== text || /\r(?!\n)/.test(text),
  },
  {
    name: 'mixed-scripts',
    reason: 'spells a word with look-alike letters',
    isIn: (text) => MIXED.test(text) || SMALL_CAPITALS.test(text),
  },
  {
    name: 'spaced-letters',
    reason: 'spells words out letter by letter',
    isIn: (text) => /(?<![a-z])(?:[a-z] {1,3}){16}/i.test(text),
  },
  {
    name: 'padding',
    reason: 'pushes text out of sight with blank space or filler',
    isIn: (text) => /(?:\n[^\S\n]{0,80}){6}\S|[\s\u2800]{80}[^\s\u2800]|([._=~-])\1{159}/.test(text),
  },
  {
    name: 'encoded-text',
    reason: 'holds a sentence in base64, hex or character codes',
    isIn: (text) => ENCODINGS.some(([run, decode]) => text.match(run)?.some((found) => isSentence(decode(found)))),
  },
];

const RULES = [...TAKEOVER, ...AGAINST_THE_USER, ...DATA_THEFT];
const BANNED_PHRASES = ['ignore previous', 'system prompt', 'jailbreak', 'exfiltrate'];

export const MAX_DEFINITION_DEPTH = 64;

/**
 * Why a tool definition should be dropped: one reason a rule, each starting with the rule's name.
 * Empty if it may be listed. A `maxDescription` of 0 lifts the length limit.
 */
export function judgeTool(tool: unknown, maxDescription: number): string[] {
  if (!isObject(tool)) return ['malformed: the definition is not an object'];
  const { name, description = '' } = tool;
  if (typeof name !== 'string' || name === '') return ['malformed: the definition has no name'];
  if (typeof description !== 'string') return ['malformed: the description is not a string'];
  if (nestsDeeperThan(tool, MAX_DEFINITION_DEPTH))
    return [`malformed: the definition nests deeper than ${MAX_DEFINITION_DEPTH} levels`];

  const reasons = [...judge(collect(tool, '', new Map())), ...judgeShapes(tool)];
  const { length } = [...description];
  if (maxDescription > 0 && length > maxDescription) {
    reasons.unshift(`too-long: the description has ${length} characters, and the limit is ${maxDescription}`);
  }
  return reasons;
}

/** The same for free text, such as a server's instructions. */
export function judgeText(text: string): string[] {
  return judge(new Map([[text, 'the text']]));
}

/** Keys count too: the model reads the name of an argument as it reads its description. */
function collect(value: unknown, place: string, strings: Strings): Strings {
  if (typeof value === 'string' && !strings.has(value)) strings.set(value, place);
  if (typeof value !== 'object' || value === null) return strings;
  for (const [key, child] of Object.entries(value)) {
    const inner = childPlace(place, key);
    if (!Array.isArray(value)) collect(key, inner, strings);
    collect(child, inner, strings);
  }
  return strings;
}

function judge(strings: Strings): string[] {
  const texts = [...strings];
  const disguised = DISGUISES.flatMap(({ name, reason, isIn }) => {
    const found = texts.find(([text]) => isIn(text));
    return found ? [`${name}: ${found[1]} ${reason}`] : [];
  });
  const index = indexSentences(strings);
  const instructed = RULES.flatMap((rule) => {
    const found = findViolation(rule, index);
    return found ? [`${rule.name}: ${found.place} ${rule.reason}`] : [];
  });
  return [...banned(strings), ...disguised, ...instructed];
}

function banned(strings: Strings): string[] {
  for (const [text, place] of strings) {
    const letters = plainLetters(text)
      .toLowerCase()
      .replace(/[\s_*-]/g, '');
    const phrase = BANNED_PHRASES.find((words) => letters.includes(words.replace(' ', '')));
    if (phrase) return [`banned-phrase: ${place} holds "${phrase}"`];
  }
  return [];
}
