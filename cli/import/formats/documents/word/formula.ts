import { DomUtils } from 'htmlparser2';
import { scripted } from '../../page.ts';
import { isOn, nameOf, settingAt, tagAt, tagsIn, type XmlTag } from './xml.ts';

/** Those that only hold other parts. */
const PLAIN = /^(?:oMath|r|e|num|den|sub|sup|deg|lim|fName|box|borderBox|ins|moveTo)$/;
const UNSEEN = /Pr$|^(?:del|moveFrom|bookmark\w+|proofErr|lastRenderedPageBreak)$/;

/** A formula of Office's (ECMA-376, part 1, 22.1), as it would be typed on one line. */
export function formulaText(tag: XmlTag | undefined): string {
  const name = tag ? nameOf(tag) : '';
  if (!tag || UNSEEN.test(name) || isOn(tagAt(tag, 'rPr', 'vanish'))) return '';
  if (name === 't') return DomUtils.textContent(tag);
  const part = (child: string) => formulaText(tagAt(tag, child));
  const parts = (child?: string) => tagsIn(tag, child).map(formulaText);
  const setting = (child: string, usual: string) => settingAt(tag, `${name}Pr`, child) ?? usual;
  const scripts = () => scripted('_', part('sub'), after(tag)) + scripted('^', part('sup'), after(tag));

  switch (name) {
    case 'sSup':
    case 'sSub':
    case 'sSubSup':
      return part('e') + scripts();
    case 'f':
      return `(${grouped(part('num'))}/${grouped(part('den'))})`;
    case 'rad':
      return part('deg') ? `(${part('e')})^(1/${grouped(part('deg'))})` : `sqrt(${part('e')})`;
    case 'd':
      return setting('begChr', '(') + parts('e').join(setting('sepChr', '|')) + setting('endChr', ')');
    case 'nary':
      return `${setting('chr', '∫')}${scripts()} (${part('e')})`;
    case 'func':
      return `${part('fName')} ${grouped(part('e'))}`;
    default:
      if (PLAIN.test(name)) return parts().join('');
      return `(part of a formula, whose layout is lost: ${parts().filter(Boolean).join(', ')})`;
  }
}

function grouped(text: string): string {
  return /^(?:[\p{L}\p{N}.]+|\([^()]*\))$/u.test(text) ? text : `(${text})`;
}

function after({ next }: XmlTag): string {
  return next ? DomUtils.textContent(next) : '';
}
