import * as z from 'zod';
import { isObject } from '../../../lib/core/json.ts';
import type { Note } from '../../../lib/stores/notes/note.ts';
import type { Entry } from './keys.ts';
import { webAddress } from './links.ts';

/** What site generators call the day of the last change, the surest first. */
const DATE_KEYS = `updated last_updated lastmod last_update last_modified_at last_modified modified date_modified
  last_edited_time revdate last_reviewed_on date`.split(/\s+/);
const DAY_FORMS = [
  /^(?<year>\d{4})[/.-](?<month>\d\d?)[/.-](?<day>\d\d?)(?!\d)/,
  /^(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})/,
  /^(?<day>1[3-9]|[23]\d)\/(?<month>\d\d?)\/(?<year>\d{4})/,
  /^(?<month>\d\d?)\/(?<day>1[3-9]|[23]\d)\/(?<year>\d{4})/,
  /^(?<day>\d\d?)[ -](?<month>[a-z]{3,9})[, -]+(?<year>\d{4})/i,
  /^(?<month>[a-z]{3,9})\.? (?<day>\d\d?),? (?<year>\d{4})/i,
];
const WEEKDAY_OR_ORDINAL = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(?:st|nd|rd|th)\b/gi;
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const RETIRED = /^(?:deprecated|obsolete|archived|superseded|retired)\b/i;
const NO = /^(?:false|no|off|0)$/i;
const YES = /^(?:true|yes|on|1)$/i;
const NULL = /^(?:~|null)?$/;

const isoDate = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]);

/** What a file says of itself. Of a key that is given twice, the later value counts. */
export class FileFields {
  readonly #entries = new Map<string, Entry>();

  constructor(entries: readonly Entry[]) {
    for (const entry of entries) if (toTexts(entry.value).length > 0) this.#entries.set(spelling(entry.key), entry);
  }

  /** The value of a key, if it has just one. */
  text(key: string): string | undefined {
    const value = this.#entries.get(spelling(key))?.value;
    return Array.isArray(value) ? undefined : toTexts(value)[0];
  }

  /** The values of these keys, each a list or a line with commas. */
  list(...keys: string[]): string[] {
    const items = keys.flatMap((key) => this.text(key)?.split(',') ?? toTexts(this.#entries.get(key)?.value));
    return [...new Set(items.map((item) => item.trim().replace(/^#/, '')))].filter(Boolean);
  }

  /** The optional parts of a note. One that is not what it should be is left out, with a remark. */
  details(remarks: string[]): Pick<Note, 'url' | 'updated' | 'status' | 'description' | 'tags' | 'aliases'> {
    const leaveOut = (key: string | undefined, remedy: string) => {
      const entry = key && this.#entries.get(spelling(key));
      if (entry) remarks.push(`\`${entry.key}\`${entry.line ? ` at line ${entry.line}` : ''} is left out: ${remedy}`);
    };
    const url = ['url', 'source', 'link'].map((key) => this.text(key)).find((it) => webAddress.safeParse(it).success);
    if (!url) leaveOut('url', 'it must be an http or https address');

    const dates = DATE_KEYS.filter((key) => this.text(key));
    const updated = dates.map((key) => parseDate(this.text(key) ?? '')).find(Boolean);
    if (!updated) leaveOut(dates[0], 'write it as 2025-01-31 or 2025-01-31T09:00:00Z');

    const status = this.#status();
    const description = this.text('description') ?? this.text('summary');
    const [tags, aliases] = [this.list('tags', 'keywords', 'categories'), this.list('aliases', 'alias')];
    return {
      ...(url && { url }),
      ...(updated && { updated }),
      ...(status && { status }),
      ...(description && { description }),
      ...(tags.length > 0 && { tags }),
      ...(aliases.length > 0 && { aliases }),
    };
  }

  #status(): Note['status'] {
    const is = (key: string, pattern: RegExp) => pattern.test(this.text(key) ?? '');
    // `deprecated` may hold a reason or a version in place of `true`.
    if ((this.text('deprecated') && !is('deprecated', NO)) || is('archived', YES) || is('status', RETIRED)) {
      return 'deprecated';
    }
    return is('draft', YES) || is('published', NO) || is('status', /^draft$/i) ? 'draft' : undefined;
  }
}

/** `last_updated`, `lastUpdated` and `Last updated` are one key. */
function spelling(key: string): string {
  return key.toLowerCase().replace(/(?<=.)[ _-](?=.)/g, '');
}

export function toTexts(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => (Array.isArray(item) ? [] : toTexts(item)));
  if (value instanceof Date) return [value.toISOString().replace('.000', '')];
  // Docusaurus writes `last_update: { date, author }`.
  const text = String(isObject(value) ? (typeof value.date === 'string' && value.date) || '' : (value ?? '')).trim();
  return NULL.test(text) ? [] : [text];
}

/** In ISO 8601, with its time if that is plain. `01/02/2025` is no date, since it could be either of two. */
function parseDate(written: string): string | undefined {
  const text = written.replace(WEEKDAY_OR_ORDINAL, '');
  const found = DAY_FORMS.map((form) => form.exec(text)).find(Boolean);
  const { year, month = '', day = '' } = found?.groups ?? {};
  const number = Number(month) || MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1;
  const date = `${year}-${String(number).padStart(2, '0')}-${day.padStart(2, '0')}`;
  const time = text.slice((found?.[0].length ?? 0) + 1).replace(/ ?([+-]\d\d):?(\d\d)$/, '$1:$2');
  return [`${date}T${time}`, date].find((candidate) => isoDate.safeParse(candidate).success);
}
