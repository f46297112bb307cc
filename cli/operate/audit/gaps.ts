import { isObject, type JsonObject, parseJson } from '../../../lib/core/json.ts';
import { groupName } from '../../../lib/core/principal.ts';
import { wordsIn } from '../../../lib/safety/query-guard.ts';
import { isStopWord, splitWord, stemWord } from '../../../lib/services/notes/search/words.ts';
import type { AuditRecord } from '../../../lib/stores/audit.ts';

/** It bounds the memory. The gaps that were last searched for are the ones kept. */
export const MAX_GAPS = 10_000;

/** Searches for one thing, among one owner's notes or all, that found nothing, or only weak matches. The words are those of the latest. */
export interface Gap {
  query: string;
  pasted?: string | undefined;
  owner?: string | undefined;
  /** The words that no note held. */
  missing: string[];
  searches: number;
  /** How many of the searches found nothing at all. The rest were weak. */
  nothing: number;
  principals: number;
  last: string;
}

/** A record keeps long arguments only as the start of their JSON, which may end inside a string. */
function sentArguments({ arguments: sent }: AuditRecord): JsonObject {
  if (!isObject(sent)) return {};
  if (typeof sent.truncated !== 'string') return sent;
  const strings = sent.truncated.replace(/…$/, '').matchAll(/"(\w+)":("(?:[^"\\]|\\u[\da-f]{4}|\\[^u])*)/g);
  return Object.fromEntries([...strings].map(([, name, opened]) => [name, parseJson(`${opened}"`)]));
}

/** Clients send an optional argument that they mean to leave out as empty text, or as "null". */
function optionalText(value: unknown): string | undefined {
  return (typeof value === 'string' && value !== 'null' && value.trim()) || undefined;
}

/** A further page belongs to a search or a read that has already been counted. */
export function isFirstPage(record: AuditRecord): boolean {
  return optionalText(sentArguments(record).cursor) === undefined;
}

/**
 * The same for searches that differ in letter case, word order, endings or stop words. The numbers in pasted text are
 * left out, because one alert comes with ever new times and ids.
 */
function gapSubject(query: string, pasted = ''): string {
  const words = [...wordsIn(query), ...wordsIn(pasted).filter((word) => !/\d/.test(word))];
  const parts = words
    .map(splitWord)
    .flatMap(({ parts, compounds }) => (parts.length > 0 ? parts : compounds))
    .filter((part) => !isStopWord(part));
  return [...new Set(parts.map(stemWord))].sort().join(' ') || `${query} ${pasted}`;
}

/** Takes the searches that ran, newest first. */
export class Gaps {
  /** How many of the searches found nothing or were weak, whether or not their gap is kept. */
  unanswered = 0;
  readonly #bySubject = new Map<string, Omit<Gap, 'principals'> & { by: Set<string> }>();

  add(search: AuditRecord): void {
    // A record without `hits` has only the notes that were returned.
    const isEmpty = (search.hits ?? search.noteIds.length) === 0;
    if (!isEmpty && search.weak !== true) return;
    this.unanswered++;
    // A search with pasted text has its words among the record's own fields, where more of them is kept.
    const sent = search.pasted ? search : sentArguments(search);
    const [query = '', pasted, owner] = [sent.query, sent.pasted, sent.owner].map(optionalText);
    const missing = Array.isArray(search.missing) ? search.missing : [];
    // A note may answer the search of all notes, and not the same words among one owner's.
    const subject = JSON.stringify([gapSubject(query, pasted), owner && groupName(owner)]);
    if (this.#bySubject.size === MAX_GAPS && !this.#bySubject.has(subject)) return;
    const first = { query, pasted, owner, missing, searches: 0, nothing: 0, last: search.time };
    const gap = this.#bySubject.get(subject) ?? { ...first, by: new Set() };
    this.#bySubject.set(subject, gap);
    gap.searches++;
    gap.nothing += Number(isEmpty);
    gap.by.add(search.principal);
  }

  /** The most searched first, and then the latest. */
  list(): Gap[] {
    const gaps = [...this.#bySubject.values()].map(({ by, ...gap }) => ({ ...gap, principals: by.size }));
    return gaps.sort((a, b) => b.searches - a.searches);
  }
}
