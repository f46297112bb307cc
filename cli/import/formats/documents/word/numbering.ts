import { type Numerals, numeral } from '../../html/lists.ts';
import { indentIn, type Look, propertyOf, type WordStyles } from './styles.ts';
import { attributeOf, isOn, settingAt, tagAt, tagsIn, type XmlTag } from './xml.ts';

const LEVELS = Array.from({ length: 9 }, (_, level) => level);
const NUMERALS: Record<string, Numerals> = { lowerLetter: 'a', upperLetter: 'A', lowerRoman: 'i', upperRoman: 'I' };

export interface Numbered {
  /** Such as `3.`, `b)` or `Step 2.1`. A bullet has none. */
  label: string;
  list: XmlTag;
  level: number;
  indent: number;
}

/**
 * A file holds no numbers: Word counts as it draws (ECMA-376, part 1, 17.9). Call the result on each paragraph in turn.
 * Lists with one abstract definition count on from each other, unless one overrides a start.
 */
export function stepCounter(root: XmlTag | undefined, styles: WordStyles): (paragraph: Look) => Numbered | undefined {
  const byId = (name: string, id: string) => new Map(tagsIn(root, name).map((tag) => [attributeOf(tag, id), tag]));
  const [lists, definitions] = [byId('num', 'numId'), byId('abstractNum', 'abstractNumId')];
  const definitionOf = (id: string | undefined) => definitions.get(settingAt(lists.get(id), 'abstractNumId'));
  const atLevel = (tags: XmlTag[], level: number) =>
    tags.find((tag) => Number(attributeOf(tag, 'ilvl') ?? 0) === level);
  const counters = new Map<XmlTag, (number | undefined)[]>();
  const restarted = new Set<XmlTag>();

  return (paragraph) => {
    const id = attributeOf(propertyOf(paragraph, 'numPr', 'numId'));
    const link = settingAt(definitionOf(id), 'numStyleLink');
    const list = id && definitionOf(link ? styles.listOf(link) : id);
    if (!list) return undefined;
    const overrides = LEVELS.map((level) => atLevel(tagsIn(lists.get(id), 'lvlOverride'), level));
    const formats = LEVELS.map((level) => tagAt(overrides[level], 'lvl') ?? atLevel(tagsIn(list, 'lvl'), level));
    const ofStyle = formats.findIndex((format) =>
      paragraph.styles.some(({ id }) => id === settingAt(format, 'pStyle')),
    );
    const level = Number(attributeOf(propertyOf(paragraph, 'numPr', 'ilvl')) ?? Math.max(ofStyle, 0));
    const [format, override] = [formats[level], overrides[level]];
    if (!format) return undefined;

    const counts = counters.get(list) ?? [];
    counters.set(list, counts);
    const start = (at: number) =>
      Number(settingAt(overrides[at], 'startOverride') ?? settingAt(formats[at], 'start') ?? 0);
    if (override && tagAt(override, 'startOverride') && !restarted.has(override)) {
      restarted.add(override);
      counts[level] = undefined;
    }
    for (const at of LEVELS) {
      if (at < level) counts[at] ??= start(at);
      else if (at === level) counts[at] = (counts[at] ?? start(at) - 1) + 1;
      else if (level < Number(settingAt(formats[at], 'lvlRestart') ?? at)) counts[at] = undefined;
    }

    const shown = (at: number) =>
      written(counts[at] ?? start(at), isOn(tagAt(format, 'isLgl')) ? 'decimal' : settingAt(formats[at], 'numFmt'));
    const pattern = settingAt(format, 'numFmt') === 'bullet' ? '' : (settingAt(format, 'lvlText') ?? `%${level + 1}.`);
    const label = pattern.replace(/%([1-9])/g, (_, at) => shown(at - 1)).trim();
    const [own, ...inherited] = paragraph.layers;
    return { label, list, level, indent: indentIn([own, tagAt(format, 'pPr'), ...inherited]) };
  };
}

function written(number: number, format = 'decimal'): string {
  if (format === 'none' || format === 'bullet') return '';
  if (format === 'decimalZero') return String(number).padStart(2, '0');
  const kind = NUMERALS[format] ?? '1';
  // After z, Word goes on with aa, bb and cc.
  const isLetter = /a/i.test(kind) && number > 0 && number < 1000;
  return isLetter ? numeral(((number - 1) % 26) + 1, kind).repeat(Math.ceil(number / 26)) : numeral(number, kind);
}
