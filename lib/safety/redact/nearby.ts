import type { Finding } from './detector.ts';
import { HARMLESS, SECRET_LABELS } from './labels.ts';
import { isName, looksChosen, looksLikeKey, looksOpaque, looksSecret } from './values.ts';

const IN_WORD = String.raw`[^\s"'\x60<>|,;:=(){}[\]\\\x80-\uffff]`;
// An address or an entity to pass over; then a quoted value, or a word that is not plainly a word or a path.
const CANDIDATE = new RegExp(
  String.raw`(:\/\/[^\s"'<>]*|\barn:\S*|\bENC\[\S*|\$\w*_[A-Z]{3,}\b\S*|&\w{2,6};)|(?<=(["'\x60]))(?![\w.{$-]{0,64}(?:[a-z]{3}|[A-Z]{3})[=:,])[^\s"'\x60\\[\]]{8,256}(?=\2)|(?<!${IN_WORD}|\\)(?=${IN_WORD}{7})(?![A-Z]?(?:[a-z]{1,15}|[a-z]*[_./-][a-z_./-]*)(?!${IN_WORD}))${IN_WORD}+(?:==?(?!${IN_WORD}))?`,
  'g',
);
const SURE = new RegExp(
  `(?:(${SECRET_LABELS.password}|secure string)|${SECRET_LABELS.secret}|bearer|recovery (?:code|key)|backup code)s?(?![a-z])`,
  'g',
);
// Words that have other meanings too, and so count only for what follows within a few words.
const VAGUE_WORDS = String.raw`key|log ?in|creds|user\W+\w+|identified|jwt|cookie|admin|root|community|salt|\bpin|unseal|unlock|authtok|account|encrypt|hmac|seed`;
const VAGUE = new RegExp(String.raw`(?:${VAGUE_WORDS})s?(?:[^\w\n@.]+\w+){0,3}$`);
/** Text without this says nothing of the value after it. */
export const TELLING = new RegExp(`${SURE.source}|${VAGUE_WORDS}|auth`, 'i');
// Where a password stands with no label: after a user's name, as in app:… or ("app", "…"), or after a one-letter flag.
const PLACE = /(?:[\w*]:|\([^()[\n]*, ?["']|\w" "|\w \/ |\s-[A-Za-z] (?:\w+,)?["']?)$/;
const ID_LABEL =
  /\b(?:(?:uu|gu|u)?ids?|sha\d*|md5|hash|digest|checksum|commit|(?:finger|thumb)print|serial|etag|version|(?:user|host|file)?name|cursor|nonce|ticket|request|trace|correlation|build|job|pod|youtube)$/;
// Nothing reaches past a heading or the start of a certificate. Nor past a marker, or each run would find more.
const STOP = /\[redacted(?:: [a-z-]+)?|-----BEGIN|\n##/;
// Tags, bullets, addresses, other generated values and linking words put no distance between a label and its value.
const NOISE =
  /<\/?\w{1,16}>|&\w{2,6};|\\[nrt]|\n *\d{1,2}[.)]|:\/\/[^\s"'<>]*|\b(?=[A-Za-z]{0,12}\d)[A-Za-z\d+/]{12,}|\b(?:is|was|now|set|changed|to|value|default)\b/g;
const HOST = /^@[a-z.-]+$|^@?(?:[a-z\d-]+\.){2,}[a-z]{2,8}$|^@[\d.]+$/;
const GIVES = /(?::|default *=| is| to)\W*$/;
const REACH = { before: 120, after: 48, withNoise: 240 };
const WORD_BREAK = /(?<=[a-z])(?=[A-Z])|[ \t_]+/g;
const LAST_MARKUP = /[\0-/:-@[-`{-~\u2013\u2014]+$/;

const plain = (text = '') => text.replace(NOISE, ' ').replace(WORD_BREAK, ' ').toLowerCase();

/** The kind of secret that `value` is, given the text on each side of it. */
function kindBetween(left: string, value: string, right: string): string | undefined {
  if (isName(value) || HOST.test(value)) return undefined;
  const isOpaque =
    (looksOpaque(value) || (looksLikeKey(value) && !/[-.].*[a-z]{4}-/.test(value.slice(0, 256)))) &&
    !/^[a-z]*[/@]|^-/.test(value);
  const isSecret = looksSecret(value);
  if (!isSecret && !isOpaque && !looksChosen(value)) return undefined;
  const near = left.split(STOP).at(-1) ?? '';
  const before = plain(near).slice(-REACH.before).replace(LAST_MARKUP, '');
  if (ID_LABEL.test(before) || HARMLESS.test(before)) return undefined;
  const label = [...before.matchAll(SURE)].at(-1);
  const kind = label?.[1] ? 'password' : 'secret';
  // Right after its label, as also in "the password for the database is", less is asked of a value.
  const gap = label ? before.slice(label.index + label[0].length) : '?';
  const isNext = !gap || (/^(?: \(| for | of | on |" \{)[^}]{1,64}$/.test(gap) && GIVES.test(near.slice(-16)));
  if (isNext && (isOpaque || (kind === 'password' && looksChosen(value)))) return kind;
  if (!isSecret) return undefined;
  if (label) return kind;
  if (PLACE.test(near.slice(-48)) && /[A-Z]|^\w{16,}$/.test(value)) return 'password';
  if (VAGUE.test(before)) return 'secret';
  const [later] = plain(right.split(/\n|\[redacted/)[0]).matchAll(SURE);
  return later && (later[1] ? 'password' : 'secret');
}

/** Values that look like a secret and stand near a word that announces one, whatever markup or syntax lies between. */
export function findNearLabels(text: string): Finding[] {
  const findings: Finding[] = [];
  for (const { 0: word, 1: passedOver, index } of text.matchAll(CANDIDATE)) {
    if (passedOver) continue;
    const value = word.replace(/^\*{2,3}|(?:\*{2,3}|@tcp)?\.?$/g, '');
    const start = index + word.indexOf(value);
    const end = start + value.length;
    const left = text.slice(Math.max(0, start - REACH.withNoise), start);
    const last = findings.at(-1);
    const isNextInList = last && last.end - last.start === value.length && !/[a-z]/i.test(left.slice(last.end - start));
    const kind =
      isNextInList && looksSecret(value) ? last.kind : kindBetween(left, value, text.slice(end, end + REACH.after));
    if (kind) findings.push({ kind, start, end });
  }
  return findings;
}
