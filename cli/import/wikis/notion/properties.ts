import type { PageObjectResponse } from '@notionhq/client';
import { FileFields } from '../../files/fields.ts';
import type { WikiPage } from '../wiki.ts';

type Property = PageObjectResponse['properties'][string];

/** Notion rounds the time of an edit down to the minute. The second minute allows for this machine's clock. */
const SETTLING_MS = 120_000;
const MEANINGFUL = /^(?:status|description|summary)$/i;

export function plainText(text: readonly { plain_text: string }[]): string {
  return text.map(({ plain_text }) => plain_text).join('');
}

export function period(start?: string | null, end?: string | null, zone?: string | null): string {
  return `${[start, end].filter(Boolean).join(' to ')} ${zone ?? ''}`.trim();
}

export function pageTitle({ properties }: PageObjectResponse): string {
  return plainText(Object.values(properties).flatMap((property) => (property.type === 'title' ? property.title : [])));
}

export function describePage(page: PageObjectResponse, place: string[]): WikiPage {
  const { id, url, last_edited_time: updated, properties } = page;
  const entries = Object.entries(properties).map(([key, property]) => ({ key, property, value: values(property) }));
  const filled = entries.filter(({ value }) => value.some(Boolean));
  const meaningful = filled
    .filter(({ key }) => MEANINGFUL.test(key))
    .map(({ key, value }) => ({ key, value: value[0] }));
  const tags = filled.flatMap(({ property, value }) => (property.type.endsWith('select') ? value : []));
  const editedAt = Date.parse(updated);
  const mayHideAnEdit = editedAt % 60_000 === 0 && Math.abs(Date.now() - editedAt) < SETTLING_MS;
  return {
    ...new FileFields(meaningful).details([]),
    ...(tags.length > 0 && { tags }),
    id: id.replaceAll('-', ''),
    title: pageTitle(page),
    url,
    updated,
    place,
    properties: filled.map(({ key, value }) => `${key}: ${value.join(', ')}`),
    version: mayHideAnEdit ? undefined : updated,
  };
}

/** Relations, roll-ups and files are left out: they show other pages, or addresses that expire. */
function values(property: Property): string[] {
  switch (property.type) {
    case 'rich_text':
      return [plainText(property.rich_text)];
    case 'select':
      return [property.select?.name ?? ''];
    case 'status':
      return [property.status?.name ?? ''];
    case 'multi_select':
      return property.multi_select.map(({ name }) => name);
    case 'people':
      return property.people.flatMap((person) => ('name' in person && person.name ? [person.name] : []));
    case 'date':
      return [period(property.date?.start, property.date?.end, property.date?.time_zone)];
    case 'checkbox':
      return [property.checkbox ? 'yes' : 'no'];
    case 'number':
      return [String(property.number ?? '')];
    case 'url':
      return [property.url ?? ''];
    case 'email':
      return [property.email ?? ''];
    case 'phone_number':
      return [property.phone_number ?? ''];
    default:
      return [];
  }
}
