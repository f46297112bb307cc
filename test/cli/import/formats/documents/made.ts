import { strToU8, zipSync } from 'fflate';

/**
 * A PDF of pages of `[text, x, y, size, font]`, or of drawing commands. A page may be a tree of tags instead, each
 * `{ ROLE: [children] }`. It has no table of offsets, which readers rebuild.
 */
export function pdf(...pages) {
  const font = (name) => `/${name} << /Type /Font /Subtype /Type1 /BaseFont /${name} >>`;
  const drawn = ([text, x, y, size = 10, name = 'Helvetica']) =>
    `BT /${name} ${size} Tf ${x} ${y} Td (${text.replace(/[\\()]/g, '\\$&')}) Tj ET`;
  const objects = ['', '', ''];
  const add = (text) => `${objects.push(text)} 0 R`;
  const fill = (reference, text) => objects.splice(Number.parseInt(reference, 10) - 1, 1, text);
  const [tops, parents] = [[], []];

  const kids = pages.map((content, number) => {
    const [page, commands, owners] = [add(''), [], []];
    function tag(node, parent) {
      if (Array.isArray(node)) {
        commands.push(`/P << /MCID ${owners.length} >> BDC ${drawn(node)} EMC`);
        return owners.push(parent) - 1;
      }
      const [self, [[role, children]]] = [add(''), Object.entries(node)];
      fill(self, `<< /S /${role} /P ${parent} /Pg ${page} /K [${children.map((it) => tag(it, self)).join(' ')}] >>`);
      return self;
    }
    for (const node of content) {
      if (typeof node === 'string') commands.push(node);
      else if (Array.isArray(node)) commands.push(drawn(node));
      else tops.push(tag(node, '3 0 R'));
    }
    parents.push(`${number} [${owners.join(' ')}]`);
    const stream = commands.join('\n');
    const contents = add(`<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`);
    fill(page, `<< /Type /Page /Parent 2 0 R /StructParents ${number} /Contents ${contents} >>`);
    return page;
  });
  objects[0] = `<< /Type /Catalog /Pages 2 0 R ${tops.length > 0 ? '/StructTreeRoot 3 0 R' : ''} >>`;
  objects[1] = `<< /Type /Pages /Count ${pages.length} /Kids [${kids.join(' ')}] /MediaBox [0 0 600 800]
    /Resources << /Font << ${font('Helvetica')} ${font('Courier')} >> >> >>`;
  objects[2] = `<< /Type /StructTreeRoot /K [${tops.join(' ')}] /ParentTree << /Nums [${parents.join(' ')}] >> >>`;
  const body = objects.map((text, at) => `${at + 1} 0 obj\n${text}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>`);
}

export const set = (name, value) => `<w:${name} w:val="${value}"/>`;
export const run = (text, look = '') => `<w:r><w:rPr>${look}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (runs, look = '') => `<w:p><w:pPr>${look}</w:pPr>${runs}</w:p>`;
export const cell = (text, look = '') => `<w:tc><w:tcPr>${look}</w:tcPr>${paragraph(run(text))}</w:tc>`;
export const style = (name, inside = '') => `<w:style w:styleId="${name}">${set('name', name)}${inside}</w:style>`;

/** A Word file with this body, and the contents of its other parts by name. */
export function word(body, { styles = '', ...others } = {}) {
  const spaces = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"`;
  const parts = {
    document: `<w:body>${[body].flat().join('')}</w:body>`,
    styles: ['Title', 'heading 1', 'Code'].map((name) => style(name)).join('') + styles,
    ...others,
  };
  const files = Object.entries(parts).map(([name, xml]) => [
    `word/${name}.xml`,
    strToU8(`<w:${name} ${spaces}>${xml}</w:${name}>`),
  ]);
  return Buffer.from(zipSync(Object.fromEntries(files)));
}
