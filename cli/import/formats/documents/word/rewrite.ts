import { DomUtils } from 'htmlparser2';
import { pictureMark } from '../../page.ts';
import { formulaText } from './formula.ts';
import type { Numbered } from './numbering.ts';
import { hasProperty, indentIn, type Look, propertyOf, type WordStyles } from './styles.ts';
import {
  attributeOf,
  escapeXml,
  nameOf,
  settingAt,
  tagAt,
  tagsIn,
  tagsUnder,
  type XmlNode,
  type XmlTag,
} from './xml.ts';

const NAMESPACE = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main';
export const LIST_DEPTHS = 9;
/** The width of a letter of code, in twentieths of a point. */
const LETTER = 120;
const MAX_INDENT = 100;
const MAX_COLUMNS = 63;
/** HTML would fold plain spaces into one. */
const HARD_SPACE = '\u00a0';

const textXml = (text: string) => `<w:t xml:space="preserve">${escapeXml(text)}</w:t>`;
const runXml = (inside: string, look = '') => `<w:r><w:rPr>${look}</w:rPr>${inside}</w:r>`;
const settingXml = (name: string, value: string) => `<w:${name} w:val="${escapeXml(value)}"/>`;
const paragraphXml = (inside: string, style = '') =>
  `<w:p><w:pPr>${style && settingXml('pStyle', style)}</w:pPr>${inside}</w:p>`;

/**
 * Types out what Word works out as it draws, and mammoth would lose: numbers, inherited looks, hidden text, formulas.
 * The result has only the styles `Title`, `Heading1`…, `List0`…, `Code` and `Label`.
 */
export function rewritePart(
  root: XmlTag,
  styles: WordStyles,
  count: (paragraph: Look) => Numbered | undefined,
): string {
  /** The steps that the next one may lie under, from the outermost. */
  let above: Numbered[] = [];
  let isInterrupted = false;
  /** The indent of the first line of the listing that is open. */
  let listingAt: number | undefined;

  function convert(node: XmlNode, paragraph?: XmlTag): string {
    if (!DomUtils.isTag(node)) return node.type === 'comment' ? '' : escapeXml(DomUtils.textContent(node));
    const inside = (tag: XmlTag | undefined = node) => tag.children.map((child) => convert(child, paragraph)).join('');
    const name = nameOf(node);
    if (name === 'p') return convertParagraph(node);
    if (name === 'r') return convertRun(node, paragraph);
    if (name === 'oMath') return runXml(textXml(formulaText(node)));
    if (name === 'oMathPara')
      return tagsIn(node, 'oMath')
        .map((line) => convert(line))
        .join(runXml('<w:br/>'));
    if (name === 'AlternateContent') return inside(tagAt(node, 'Fallback') ?? tagAt(node, 'Choice'));
    if (name === 'altChunk') return paragraphXml(runXml(textXml('(A file that is embedded here is left out.)')));
    if (/^(?:fldSimple|dir|bdo)$/.test(name)) return inside();
    if (/^(?:pPr|rPr|del|moveFrom)$/.test(name) || tagAt(node, 'trPr', 'del')) return '';
    if (/^(?:drawing|pict|object)$/.test(name)) return convertDrawing(node);
    if (name === 'tc' || name === 'tbl') listingAt = undefined;

    const attributes = Object.entries(node.attribs).map(([key, value]) => ` ${key}="${escapeXml(value)}"`);
    // A row may begin some columns in.
    const skipped = Math.min(Number(settingAt(node, 'trPr', 'gridBefore')) || 0, MAX_COLUMNS);
    return `<${node.name}${attributes.join('')}>${'<w:tc/>'.repeat(skipped)}${inside()}</${node.name}>`;
  }

  function convertParagraph(paragraph: XmlTag): string {
    const inside = () => paragraph.children.map((child) => convert(child, paragraph)).join('');
    // Its text joins the next paragraph, and it has no number.
    const isDeleted = ['del', 'moveFrom'].some((change) => tagAt(paragraph, 'pPr', 'rPr', change));
    if (isDeleted) return `<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>${inside()}</w:p>`;

    const look = styles.ofParagraph(paragraph);
    // A table of contents would be found in place of the sections that it lists.
    if (/^toc ?\d/i.test(look.styles[0]?.name ?? '')) return '';
    // A section's break looks like an empty paragraph, and has no number.
    if (tagAt(paragraph, 'pPr', 'sectPr') && !tagAt(paragraph, 'r') && !DomUtils.textContent(paragraph)) return '';
    const step = count(look);
    const typed = tagsUnder(paragraph, 'r').filter((run) =>
      tagsIn(run, 't').some((it) => DomUtils.textContent(it).trim()),
    );
    const shown = typed.map((run) => styles.ofRun(run, paragraph)).filter((run) => !hasProperty(run, 'vanish'));
    const isMarkHidden = hasProperty(styles.ofRun(tagAt(paragraph, 'pPr') ?? paragraph, paragraph), 'vanish');
    if (shown.length === 0 && (typed.length > 0 || isMarkHidden)) return '';

    const heading = headingStyle(look, step);
    const isBlank = typed.length === 0;
    const isCode = isBlank
      ? listingAt !== undefined && !hasDrawing(paragraph)
      : shown.every((run) => styles.isCode(run));
    const indent = indentIn(look.layers);
    if (isCode && !heading && !step && !isWholeCell(paragraph)) {
      listingAt ??= indent;
      const columns = isBlank ? 0 : Math.min(Math.max(Math.round((indent - listingAt) / LETTER), 0), MAX_INDENT);
      return paragraphXml(runXml(textXml(' '.repeat(columns))) + inside(), 'Code');
    }
    listingAt = undefined;
    if (heading) {
      above = [];
      return paragraphXml(runXml(textXml(step?.label ? `${step.label} ` : '')) + inside(), heading);
    }
    if (!step) {
      isInterrupted ||= !isBlank && indent === 0;
      return paragraphXml(inside());
    }
    const style = `List${depthOf(step)}`;
    return paragraphXml(runXml(textXml(step.label || '-'), settingXml('rStyle', 'Label')) + inside(), style);
  }

  /** People also nest by indenting another list, so across lists the indent decides. */
  function depthOf(step: Numbered): number {
    const isAbove = (other: Numbered) =>
      other.list === step.list ? other.level < step.level : !isInterrupted && other.indent < step.indent;
    above = [...above.filter(isAbove), step];
    isInterrupted = false;
    return Math.min(above.length, LIST_DEPTHS) - 1;
  }

  function convertRun(run: XmlTag, paragraph: XmlTag | undefined): string {
    const [look, own] = [styles.ofRun(run, paragraph), styles.ofRun(run)];
    // A field's marks must stay paired.
    if (hasProperty(look, 'vanish'))
      return runXml(
        tagsIn(run, 'fldChar')
          .map((mark) => convert(mark))
          .join(''),
      );
    const isRaised = Number(attributeOf(propertyOf(own, 'position'))) >= 4 && DomUtils.textContent(run).length <= 4;
    const isNoteMark = tagsIn(run).some((tag) => nameOf(tag).endsWith('noteReference'));
    const script = isRaised ? 'superscript' : attributeOf(propertyOf(look, 'vertAlign'));
    const properties = [
      styles.isCode(look) && !hasDrawing(run) && settingXml('rStyle', 'Code'),
      ...['b', 'i'].map((name) => hasProperty(own, name) && `<w:${name}/>`),
      (hasProperty(look, 'strike') || hasProperty(look, 'dstrike')) && '<w:strike/>',
      script && !isNoteMark && settingXml('vertAlign', script),
    ];
    const parts = tagsIn(run).map((tag) => {
      const name = nameOf(tag);
      if (name === 't')
        return textXml(DomUtils.textContent(tag).replace(/ {2,}/g, (gap) => HARD_SPACE.repeat(gap.length)));
      // mammoth drops a break of page or column, and the words on both sides would be one.
      if (name === 'cr' || name === 'br') return '<w:br/>';
      return name === 'tab' && listingAt === undefined ? textXml(HARD_SPACE.repeat(4)) : convert(tag, paragraph);
    });
    return runXml(parts.join(''), properties.filter(Boolean).join(''));
  }

  function convertDrawing(drawing: XmlTag): string {
    const boxes = tagsUnder(drawing, 'txbxContent').map((box) => convert(box));
    if (boxes.length > 0) return `<w:pict>${boxes.join('')}</w:pict>`;
    if (tagsUnder(drawing, 'rect').some((shape) => attributeOf(shape, 'hr'))) return '';
    return textXml(` ${pictureMark(attributeOf(tagsUnder(drawing, 'docPr')[0], 'descr'))} `);
  }

  root.attribs['xmlns:w'] ??= NAMESPACE;
  return convert(root);
}

/** A team's own style for headings is based on one of Word's, or has a level in the outline. */
function headingStyle(look: Look, step: Numbered | undefined): string | undefined {
  if (look.styles[0]?.name.toLowerCase() === 'title') return 'Title';
  const named = look.styles.map(({ name }) => /^heading ?(\d?)$/i.exec(name)).find(Boolean);
  const outline = attributeOf(propertyOf(look, 'outlineLvl'));
  const level = outline ? Number(outline) + 1 : named ? Number(named[1] || 1) : undefined;
  // Level 10 stands for none.
  return level && level < 10 ? `Heading${Math.min(Math.max(level, (step?.level ?? 0) + 1), 6)}` : undefined;
}

function hasDrawing(tag: XmlTag): boolean {
  return ['drawing', 'pict', 'object', 'oMath'].some((name) => tagsUnder(tag, name).length > 0);
}

/** A host's name in a cell is no listing, which would break the table up. */
function isWholeCell(paragraph: XmlTag): boolean {
  const { parent } = paragraph;
  const isCell = parent !== null && DomUtils.isTag(parent) && nameOf(parent) === 'tc';
  return isCell && tagsIn(parent, 'p').length === 1;
}
