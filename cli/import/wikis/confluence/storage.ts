import { DomUtils, parseDocument } from 'htmlparser2';
import { checkDepth } from '../../formats/html/parse.ts';
import { pictureMark } from '../../formats/page.ts';

type Node = ReturnType<typeof parseDocument>['children'][number];
type Tag = Extract<Node, { attribs: unknown }>;

/** The page that is being converted, which its links start from. */
interface Origin {
  base: string;
  space: string;
  title: string;
  /** Of those whom it mentions, by account id. */
  names: ReadonlyMap<string, string>;
}

/** Settings and copies, which a reader does not see. */
const UNSEEN = /^ac:(?:parameter|placeholder|task-(?:id|uuid|status)|adf-(?:attribute|fallback))$/;
const NAVIGATION = /^(?:toc|children|pagetree|anchor|livesearch|recently-updated|contributors)$/;
const PANEL = /^(?:info|note|tip|warning|panel)$/;
const VOID = /^(?:br|hr|img|col|input)$/;

const isTag = (node: Node): node is Tag => 'attribs' in node;
const escaped = (text: string) => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const child = (tag: Tag | undefined, name: string) => tag?.children.filter(isTag).find((it) => it.name === name);
const words = (tag: Tag | undefined) => (tag ? escaped(DomUtils.textContent(tag)) : '');

/** Turns Confluence's storage format into the HTML of its exports, so that one converter reads both. */
export function storageToHtml(storage: string, origin: Origin): string {
  let depth = 0;

  function inside(tag: { children: Node[] } | undefined): string {
    checkDepth(++depth);
    const html = (tag?.children ?? []).map(convert).join('');
    depth--;
    return html;
  }

  function convert(node: Node): string {
    if (!isTag(node)) return node.type === 'comment' ? '' : escaped(DomUtils.textContent(node));
    const { name, attribs } = node;
    if (UNSEEN.test(name)) return '';
    if (/^ac:(?:structured-)?macro$/.test(name)) return macro(node);
    if (name === 'ac:link') return link(node);
    if (name === 'ri:user') return `@${escaped(origin.names.get(attribs['ri:account-id'] ?? '') ?? 'someone')}`;
    if (name === 'ac:task-list') return `<ul class="inline-task-list">${inside(node)}</ul>`;
    if (name === 'ac:task') {
      const state = words(child(node, 'ac:task-status')).trim() === 'complete' ? 'checked' : '';
      return `<li class="${state}">${inside(child(node, 'ac:task-body'))}</li>`;
    }
    if (name === 'ac:adf-node')
      return `<div data-panel-type="${words(setting(node, 'panel-type'))}">${inside(node)}</div>`;
    if (name === 'ac:image') return `${escaped(pictureMark(attribs['ac:alt']))} ${inside(child(node, 'ac:caption'))}`;
    if (name === 'ac:emoticon') return escaped(attribs['ac:emoji-fallback'] ?? `(${attribs['ac:name']})`);
    if (name === 'time') return inside(node) || escaped(attribs.datetime ?? '');
    if (name.includes(':')) return name === 'ac:layout-cell' ? `<div>${inside(node)}</div>` : inside(node);

    const href = attribs.href?.startsWith('/') ? { href: new URL(origin.base).origin + attribs.href } : {};
    const attributes = Object.entries({ ...attribs, ...href }).map(([key, value]) => ` ${key}="${escaped(value)}"`);
    return `<${name}${attributes.join('')}>${VOID.test(name) ? '' : `${inside(node)}</${name}>`}`;
  }

  function macro(tag: Tag): string {
    const name = tag.attribs['ac:name'] ?? '';
    const [listing, body] = [child(tag, 'ac:plain-text-body'), child(tag, 'ac:rich-text-body')];
    const title = words(setting(tag, 'title'));
    const heading = title && `<p><strong>${title}</strong></p>`;
    if (listing) return `${heading}<pre class="language-${words(setting(tag, 'language'))}">\n${words(listing)}</pre>`;
    if (PANEL.test(name)) return `<div data-panel-type="${name}">${heading}${inside(body)}</div>`;
    if (name.endsWith('expand')) return `<details><summary>${title}</summary>${inside(body)}</details>`;
    if (body) return `<div>${heading}${inside(body)}</div>`;
    if (name === 'status') return title;
    if (name === 'jira' && setting(tag, 'key')) return words(setting(tag, 'key'));
    // Another page's text is linked to and never copied in, since it may be restricted.
    if (name.endsWith('include')) return `(Includes ${inside(setting(tag, '')) || 'another page'}.)`;
    if (NAVIGATION.test(name)) return '';
    const subjects = DomUtils.findAll((it) => /^ri:(?:user|url|attachment)$/.test(it.name), tag.children)
      .map((it) => convert(it) || escaped(it.attribs['ri:value'] ?? it.attribs['ri:filename'] ?? ''))
      .join(', ');
    if (name.startsWith('profile') && subjects) return ` ${subjects} `;
    return `(The ${escaped(name)} macro shows only in Confluence${subjects && `: ${subjects}`}.)`;
  }

  function link(tag: Tag): string {
    const text = inside(child(tag, 'ac:link-body')) || words(child(tag, 'ac:plain-text-link-body'));
    const target = tag.children.filter(isTag).find(({ name }) => name.startsWith('ri:'));
    const {
      'ri:content-title': title = origin.title,
      'ri:space-key': space = origin.space,
      ...more
    } = target?.attribs ?? {};
    if (target?.name === 'ri:user') return convert(target);
    const id = more['ri:content-id'];
    const isPage = !target || target.name === 'ri:page' || id;
    if (!isPage) return text || escaped(more['ri:filename'] ?? (target.name === 'ri:space' ? space : title));

    const query = new URLSearchParams(id ? { pageId: id } : { spaceKey: space, title });
    const anchor = tag.attribs['ac:anchor'];
    const href = `${origin.base}/pages/viewpage.action?${query}${anchor ? `#${encodeURIComponent(anchor)}` : ''}`;
    return `<a href="${escaped(href)}">${text || escaped(!target && anchor ? anchor : title)}</a>`;
  }

  // It is XML with HTML's entities, which neither kind of parser reads by default.
  return `<body class="wiki-content">${inside(parseDocument(storage, { recognizeCDATA: true, recognizeSelfClosing: true }))}`;
}

function setting(tag: Tag, name: string): Tag | undefined {
  const isNamed = ({ attribs }: Tag) => (attribs['ac:name'] ?? attribs.key ?? '') === name;
  return tag.children.filter(isTag).find((it) => /parameter$|attribute$/.test(it.name) && isNamed(it));
}
