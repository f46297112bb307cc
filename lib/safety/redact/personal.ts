import { after, before, type Detector } from './detector.ts';

// Digits that are part of a UUID, a hash, a version, a decimal, an id or a path are not a number of their own.
const ALONE_BEFORE = String.raw`(?<![A-Za-z\d/](?<!\\[nrt])|[A-Za-z\d][_-]|\d\.)`;
const ALONE_AFTER = String.raw`(?![A-Za-z\d]|[_-][A-Za-z\d]|\.\d)`;
const alone = (source: string) => new RegExp(`${ALONE_BEFORE}(?:${source})${ALONE_AFTER}`, 'g');
const labelled = (labels: string, source: string) =>
  new RegExp(
    String.raw`\b(?:${labels})(?: (?:number|no\.?|is|at|on)){0,2}[ :=#*"'|]{1,6}(${source})${ALONE_AFTER}`,
    'gi',
  );

const onlyDigits = (text: string) => text.replace(/\D/g, '');

// Visa, Mastercard, American Express, Diners Club, JCB, Discover and UnionPay. One number in ten passes Luhn alone.
const CARD_NETWORK = /^(?:4\d{12}|(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}(?:\d{3})?|3[47]\d{13}|3[0689]\d{12})$/;

function isCard(text: string): boolean {
  const digits = onlyDigits(text);
  if (!CARD_NETWORK.test(digits)) return false;
  const luhn = [...digits].reverse().reduce((sum, digit, place) => {
    const value = Number(digit) * (place % 2 ? 2 : 1);
    return sum + (value > 9 ? value - 9 : value);
  }, 0);
  return luhn % 10 === 0;
}

const MEASURE =
  /(?:^|[\W_])(?:values?|points|bytes(?:_\w+)?|[rt]x|free|used|available|capacity|size|count|total|sum|min|max|avg|mean|first|last|seconds|[mun]s|nanos?|time(?:stamp)?|offset|ids?)$/i;

/** Whether plain digits are a measurement or an id, by their labels or by the time before them. One in forty passes for a card. */
export function isMeasure(labels: string[], previous = ''): boolean {
  const words = labels.map((label) => label.replace(/(?<=[a-z])(?=[A-Z])/g, '_'));
  if (words.some((label) => /card|(?<![a-z])(?:cc|pan)(?![a-z])/i.test(label))) return false;
  return words.some((label) => MEASURE.test(label)) || /^1\d{9}(?:\d{3}|\.\d+)?$|^\d{4}-\d\d-\d\dT/.test(previous);
}

/** As in `free_bytes=…`, and in a sample of Prometheus, which follows its labels. Thirteen digits are mostly a disk of 4 TB. */
function isCardInText(digits: string, match: RegExpExecArray): boolean {
  const lead = before(match, 64);
  const word = /[\w.]*(?=[\s"':=,]*$)/.exec(lead)?.[0] ?? '';
  const isFigure =
    /^\d+$/.test(digits) &&
    (digits.length === 13 ||
      /"\} $/.test(lead) ||
      isMeasure([word], word) ||
      /^ ?(?:bytes|ns)\b/.test(after(match, 7)));
  return isCard(digits) && (!isFigure || /(?<!dis)card(?!inal).*$/i.test(lead));
}

const isIssuedSsn = (text: string) => !/^(?:000|666|9)|^\d{3}00|0000$/.test(onlyDigits(text));

function isPhone(text: string): boolean {
  const { length } = onlyDigits(text);
  // An address, a date or a decimal, also on the added line of a diff.
  const isOther = /^\+?(?:\d{1,3}(?:\.\d{1,3}){3}(?!\d|\.\d)|\d{4}-\d\d-\d\d(?!\d)|\d+\.\d{1,6}$)/.test(text);
  return length >= 8 && length <= 15 && !isOther;
}

const LETTER = String.raw`A-Za-z\u00c0-\u052f`;
const MAILBOX = String.raw`[${LETTER}\d_.+-]`;

const SYSTEMD_UNIT =
  /\.(?:service|socket|device|mount|automount|swap|target|path|timer|slice|scope)(?:\.(?:wants|requires|upholds))?$/;
const KERBEROS =
  /\b(?:k(?:init|list|admin|destroy|passwd|switch|vno|tutil|dc)|(?:add|del|mod|get)princ|ktadd|spn|realm|tgt)\b|kerberos|krb5|krbtgt|keytab|principal|gssapi/i;

/** A realm is written in capitals. So are some addresses, so a word of Kerberos or a `service/` must be near it, in its section. */
function isKerberosPrincipal(address: string, match: RegExpExecArray): boolean {
  if (!/@[A-Z\d.-]+$/.test(address)) return false;
  const lead = before(match, 160);
  if (/(?:mail(?:to)?|contact|write to|\b(?:from|to|cc):)\W{0,4}$/i.test(lead)) return false;
  return (
    /(?:^|[\s"'=`])[\w-]+\/$/.test(lead) ||
    KERBEROS.test(`${lead.split('\n##').at(-1)} ${after(match, 80).split('\n##')[0]}`)
  );
}

/** Much that is written `user@host` is a login, a Git remote, a cluster's node, a systemd unit or a file. */
function isEmail(address: string, match: RegExpExecArray): boolean {
  const isLogin =
    /(?::\/\/(?:[\w.%-]*:[^\s/,|]*)?|\b(?:ssh|sftp|scp|mosh|ssh-copy-id|rsync|ansible|kinit|kpasswd)(?: +-\w+(?: +[^\s-]\S*)?)* +)$/;
  const isMachine =
    /^(?:git|root|ubuntu|ec2-user|rabbit|i-[\da-f]{17})@|\.(?:internal|png|jpe?g|svg|gif|webp|gserviceaccount\.com)$/;
  const command = before(match, 96).replace(/\\\r?\n\s*/g, ' ');
  // $USER@example.com and <you>-admin@example.com are patterns for an address.
  const isPattern = /\$\w$|[>}][-+._]$/.test(command + address[0]);
  if (SYSTEMD_UNIT.test(address) || isKerberosPrincipal(address, match)) return false;
  return !isPattern && !isMachine.test(address) && !/^:[~/]/.test(after(match, 2)) && !isLogin.test(command);
}

/** The labels that make digits personal, however they are grouped. */
export const NUMBER_LABEL = /phone|tel|mobile|cell|fax|sms|whatsapp|ssn|social/i;

export const PERSONAL: Detector[] = [
  { kind: 'card', pattern: alone(String.raw`\d{13,16}|\d{4}[ -]\d{6}[ -]\d{4,5}`), accepts: isCardInText },
  // Apart, because three digits after a card's sixteen may be its security code.
  { kind: 'card', pattern: alone(String.raw`\d{4}(?:[ \u00a0-]\d{4}){3}`), accepts: isCard },
  { kind: 'card', pattern: alone(String.raw`\d{4}(?:[ -]\d{4}){3}[ -]\d{3}`), accepts: isCard },
  { kind: 'ssn', pattern: alone(String.raw`\d{3}-\d\d-\d{4}`), accepts: isIssuedSsn },
  { kind: 'ssn', pattern: labelled('ssn|social security', String.raw`\d{3}[ -]?\d\d[ -]?\d{4}`) },
  {
    kind: 'email',
    cue: /@|%40/,
    pattern: new RegExp(
      String.raw`(?<!${MAILBOX}(?<!\\[nrt]))(?!(?<=\\)[nrt])${MAILBOX}{1,128}(?:'${MAILBOX}{1,64})?(?:@|%40)(?:[${LETTER}\d-]{1,63}\.){1,8}[${LETTER}]{2,24}(?![${LETTER}\d])`,
      'g',
    ),
    accepts: isEmail,
  },
  // Go ends a time in its monotonic clock, as `m=+12345.678901234`.
  {
    kind: 'phone',
    pattern: alone(String.raw`(?<!\bm=)\+[1-9](?:(?:[ \u00a0.-]| ?\(|\)[ -]?)?\d){7,14}`),
    accepts: isPhone,
  },
  {
    // North American and British numbers are grouped distinctly enough to need no label.
    kind: 'phone',
    pattern: alone(
      String.raw`(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d-\d{3}-|[2-9]\d\d\.\d{3}\.)\d{4}|(?<!\d )(?:02\d \d{4} \d{4}|0[17]\d{3} \d{6})(?! \d)`,
    ),
  },
  {
    kind: 'phone',
    pattern: labelled(
      '(?:tele)?phone|tel|mobile|cell|fax|sms|whatsapp|call|dial',
      String.raw`\(?\d(?:(?:[ .-]|\) ?)?\d){7,14}`,
    ),
    accepts: isPhone,
  },
];
