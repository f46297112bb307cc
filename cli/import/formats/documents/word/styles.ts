import { attributeOf, isOn, settingAt, tagAt, tagsIn, type XmlTag } from './xml.ts';

/** What Word, LibreOffice and pandoc call their styles for commands. */
const CODE_STYLE =
  /^(?:code(?: ?block)?|source (?:code|text)|html (?:code|preformatted)|preformatted text|macro text|verbatim char)$/i;
const FIXED_WIDTH = /courier|consol|mono(?!type)|menlo|monaco|typewriter|\bcode\b|\bfixed/i;
/** Word's own limit is 9, and a file may have a circle. */
const MAX_ANCESTORS = 20;

/** How a paragraph or a run is set: by itself, else by its style, else by the styles that this is based on. */
export interface Look {
  /** Its styles' ids and names, the nearest first. */
  styles: { id: string; name: string }[];
  /** Its properties, the nearest first. */
  layers: (XmlTag | undefined)[];
}

export class WordStyles {
  readonly #byId: Map<string | undefined, XmlTag>;
  readonly #defaultId: string | undefined;
  /** If all is typed in a fixed-width font, the font marks nothing as code. */
  readonly #isAllFixed: boolean;

  constructor(root: XmlTag | undefined) {
    const styles = tagsIn(root, 'style');
    this.#byId = new Map(styles.map((style) => [attributeOf(style, 'styleId'), style]));
    const isDefault = (style: XmlTag) =>
      attributeOf(style, 'type') === 'paragraph' && /1|true/.test(attributeOf(style, 'default') ?? '');
    this.#defaultId = attributeOf(styles.find(isDefault), 'styleId');
    const usual = this.#look(undefined, [this.#defaultId], 'rPr').layers;
    this.#isAllFixed = hasFixedWidth([...usual, tagAt(root, 'docDefaults', 'rPrDefault', 'rPr')]);
  }

  ofParagraph(paragraph: XmlTag): Look {
    return this.#look(tagAt(paragraph, 'pPr'), [this.#styleOf(paragraph)], 'pPr');
  }

  /** With no paragraph, only what sets the run apart from its neighbours. */
  ofRun(run: XmlTag, paragraph?: XmlTag): Look {
    const own = tagAt(run, 'rPr');
    return this.#look(own, [settingAt(own, 'rStyle'), paragraph && this.#styleOf(paragraph)], 'rPr');
  }

  /** The list that a numbering style stands for. */
  listOf(styleId: string): string | undefined {
    return settingAt(this.#byId.get(styleId), 'pPr', 'numPr', 'numId');
  }

  isCode({ styles, layers }: Look): boolean {
    return styles.some(({ name }) => CODE_STYLE.test(name)) || (!this.#isAllFixed && hasFixedWidth(layers));
  }

  #styleOf(paragraph: XmlTag): string | undefined {
    return settingAt(paragraph, 'pPr', 'pStyle') ?? this.#defaultId;
  }

  #look(own: XmlTag | undefined, styleIds: (string | undefined)[], kind: 'pPr' | 'rPr'): Look {
    const look: Look = { styles: [], layers: [own] };
    for (let id of styleIds) {
      for (let count = 0; id && count < MAX_ANCESTORS; count++) {
        const style = this.#byId.get(id);
        look.styles.push({ id, name: settingAt(style, 'name') ?? id });
        look.layers.push(tagAt(style, kind));
        id = settingAt(style, 'basedOn');
      }
    }
    return look;
  }
}

/** The nearest layer's word on a property. */
export function propertyOf({ layers }: Look, ...path: string[]): XmlTag | undefined {
  return layers.map((layer) => tagAt(layer, ...path)).find(Boolean);
}

export function hasProperty(look: Look, name: string): boolean {
  return isOn(propertyOf(look, name));
}

/** In twentieths of a point. */
export function indentIn(layers: Look['layers']): number {
  const indents = layers
    .map((layer) => tagAt(layer, 'ind'))
    .map((it) => attributeOf(it, 'left') ?? attributeOf(it, 'start'));
  return Number(indents.find(Boolean)) || 0;
}

function hasFixedWidth(layers: Look['layers']): boolean {
  const fonts = layers.map((layer) => tagAt(layer, 'rFonts'));
  return FIXED_WIDTH.test(
    fonts.map((it) => attributeOf(it, 'asciiTheme') ?? attributeOf(it, 'ascii')).find(Boolean) ?? '',
  );
}
