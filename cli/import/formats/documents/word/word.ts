import { strToU8, unzipSync, zipSync } from 'fflate';
import mammoth from 'mammoth';
import { Failure } from '../../../../../lib/core/failure.ts';
import { readHtml } from '../../html.ts';
import type { Page } from '../../page.ts';
import { stepCounter } from './numbering.ts';
import { LIST_DEPTHS, rewritePart } from './rewrite.ts';
import { WordStyles } from './styles.ts';
import { parseXml } from './xml.ts';

/** For the styles that `rewritePart` leaves. mammoth itself knows those for headings. */
const STYLE_MAP = [
  'p.Title => h1.title:fresh',
  "p.Code => pre:separator('\\n')",
  'r.Code => code',
  'r.Label => span.label',
  ...Array.from({ length: LIST_DEPTHS }, (_, depth) => `p.List${depth} => ${'ul > li > '.repeat(depth)}ul > li:fresh`),
];
/** Word Online puts a digit after some names. */
const TEXT_PART = /^word\/(?:document|footnotes|endnotes)\d*\.xml$/;
/** An OLE container holds a file with a password, or one from before Word 2007. */
const OLE = 0xd0cf11e0;

export async function readWord(bytes: Buffer): Promise<Page> {
  if (bytes.length >= 4 && bytes.readUInt32BE() === OLE) {
    const hint = 'Save it as .docx, with no password.';
    throw new Failure('invalid_input', 'it has a password, or is in the format of Word 97', { hint });
  }
  const options = { styleMap: STYLE_MAP, includeEmbeddedStyleMap: false, ignoreEmptyParagraphs: false };
  const { value } = await mammoth.convertToHtml({ buffer: rewritten(bytes) }, options);
  const html = value.replace(/<li><span class="label">([^<]*)<\/span>/g, (_, label: string) => {
    return `<li data-label="${label.replaceAll('"', '&quot;')}">`;
  });
  const { markdown, anchors } = readHtml(html);
  const title = html.includes('<h1 class="title">') && /<h1 class="title">.*?<\/h1>/s.exec(html)?.[0];
  return { markdown, anchors, entries: title ? readHtml(title).entries : [] };
}

function rewritten(bytes: Buffer): Buffer {
  const parts = unzipSync(bytes, { filter: ({ name }) => /\.(?:xml|rels)$/.test(name) });
  const names = Object.keys(parts);
  const part = (kind: string) =>
    parseXml(parts[names.find((name) => name.replace(/\d/g, '') === `word/${kind}.xml`) ?? '']);
  const [styles, numbering] = [new WordStyles(part('styles')), part('numbering')];
  const texts = names.filter((name) => TEXT_PART.test(name));
  if (texts.length === 0) throw new Error('it has no word/document.xml');
  for (const name of texts) {
    const root = parseXml(parts[name]);
    if (root) parts[name] = strToU8(rewritePart(root, styles, stepCounter(numbering, styles)));
  }
  return Buffer.from(zipSync(parts, { level: 0 }));
}
