import { DomUtils, parseDocument } from 'htmlparser2';

export type XmlNode = ReturnType<typeof parseDocument>['children'][number];
export type XmlTag = Extract<XmlNode, { attribs: unknown }>;

/** Names go without their prefixes, which each program may choose for itself. */
const local = (name: string) => name.slice(name.indexOf(':') + 1);

export function parseXml(bytes: Uint8Array | undefined): XmlTag | undefined {
  return parseDocument(new TextDecoder().decode(bytes), { xmlMode: true }).children.find(DomUtils.isTag);
}

export function nameOf(tag: XmlTag): string {
  return local(tag.name);
}

export function tagsIn(tag: XmlTag | undefined, name?: string): XmlTag[] {
  return (tag?.children ?? []).filter(DomUtils.isTag).filter((child) => !name || nameOf(child) === name);
}

/** The first child with the first name, its first child with the second, and so on. */
export function tagAt(tag: XmlTag | undefined, ...path: string[]): XmlTag | undefined {
  return path.reduce((parent, name) => tagsIn(parent, name)[0], tag);
}

/** The outermost descendants with this name. */
export function tagsUnder(tag: XmlTag, name: string): XmlTag[] {
  return tagsIn(tag).flatMap((child) => (nameOf(child) === name ? [child] : tagsUnder(child, name)));
}

export function attributeOf(tag: XmlTag | undefined, name = 'val'): string | undefined {
  return Object.entries(tag?.attribs ?? {}).find(([key]) => local(key) === name)?.[1];
}

/** Most settings are an element with a `val`. */
export function settingAt(tag: XmlTag | undefined, ...path: string[]): string | undefined {
  return attributeOf(tagAt(tag, ...path));
}

/** A switch is on if it is there, unless its value says otherwise. */
export function isOn(tag: XmlTag | undefined): boolean {
  return tag !== undefined && !/^(?:0|false|off)$/.test(attributeOf(tag) ?? '');
}

export function escapeXml(text: string): string {
  return text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
