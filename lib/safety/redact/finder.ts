import { ASSIGNMENTS } from './assignments.ts';
import { CREDENTIALS } from './credentials.ts';
import { detect, type Finding } from './detector.ts';
import { findNearLabels } from './nearby.ts';
import { PERSONAL } from './personal.ts';
import { findInTables } from './tables.ts';
import { TOKENS } from './tokens.ts';

// Of two findings that start together, the earlier detector names the kind.
const DETECTORS = [...TOKENS, ...CREDENTIALS, ...ASSIGNMENTS, ...PERSONAL];
const SCANS = [findInTables, findNearLabels];

/** Whether a value that was found to be of `kind` is one that the team wants left as it is. */
export type Keeps = (value: string, kind: string) => boolean;

const digitsAndStars = (text: string) => text.replace(/[^\d*]/g, '');

/** Reads `redact.keep`. An entry is compared with a whole value, and its `*` stands for any run of characters. */
export function createKeeps(entries: readonly string[]): Keeps {
  return (value, kind) => entries.some((entry) => spares(entry, value, kind));
}

function spares(entry: string, value: string, kind: string): boolean {
  if (kind === 'email') return fits(entry.toLowerCase(), value.toLowerCase());
  if (kind === 'phone' && /^[\d\s+().*-]+$/.test(entry)) {
    // People group a number as they please, and leave out its country code.
    const [wanted, found] = [digitsAndStars(entry), digitsAndStars(value).replace(/^0+/, '')];
    return (
      fits(wanted, digitsAndStars(value)) || (!value.startsWith('+') && found.length >= 8 && wanted.endsWith(found))
    );
  }
  // `*@vendor.example` means addresses, and not a password that happens to end like one.
  return entry.includes('@') ? entry === value : fits(entry, value);
}

/** No regular expression, whose time would grow as a power of the number of stars. */
function fits(pattern: string, value: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return pattern === value;
  let from = first.length;
  for (const part of parts) {
    const at = value.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return value.startsWith(first) && value.endsWith(last) && from <= value.length - last.length;
}

/** In order, with overlapping findings joined, so that no part of either shows. */
export function merge(findings: Finding[]): Finding[] {
  const merged: Finding[] = [];
  for (const finding of findings.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && finding.start < last.end) last.end = Math.max(last.end, finding.end);
    else merged.push(finding);
  }
  return merged;
}

const TAG_PART = String.raw`(?:[a-z]{1,12}\d?|v?\d{1,14}|g?[\da-f]{7,12}|[\da-f]{40})`;
const IMAGE_TAG = new RegExp(
  String.raw`^(?=.*\d|latest)(?![a-z]{2,}\d:?$)${TAG_PART}(?:[-_.]${TAG_PART}){0,7}(?:@sha256:[\da-f]{64})?:?$`,
);

/** A service may be named as a secret is labelled, so `acme/user-auth:1.4.2` and `user-auth:8080` look like assignments. */
function isTagOrPort(text: string, { kind, start, end }: Finding): boolean {
  if (kind !== 'secret' || text[start - 1] !== ':' || end - start > 200) return false;
  const [name, value] = [text.slice(Math.max(0, start - 80), start - 1), text.slice(start, end)];
  const isImage = /\w\/[a-z\d._-]+$|(?:^|[^\w-])(?:[a-z\d]+-)+(?:api|auth|login)$/.test(name);
  return isImage ? IMAGE_TAG.test(value) : /[a-z]-[a-z]+$/.test(name) && /^\d{2,5}:?$/.test(value);
}

/** Finds secrets by the rules for text, but none of the kinds that are `off`, and no value that is kept. */
export function createFinder(off: readonly string[], keeps: Keeps): (text: string) => Finding[] {
  const detectors = DETECTORS.filter(({ kind }) => !off.includes(kind));
  const scans = [...detectors.map((detector) => (text: string) => detect(text, detector)), ...SCANS];
  return (text) => {
    // Nearly every text has none, and a reply has thousands of texts.
    let found: Finding[] = [];
    for (const scan of scans) {
      const more = scan(text);
      if (more.length > 0) found = found.concat(more.filter((one) => !isTagOrPort(text, one)));
    }
    if (found.length === 0) return found;
    // Each kind is spared by itself: a kept address does not shelter a token inside it.
    const byKind = [...new Set(found.map(({ kind }) => kind))].flatMap((kind) =>
      merge(found.filter((finding) => finding.kind === kind)),
    );
    return byKind.filter(({ kind, start, end }) => !keeps(text.slice(start, end), kind));
  };
}
