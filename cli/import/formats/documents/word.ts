import mammoth from 'mammoth';
import { Failure } from '../../../../lib/core/failure.ts';
import { readHtml } from '../html.ts';
import type { Page } from '../page.ts';

/** What Word, LibreOffice and pandoc call their styles for commands. mammoth itself knows those for headings. */
const CODE_STYLES = ['Code', 'Code Block', 'Source Code', 'HTML Preformatted', 'Preformatted Text', 'Macro Text'];
const STYLE_MAP = [
  "p[style-name='Title'] => h1.title:fresh",
  ...CODE_STYLES.map((name) => `p[style-name='${name}'] => pre:separator('\\n')`),
  ...['HTML Code', 'Verbatim Char', 'Source Text'].map((name) => `r[style-name='${name}'] => code`),
  // A table of contents would be found in place of the sections that it lists.
  "p[style-name^='toc '] => !",
];
/** An OLE container holds a file with a password, or one from before Word 2007. */
const OLE = 0xd0cf11e0;

export async function readWord(bytes: Buffer): Promise<Page> {
  if (bytes.length >= 4 && bytes.readUInt32BE() === OLE) {
    const hint = 'Save it as .docx, with no password.';
    throw new Failure('invalid_input', 'it has a password, or is in the format of Word 97', { hint });
  }
  const convertImage = mammoth.images.imgElement(async () => ({ src: '' }));
  const options = { styleMap: STYLE_MAP, includeEmbeddedStyleMap: false, convertImage };
  const { value: html } = await mammoth.convertToHtml({ buffer: bytes }, options);
  const { markdown, anchors } = readHtml(html);
  const title = html.includes('<h1 class="title">') && /<h1 class="title">.*?<\/h1>/s.exec(html)?.[0];
  return { markdown, anchors, entries: title ? readHtml(title).entries : [] };
}
