import { Failure } from '../../core/failure.ts';
import { ExactNumber, isLongInteger, isNested, mapLeaves } from '../../core/json.ts';
import { type FindFaults, pathText } from '../../safety/faults.ts';
import { markIn } from '../../safety/marks.ts';
import type { Pinned, Understood } from '../request/call.ts';
import type { Step } from '../request/steps.ts';
import type { Pin } from '../tool/pins.ts';

// A model that reads a record, changes a word and writes it back would store what we showed it, not what was there.

/** What we add to a result that is an object, to say that it is not all there is. */
const NOTICES = ['_truncated', '_next'];
/** What we show for bytes that were not text. */
const UNREADABLE = '\ufffd';
const BASE64 = /[\w+/-]{12}(?:\r?\n)?[\w+/\r\n-]*/g;

const QUOTE =
  'It stands for something that you were not shown, so to write it would destroy data, and so would leaving it out or guessing it. Send only the fields that you change, or have the user make this change. To merely quote a passage, write the mark without its brackets.';
const AS_NUMBER =
  'Results show a long number as a text, so to write it back could change its type. If it was a number, send it without quotes. If it is a text, an operator must give that field a type.';

/** Also as a model may have rewritten it: folded over two lines, escaped for Markdown or a URL, or in base64. */
function markHeld(text: string): string | undefined {
  if (text.includes(UNREADABLE)) return `an unreadable character (${UNREADABLE})`;
  const decoded = (text.match(BASE64) ?? []).map((run) => Buffer.from(run, 'base64').toString('latin1'));
  const unescaped = text.replace(/%([2-5][\da-f])/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return markIn([unescaped.replaceAll('+', ' '), ...decoded].join(' ').replace(/\s+/g, ' '));
}

function refuseMarked(value: unknown, path: string[]): void {
  function refuse(mark: string | undefined): void {
    if (!mark) return;
    const message = `${pathText(path) || 'an argument'} holds ${mark}, which is not the original. Nothing was written`;
    throw new Failure('invalid_input', message, { hint: QUOTE, forModel: true });
  }
  if (typeof value === 'string') refuse(markHeld(value));
  for (const [key, child] of isNested(value) ? Object.entries(value) : []) {
    refuse(NOTICES.includes(key) && typeof child === 'string' ? `our notice ${key}` : markHeld(key));
    refuseMarked(child, [...path, key]);
  }
}

/** Inside a document, a long integer in quotes may have been a number. Only a schema that takes one of the two can tell. */
function refuseRetyped(sent: unknown, { schema }: Pin, findFaults: FindFaults): void {
  const quoted: string[][] = [];
  const asNumbers = mapLeaves(sent, (leaf, path) => {
    if (typeof leaf !== 'string' || path.length < 2 || !isLongInteger(leaf)) return leaf;
    quoted.push(path);
    return new ExactNumber(leaf);
  });
  if (quoted.length === 0) return;
  const faults = [sent, asNumbers].flatMap((args) => findFaults(schema, args));
  const typed = new Set(faults.map(({ path }) => JSON.stringify(path)));
  const unsure = quoted.find((path) => !typed.has(JSON.stringify(path)));
  if (!unsure) return;
  const message = `${pathText(unsure)} holds a long number in quotes. Nothing was written`;
  throw new Failure('invalid_input', message, { hint: AS_NUMBER, forModel: true });
}

/**
 * Refuses a write that holds anything which we put in a result in place of the original. It comes before the schema's
 * check, whose errors would have the model take a mark out and try again.
 */
export function originalsOnly(schemaFaults: FindFaults | undefined): Step<Understood & Pinned> {
  return {
    before({ pin, message }) {
      if (!pin?.policy.writes) return;
      refuseMarked(message.params?.arguments, []);
      if (schemaFaults) refuseRetyped(message.params?.arguments, pin, schemaFaults);
    },
  };
}
