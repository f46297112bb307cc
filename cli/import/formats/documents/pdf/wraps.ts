import { ITEM_LABEL, type Line } from './lines.ts';

/** A PDF does not tell a line that was too long from one that its author ended. In a command, that is the meaning. */
export const WRAP_MARK = ' [wrapped? the next line may continue this one]';

const FLAG = /^(?:--?[a-zA-Z]|[|&>]+ )/;
const PROMPT = /^(?:\S*[$#>] |PS )/;
/** What hardly ever goes on from another line: a key, a closing bracket or a common command. */
const OWN_LINE =
  /^(?:[\w."-]+:(?: |$)|- |[\])}]|(?:sudo|cd|ls|cat|echo|export|cp|mv|rm|mkdir|chmod|curl|ssh|git|docker|kubectl|helm|terraform|aws|systemctl|npm|pip|make|done|fi)(?: |$))/;
/** No listing is set in a narrower box, in letters. */
const NARROWEST = 24;
/** Chinese and Japanese have no spaces between words. */
const UNSPACED = /^[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}。、，]{2}$/u;

const firstWord = ({ text }: Line) => /^\S*?(?:\w-|\S(?=\s|$))/.exec(text)?.[0] ?? '';

/** Whether the first word of `next` would have passed `edge` at the end of `line`. */
function isFull(line: Line, next: Line, edge: number): boolean {
  const letter = (next.right - next.x) / next.text.length;
  return line.right + (firstWord(next).length + 1.5) * letter > edge;
}

/**
 * Whether a line of code may go on in the next.
 * @param margin where the page's lines end
 * @param widest where this listing's longest line ends, since its box may be narrower than the page
 */
export function mayWrap(line: Line, next: Line, margin: number, widest: number): boolean {
  if (line.text.endsWith('\\') || PROMPT.test(next.text) || !isFull(line, next, widest)) return false;
  if (isFull(line, next, margin)) return true;
  if (line.text.length < NARROWEST) return false;
  if (FLAG.test(next.text) || /[\w ]-+$/.test(line.text)) return true;
  return next.x <= line.x + 1 && !OWN_LINE.test(next.text) && firstWord(next) !== firstWord(line);
}

/** What joins two lines of a paragraph, or `undefined` if the second begins anew. */
export function joint(line: Line, next: Line, margin: number, isTagged: boolean): string | undefined {
  const [before, after] = [line.pieces.at(-1), next.pieces[0]];
  // A listing may follow a full line of prose; but a command within a sentence may fill a line of its own.
  if (line.isCode !== next.isCode && !(before?.isCode && after?.isCode)) return undefined;
  if (/… ?\d+$/.test(line.text) || PROMPT.test(next.text) || (!isTagged && ITEM_LABEL.test(next.text)))
    return undefined;
  if (/[\p{L}\p{N}]-$/u.test(line.text)) return '';
  const isLong = line.text.length >= NARROWEST && isFull(line, next, Math.max(line.right, next.right));
  // Nothing shows whether a space stood at such a break.
  const isDoubtful = /(?:^| )--?$|\/\S*\/$|^[!-~]{30,}$/.test(line.text);
  if (!isFull(line, next, margin)) return isLong && (isDoubtful || FLAG.test(next.text)) ? `${WRAP_MARK}\n` : undefined;
  if (isDoubtful) return `${WRAP_MARK}\n`;
  // Two commands may be typed one under the other in any font.
  if (OWN_LINE.test(next.text) && OWN_LINE.test(line.text)) return undefined;
  return UNSPACED.test(line.text.slice(-1) + next.text.charAt(0)) ? '' : ' ';
}
