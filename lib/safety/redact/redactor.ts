import { ASSIGNMENTS } from './assignments.ts';
import { findInManifests, findInTables } from './blocks.ts';
import { CREDENTIALS } from './credentials.ts';
import { detect, type Finding } from './detector.ts';
import { removeHidden } from './hidden.ts';
import { findNearLabels } from './nearby.ts';
import { PERSONAL } from './personal.ts';
import { TOKENS } from './tokens.ts';

/** Whether a value that was found to be of `kind` is one that the team wants left as it is. */
type Keeps = (value: string, kind: string) => boolean;

const digitsAndStars = (text: string) => text.replace(/[^\d*]/g, '');

/** Reads `redact.keep`. An entry is compared with a whole value, and its `*` stands for any run of characters. */
function createKeeps(entries: readonly string[]): Keeps {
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

/** What `NOTES_REDACT` may hold. Every other kind is always redacted. */
export const OPTIONAL_KINDS = ['email', 'phone'] as const;
export type OptionalKind = (typeof OPTIONAL_KINDS)[number];
/** `keeps` answers for a value that is a secret by its place alone, as under a JSON key. */
export type Redactor = ((text: string) => string) & { keeps?: Keeps };

// Of two findings that start together, the earlier detector names the kind.
const DETECTORS = [...TOKENS, ...CREDENTIALS, ...ASSIGNMENTS, ...PERSONAL];
const SCANS = [findInTables, findInManifests, findNearLabels];

// Replacing one secret can lay bare its neighbour, so passes repeat. The bound keeps the time linear.
const MAX_PASSES = 6;
const MAX_CLEAN_NAMES = 2000;

export function marker(kind: string): string {
  return `[redacted: ${kind}]`;
}

/**
 * Removes hidden characters, then replaces each secret with `[redacted: KIND]`. A second run changes nothing.
 * `keep` holds values to spare, in which `*` stands for any run of characters.
 */
export function createRedactor(kinds: readonly OptionalKind[], keep: readonly string[] = []): Redactor {
  const find = createFinder(kinds, keep);
  // The same keys and tool names come in every call. Only those that hold no secret are remembered.
  const cleanNames = new Set<string>();
  function redact(text: string): string {
    if (cleanNames.has(text)) return text;
    const shown = settle(text, find, replace) ?? marker('secret');
    if (shown === text && cleanNames.size < MAX_CLEAN_NAMES && /^\w{1,32}$/.test(text)) cleanNames.add(text);
    return shown;
  }
  return Object.assign(redact, { keeps: createKeeps(keep) });
}

/** Each secret that a redactor would replace in `text`, in the order of their lines, which count from 1. */
export function findSecrets(
  text: string,
  kinds: readonly OptionalKind[],
  keep: readonly string[] = [],
): { kind: string; line: number }[] {
  const secrets: { kind: string; line: number }[] = [];
  const breaksIn = (part: string) => part.replace(/[^\n]+/g, '');
  settle(text, createFinder(kinds, keep), (visible, findings) => {
    let line = 1;
    for (const [index, { kind, start }] of findings.entries()) {
      line += breaksIn(visible.slice(findings[index - 1]?.start, start)).length;
      secrets.push({ kind, line });
    }
    // A key of many lines leaves its line breaks, so that the next pass counts as this one did.
    return replace(visible, findings, ({ kind, start, end }) => marker(kind) + breaksIn(visible.slice(start, end)));
  });
  return secrets.sort((a, b) => a.line - b.line);
}

type Finder = (text: string) => Finding[];

function createFinder(kinds: readonly OptionalKind[], keep: readonly string[]): Finder {
  const off: string[] = OPTIONAL_KINDS.filter((kind) => !kinds.includes(kind));
  const detectors = DETECTORS.filter(({ kind }) => !off.includes(kind));
  const keeps = createKeeps(keep);
  return (text) => {
    const found = [...detectors.map((detector) => detect(text, detector)), ...SCANS.map((scan) => scan(text))].flat();
    // Each kind is spared by itself: a kept address does not shelter a token inside it.
    const byKind = [...new Set(found.map(({ kind }) => kind))].flatMap((kind) =>
      merge(found.filter((finding) => finding.kind === kind)),
    );
    return merge(byKind.filter(({ kind, start, end }) => !keeps(text.slice(start, end), kind)));
  };
}

/** `input` once a pass finds nothing more. Only text built for the purpose never gets there. */
function settle(input: string, find: Finder, rewrite: typeof replace): string | undefined {
  let text = input;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const visible = removeHidden(text);
    const findings = find(visible);
    if (findings.length === 0 && visible.length === text.length) return text;
    text = rewrite(visible, findings);
  }
  return undefined;
}

/** In order, with overlapping findings joined, so that no part of either shows. */
function merge(findings: Finding[]): Finding[] {
  const merged: Finding[] = [];
  for (const finding of findings.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && finding.start < last.end) last.end = Math.max(last.end, finding.end);
    else merged.push(finding);
  }
  return merged;
}

function replace(text: string, findings: Finding[], shown = ({ kind }: Finding) => marker(kind)): string {
  const pieces = findings.map((found, index) => text.slice(findings[index - 1]?.end, found.start) + shown(found));
  return pieces.join('') + text.slice(findings.at(-1)?.end);
}
