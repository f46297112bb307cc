import { type ComponentChildren, options } from 'preact';

/** Line breaks and tabs show as they are, and so does the selector that gives an emoji its colours. */
const INVISIBLE = /(?![\n\t]|(?<=\p{Extended_Pictographic})\ufe0f)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{DI}]/gu;
/** In a difference, even these must show, or two lines could look the same. */
const LOOKS_ALIKE = /(?! )\p{Zs}|\ufe0f/gu;

function escaped(character: string): string {
  return character.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function exactly(line: string): string {
  return line.replace(LOOKS_ALIKE, escaped);
}

function visible(children: ComponentChildren): ComponentChildren {
  if (typeof children === 'string') return children.replace(INVISIBLE, escaped);
  return Array.isArray(children) ? children.map(visible) : children;
}

/** Makes every element show invisible characters as escapes, as the terminal does, so that no page can forget to. */
export function showInvisibleCharacters(): void {
  const next = options.vnode;
  options.vnode = (vnode) => {
    if (typeof vnode.type === 'string' && vnode.props.children) vnode.props.children = visible(vnode.props.children);
    next?.(vnode);
  };
}
