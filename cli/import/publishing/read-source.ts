import { Failure } from '../../../lib/core/failure.ts';
import { groupName } from '../../../lib/core/principal.ts';
import { createRedactor } from '../../../lib/safety/redact/redactor.ts';
import type { Entry } from '../../../lib/stores/notes/entries.ts';
import type { Note } from '../../../lib/stores/notes/note.ts';
import { groupByOwner } from '../../../lib/stores/notes/owner-notes.ts';
import { idPrefix } from '../../../lib/stores/notes/source-name.ts';
import type { Finding } from '../../../lib/stores/notes/withheld.ts';
import { count, warn } from '../../terminal/output.ts';
import { readFolder } from '../files/folder.ts';
import type { FileError, Reading, ReadingOptions } from '../files/reading.ts';
import { readWiki } from '../wikis/read-wiki.ts';
import { type ChosenSource, whereabouts } from './choose.ts';

const PROGRESS_EVERY_MS = 2000;

export interface ReadRules extends Pick<ReadingOptions, 'redactKinds' | 'former' | 'learn' | 'limit'> {
  /** Unknown without a stack. */
  allowlist: readonly string[] | undefined;
  skipBad?: boolean | undefined;
  hidesProgress?: boolean;
}

export interface ReadSource extends Pick<Reading, 'notes' | 'warnings' | 'leftOut' | 'commit' | 'fingerprints'> {
  /** The faulty files that were passed over. */
  skipped: string[];
  /** Whether a note is the published copy of one of those. */
  carriesOver(published: Entry): boolean;
}

/** Reads a source into notes that are ready to publish, and prints its progress and warnings. */
export async function readSource(source: ChosenSource, rules: ReadRules): Promise<ReadSource> {
  const { redactKinds, allowlist, skipBad } = rules;
  const prefix = idPrefix(source.name);
  const reading = await readAnyKind(source, rules);
  const { errors, refused, leftOut, commit, fingerprints } = reading;
  const redact = createRedactor(redactKinds, source.keep);
  const notes = reading.notes.map((note) => ({
    ...note,
    id: prefix + note.id,
    path: redact(reading.files.get(note.id) ?? note.id),
  }));
  const paths = new Set(refused.map(({ file }) => redact(file)));
  const ids = new Set(refused.map(({ id }) => prefix + id));
  // A faulty file's id is only a guess, but a note in stored format 1 has no path, and pages can share one.
  const carriesOver = ({ id, path }: Entry) => (path && !source.kind ? paths.has(path) : ids.has(id));

  const warnings = [
    ...reading.warnings,
    ...(skipBad ? errors.map(({ file, message }) => `${file}: skipped, and any published copy stays: ${message}`) : []),
    ...(allowlist ? unlistedOwners(notes, allowlist) : []),
  ];
  for (const warning of warnings) warn(`warning: ${warning}`);
  reportLeftOut(leftOut);
  if (!skipBad) refuseFaultyFiles(errors);
  // Pages that have all become restricted must go, even if none is left.
  if (notes.length > 0 || !(leftOut.restricted || rules.former?.served.some(carriesOver)))
    refuseUnreadable(source, notes, allowlist);

  return { notes, warnings, leftOut, commit, fingerprints, skipped: refused.map(({ file }) => file), carriesOver };
}

async function readAnyKind(source: ChosenSource, rules: ReadRules): Promise<Reading> {
  const { redactKinds, former, learn, limit, hidesProgress } = rules;
  const progress = hidesProgress ? undefined : progressIn(source);
  const options = { ...source, idPrefix: idPrefix(source.name), redactKinds, former, learn, limit, progress };
  if (!source.kind) {
    const learnOfFiles = learn && ((findings: Finding[]) => learn(unlessMisread(findings, source, rules)));
    return readFolder(source.path, { ...options, learn: learnOfFiles });
  }
  const wiki =
    source.kind === 'confluence'
      ? (await import('../wikis/confluence/confluence.ts')).confluenceWiki(source)
      : (await import('../wikis/notion/notion.ts')).notionWiki(source);
  warn(`Listing the pages in ${whereabouts(source)}`);
  return readWiki(wiki, options);
}

/**
 * Seen from a level too high or too low, or without their `--owner`, the published files seem to belong to whatever
 * their top folder is called. If nobody could then read any of them, that is a slip and no change of owner.
 */
function unlessMisread(findings: Finding[], source: ChosenSource, { allowlist, former }: ReadRules): Finding[] {
  const isReadable = ({ readers }: Finding) => readers.some((owner) => allowlist?.includes(owner) ?? true);
  const isGuessed = ({ path = '', readers }: Finding) => readers[0] === groupName(path.replace(/(?:\/.*|[^/]*)$/, ''));
  if (source.owner !== undefined || findings.filter(isGuessed).some(isReadable)) return findings;
  const endings = (path = '') => path.split('/').map((_, at, names) => names.slice(at).join('/'));
  const paths = new Set(former?.served.map(({ id, path = id }) => path));
  const ends = new Set([...paths].flatMap((path) => endings(path)));
  const isPublished = ({ path = '' }: Finding) => ends.has(path) || endings(path).some((end) => paths.has(end));
  return findings.filter((finding) => !(isGuessed(finding) && isPublished(finding)));
}

function progressIn(source: ChosenSource): ReadingOptions['progress'] {
  const noun = source.kind ? 'new or changed page' : 'file';
  let shownAt = 0;
  return (done, total) => {
    if (done > 0 && performance.now() - shownAt < PROGRESS_EVERY_MS) return;
    warn(done === 0 ? `Reading ${count(total, noun)} in ${whereabouts(source)}` : `  ${done} of ${total}`);
    shownAt = performance.now();
  };
}

function reportLeftOut({ restricted, ...extensions }: Reading['leftOut']): void {
  if (restricted) warn(`Left out ${count(restricted, 'restricted page')}, counting those under one.`);
  const counts = Object.entries(extensions).map(([extension, files]) => `${files} ${extension}`);
  if (counts.length > 0) warn(`Not read: ${counts.join(', ')}. --include GLOB adds PDF, Word, HTML and plain text.`);
}

function refuseFaultyFiles(errors: readonly FileError[]): void {
  const [first, ...others] = errors.map(({ file, message }) => `${file}: ${message}`);
  if (!first) return;
  if (others.length > 0) for (const line of [first, ...others]) warn(`error: ${line}`);
  const more = others.length > 0 ? ` ${count(others.length, 'other file')} failed too.` : '';
  throw new Failure('invalid_input', `${first}${more} Nothing was published`, {
    hint: '--skip-bad imports the other files.',
  });
}

/** Either fault would leave every caller with nothing to read, which is far likelier a wrong folder than a wish. */
function refuseUnreadable(source: ChosenSource, notes: readonly Note[], allowlist: ReadRules['allowlist']): void {
  const dir = whereabouts(source);
  if (notes.length === 0) {
    throw new Failure('invalid_input', `${dir} holds no notes, so nothing was published`, {
      hint: source.kind
        ? 'To take its notes out, use --empty.'
        : 'A note is a document in a folder named for its owner, or anywhere with --owner NAME.',
    });
  }
  if (allowlist && !notes.some((note) => allowlist.includes(note.owner))) {
    throw new Failure('invalid_input', `no note in ${dir} has an owner on the allowlist, so nothing was published`, {
      hint: `Pass --owner with one of ${allowlist.join(', ')}, or start or deploy the stack with them in NOTES_OWNER_ALLOWLIST.`,
    });
  }
}

function unlistedOwners(all: readonly Note[], allowlist: readonly string[]): string[] {
  const remedy = `Add it to NOTES_OWNER_ALLOWLIST (now ${allowlist.join(',')}) and restart or redeploy the stack, or set another with \`owner:\` or --owner.`;
  return groupByOwner(all.filter(({ owner }) => !allowlist.includes(owner))).map(({ owner, notes }) => {
    const which = `${count(notes.length, 'note')} (${notes[0]?.id}${notes.length > 1 ? ', …' : ''})`;
    return `owner "${owner}" is not on the allowlist, so nobody can read its ${which}. ${remedy}`;
  });
}
