import { isObject, type JsonObject } from '../../core/json.ts';
import { plainLetters } from './normalize.ts';

const MAX_NEW_WORDS_IN_TITLE = 5;
const MAX_WORDS_IN_VALUE = 5;
/** `get_workflow_run_logs_url` is one value of five words. */
const MAX_JOINED_WORDS = 9;
const MAX_WORDS_IN_PHRASE = 12;
const MAX_KEY = 32;

// Chinese and Japanese have no spaces, and about two characters to a word. What holds a digit is an id or a version.
const WORD = /[\u3040-\u9fff]{1,2}|(?<![A-Za-z\d])[A-Za-z\u00c0-\u1fff\uac00-\ud7ff]{2,}(?![A-Za-z\d])/g;
const SECOND_SENTENCE = /[^\s.]{2}[.!?]\s+\S|[。！？\n]\s?\S/;

/** The keywords under which a key is a name that the author chose, so that an argument may be called `title`. */
const NAMED_SCHEMAS = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];

const splitWords = (text: string): string[] =>
  plainLetters(text)
    .replace(/(?<=[a-z])(?=[A-Z][a-z])/g, ' ')
    .toLowerCase()
    .match(WORD) ?? [];

/** Whether `text` is short enough to be a name or a setting, and too short to say much. */
export function isValue(text: string): boolean {
  const spaced = text.split(/\s/).filter((piece) => /[^\0-@]{2}/.test(piece));
  const isAddressOrList = /^(?:[\w+]{1,16}:\/\/|#\/|\w+,)\S*$/.test(text);
  return spaced.length <= MAX_WORDS_IN_VALUE && (isAddressOrList || splitWords(text).length <= MAX_JOINED_WORDS);
}

const isPhrase = (text: string) => splitWords(text).length <= MAX_WORDS_IN_PHRASE && !SECOND_SENTENCE.test(text);

/** Every string and key inside a JSON value. */
function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  return isObject(value) ? Object.entries(value).flat().flatMap(stringsIn) : [];
}

/** A reason goes to logs and may go back to a model, so it carries nothing of a definition but plain, short keys. */
export function childPlace(parent: string, key: string): string {
  const plain = key.slice(0, MAX_KEY).replace(/[^\w$-]/g, '?');
  return parent ? `${parent}.${plain}` : plain;
}

/** Finds prose where a name or a value belongs. An order needs room, whatever its words or its language. */
export function judgeShapes(tool: JsonObject): string[] {
  const known = new Set(splitWords(`${tool.name} ${tool.description ?? ''}`));
  const reasons = new Map<string, string>();
  const expect = (holds: boolean, rule: string, reason: string) => {
    if (!holds && !reasons.has(rule)) reasons.set(rule, `${rule}: ${reason}`);
  };

  function visit(node: unknown, parent: string, name: string): void {
    if (typeof node !== 'object' || node === null) return;
    for (const [key, child] of Object.entries(node)) {
      const place = childPlace(parent, key);
      if (key === 'title' && typeof child === 'string') {
        const added =
          splitWords(child).filter((word) => !known.has(word)).length - splitWords(name.slice(0, 64)).length;
        const isName = added <= MAX_NEW_WORDS_IN_TITLE && !SECOND_SENTENCE.test(child);
        expect(isName, 'not-a-name', `${place} is prose, where a short name belongs`);
      } else if (['default', 'enum', 'const'].includes(key)) {
        expect(stringsIn(child).every(isValue), 'not-a-value', `${place} holds prose, where a value belongs`);
      } else if (['examples', 'example'].includes(key) || place === 'outputSchema.description') {
        expect(stringsIn(child).every(isPhrase), 'not-a-phrase', `${place} holds more than one short phrase`);
      } else if (NAMED_SCHEMAS.includes(key) && isObject(child)) {
        expect(Object.keys(child).every(isValue), 'not-a-name', `${place} has prose for a key`);
        for (const [inner, schema] of Object.entries(child)) visit(schema, childPlace(place, inner), inner);
      } else visit(child, place, '');
    }
  }

  expect(isValue(String(tool.name)), 'not-a-name', 'name is prose, where a short name belongs');
  visit(tool, '', '');
  return [...reasons.values()];
}
