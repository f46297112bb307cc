import type { Note } from '../../../stores/notes/note.ts';
import { stemsIn } from '../search/words.ts';
import { cutPoint } from './cut.ts';
import { perNote } from './page.ts';
import { splitSections } from './sections.ts';

const BLOCK_LENGTH = 200;
/** Blocks are judged in runs of about this length, which is the least that a hit shows. */
export const PASSAGE_LENGTH = 450;
/** What a word adds by standing in the heading that a passage begins with. */
const HEADING_BONUS = 0.5;
/** A stretch with more than this share of the words is shown, and not the one that is closest in meaning. */
const ENOUGH_WORDS = 0.75;

interface Block {
  start: number;
  section: string | undefined;
  /** Where that section ends. A passage stays inside the section that it names. */
  end: number | undefined;
  /** Its stems, each between spaces. */
  words: string;
}

/** A note in short stretches, none of which crosses a heading. */
const splitBlocks = perNote((note): Block[] => {
  const parts = [{ name: undefined, start: 0, end: undefined }, ...splitSections(note)];
  return parts.flatMap(({ name, start, end }, index) => {
    const text = note.body.slice(start, parts[index + 1]?.start);
    const blocks: Block[] = [];
    for (let from = 0, to = 0; from < text.length; from = to) {
      to = cutPoint(text, from, BLOCK_LENGTH);
      blocks.push({
        start: start + from,
        section: name,
        end,
        words: ` ${stemsIn(text.slice(from, to)).join(' ')} `,
      });
    }
    return blocks;
  });
});

/**
 * Where a hit's passage begins, and under which heading. It is the earliest stretch with the most, and rarest, of the
 * query's words; or, if that lacks some of them, the passage that is closest in meaning.
 *
 * @param nearest where that passage begins
 */
export function bestPassage(
  note: Note,
  queryWords: readonly string[],
  nearest?: number,
): Pick<Block, 'start' | 'section' | 'end'> {
  const blocks = splitBlocks(note);
  const holders = queryWords
    .map((word) => new Set(blocks.filter((block) => block.words.includes(` ${word} `))))
    .filter(({ size }) => size > 0);
  let best = { start: 0, section: blocks[0]?.section, end: blocks[0]?.end, score: 0, found: 0 };
  for (const [index, block] of blocks.entries()) {
    if (!holders.some((holder) => holder.has(block))) continue;
    const run = blocks.slice(index, index + 2).filter(({ section }) => section === block.section);
    const found = holders.filter((holder) => run.some((member) => holder.has(member)));
    const heading = block.section === blocks[index - 1]?.section ? [] : stemsIn(block.section ?? '');
    const bonus = HEADING_BONUS * queryWords.filter((word) => heading.includes(word)).length;
    const score = found.reduce((sum, holder) => sum + 1 + 1 / holder.size, bonus);
    if (score > best.score) best = { ...block, score, found: found.length };
  }
  if (nearest === undefined || best.found > queryWords.length * ENOUGH_WORDS) return best;
  return blocks.findLast(({ start }) => start <= nearest) ?? best;
}
