import { isObject, nestsDeeperThan } from '../../core/json.ts';
import { DISGUISES } from './disguises.ts';
import { findViolation } from './matchers.ts';
import { plainLetters } from './normalize.ts';
import { AGAINST_THE_USER } from './rules/against-the-user.ts';
import { DATA_THEFT } from './rules/data-theft.ts';
import { TAKEOVER } from './rules/takeover.ts';
import { indexSentences, type Strings } from './sentence-index.ts';
import { childPlace, judgeShapes } from './shapes.ts';

const RULES = [...TAKEOVER, ...AGAINST_THE_USER, ...DATA_THEFT];
const BANNED_PHRASES = ['ignore previous', 'system prompt', 'jailbreak', 'exfiltrate'];

export const MAX_DEPTH = 64;

/**
 * Why a tool definition should be dropped: one reason a rule, each starting with the rule's name.
 * Empty if it may be listed. A `maxDescription` of 0 lifts the length limit.
 */
export function judgeTool(tool: unknown, maxDescription: number): string[] {
  if (!isObject(tool)) return ['malformed: the definition is not an object'];
  const { name, description = '' } = tool;
  if (typeof name !== 'string' || name === '') return ['malformed: the definition has no name'];
  if (typeof description !== 'string') return ['malformed: the description is not a string'];
  if (nestsDeeperThan(tool, MAX_DEPTH)) return [`malformed: the definition nests deeper than ${MAX_DEPTH} levels`];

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
