import { after, before, type Detector } from './detector.ts';
import { ANY_KEY, HARMLESS, SECRET_LABELS } from './labels.ts';
import { isLiteral, isName, looksChosen, looksLikeKey, looksOpaque } from './values.ts';

const STAGE = String.raw`(?:[_-](?:prod|production|staging|dev|test|old|new|value|\d{1,2}))?`;
/** Labels that are everyday words too, as in `secret: alertmanager-main` and `first pass: done`. */
const EVERYDAY = /(?:^|[^\w-])(?:secret|token|pass|pw|auth|credentials?)$|secret_?id$/i;

// One short pattern spares most text the long ones.
const CUE =
  /pass|pw|secret|token|cred|auth|psk|key|cookie|identif|kennw|se[nñ]|пароль|密码|パス|비[밀번]|패스|암호|salt|private|access|login|api/i;
const GAP = String.raw`[ \t\u00a0]{0,32}`;
// A quote, Markdown's emphasis or a tag may close the label: "password":, **Password:** and <b>Password:</b> alike.
const CLOSE = String.raw`\*{1,2}|__|<\/\w{1,6}>`;
const SIGN = String.raw`(?:\\?["'\x60]\]?|${CLOSE})?${GAP}(?:=>|:{1,3}=|\?=|=(?!=)|:(?!:)|：)(?:(?:${CLOSE})(?=\s))?${GAP}`;
const LINKS = [
  String.raw`${SIGN}(?:[|>]-?\r?\n[ \t]{1,32})?`,
  // A name and then its value, in XML or HCL.
  String.raw`["']\s{1,32}value ?= ?|<\/\w{1,8}>\s{0,32}<value>`,
  // An XML element, a flag, and a quoted value in SQL or a sentence.
  String.raw`>(?=[^<\s]{1,256}<\/)`,
  '(?: -p)?(?<=--[a-z-]{3,32}| -[a-z]{2,16}|requirepass|sshpass -p) (?![-|>])',
  `(?<=password|passphrase|identified) (?:is |(?:with \\w{1,32} )?by )?(?=["'])`,
];
const QUOTED = String.raw`"(?![\s,;)|])((?:[^"\\\n]|\\.)+)|\\"([^"\\\n]+)|'(?![\s,;)|])((?:[^'\n]|'')+)|\x60(?![\s,;)|])([^\x60\n]+)`;
// Ends before the next pair of a query or connection string, and before the punctuation of a sentence.
const BARE = String.raw`(?![<[{(])((?:(?![&;,][\w-]{1,32}=|[,;.)}]{1,3}(?![^\s"'\x60\\])|<\/|<br)(?:[^\s"'\x60\\]|(?<=\w)'(?=\w\w)))+)`;

/** Whether a value that was given to `label` is a secret. Under a sure label, even a plain word is. */
function holdsSecret(label: string, value: string): boolean {
  if (HARMLESS.test(label) || !isLiteral(value)) return false;
  if (EVERYDAY.test(label))
    return looksOpaque(value) || looksLikeKey(value) || looksChosen(value) || /^\d{6,}$/.test(value);
  // A secret is also a thing with a name, in Kubernetes and in every secret store.
  return !(/(?<!client.?)secret$|credentials?$/i.test(label) && /[-/]/.test(value) && isName(value));
}

/** Under a vendor's name and a word such as `key`, a value must look like one. In camel case, a UUID is mostly an id. */
function holdsKey(label: string, value: string): boolean {
  const isVendors =
    /[A-Za-z\d][_.-](?:key|Key|salt|access|api)$|[a-z\d](?:Key|Salt)$|\w[ _.-]?(?:KEY|SALT|PRIVATE|ACCESS|LOGIN)$|(?:^|\n)\w{4,} [Kk]ey$/.test(
      label,
    );
  const isId = /[a-z]Key$/.test(label) && /^[\da-f]{8}-[\da-f-]{27}$/.test(value);
  return isVendors && !isId && !HARMLESS.test(label) && looksLikeKey(value);
}

/** What a program reports in `read password: EOF`. */
const OUTCOME =
  /^(?:EOF|E[A-Z]{4,11}|OK|error|failed|failure|denied|timeout|missing|incorrect|mismatch|cancell?ed|interrupted|i\/o|[Uu]nauthorized|[Ff]orbidden|AADSTS\d+):?$/;

function isAssigned(value: string, match: RegExpExecArray): boolean {
  const label = before(match, 48) + match[1];
  const lead = match[0].slice(0, -value.length);
  // /etc/passwd: and arn:aws:secretsmanager:…:secret:name
  if (/^(?:\/passwd|:secret):/.test(before(match, 1) + lead)) return false;
  if (/\w \w+$/.test(label) && lead.endsWith(': ') && OUTCOME.test(value)) return false;
  // Backticks hold a command far more often than a passphrase.
  if (lead.endsWith('`') && /^[a-z][\w./-]* /.test(value)) return false;
  // In a shell or a query string even `token=` is meant literally.
  if (/token=$/i.test(lead) && value.length >= 12) return !HARMLESS.test(label) && isLiteral(value);
  // In `Password: ask the lead`, `password: 12 bytes` and `the --password flag`, what follows is the sentence.
  const mayBeProse =
    /(?<!pass|-p|[\s:=>*_]) $/.test(lead) ||
    (/[\s:]$/.test(lead) && /^,? [^\s#|(-]/.test(after(match, 3)) && !/pass -p/.test(lead));
  const isWord = /^(?:[A-Za-z\u00c0-\u052f][a-z\u00df-\u052f]{0,14}[,:]?$|\d{1,3}$|[\u0590-\ud7ff])/.test(value);
  return !(mayBeProse && isWord) && holdsSecret(label, value);
}

const assignment = (labels: string) =>
  new RegExp(`(${labels})${STAGE}(?:${LINKS.join('|')})(?:${QUOTED}|${BARE})`, 'gi');

/** A name and its value as two arguments: `define('AUTH_KEY', '…')`, `getenv("PASSWORD", "…")`. */
const CALL =
  /\w\( ?\\?["']([\w.-]{1,64})\\?["'],\s{0,16}b?(?:'((?:[^'\\\n]|\\.)+)|"((?:[^"\\\n]|\\.)+)|\\"([^"\\\n]+))/g;

/** A label, a sign that gives it a value, and the value. */
export const ASSIGNMENTS: Detector[] = [
  ...Object.entries(SECRET_LABELS).flatMap(([kind, labels]): Detector[] => [
    { kind, cue: CUE, pattern: assignment(labels), accepts: isAssigned },
    {
      kind,
      cue: CUE,
      pattern: CALL,
      // A name in small letters may as well be followed by another name, or by its help.
      accepts: (value, [, name = '']) =>
        kindUnder(name, value) === kind && !(/[a-z]/.test(name) && (isName(value) || /\s/.test(value))),
    },
  ]),
  {
    kind: 'secret',
    cue: CUE,
    pattern: assignment(ANY_KEY),
    accepts: (value, match) => holdsKey(before(match, 48) + match[1], value),
  },
  {
    // With no sign between them, only capitals or a second telling word set a label apart from a sentence.
    kind: 'secret',
    cue: CUE,
    pattern:
      /(?:SECRET|PRIVATE|ACCESS|TOKEN|KEY|(?:secret|private|access)[ -]?(?:key|token)|(?<=^\w{4,32}[ -]?)(?:key|token|access))(?:[ -]?(?:key|code|KEY|TOKEN))?[ -]([\w+/=.-]{12,})/gm,
    accepts: (value, match) =>
      looksLikeKey(value) &&
      !/^[a-z]{3,}-|^[a-z_]+=[^=]/.test(value) &&
      !HARMLESS.test(before(match, 16) + match[0].slice(0, -value.length - 1)),
  },
];

const KEYS = Object.entries({ ...SECRET_LABELS, token: 'authorization', cookie: 'cookie' }).map(([kind, labels]) => ({
  kind,
  pattern: new RegExp(`(?:${labels})${STAGE}$`, 'i'),
}));

/** The kind of secret that `value` is, given that `label` is its key, its name or its column. */
export function kindUnder(label: string, value: string): string | undefined {
  if (!CUE.test(label)) return undefined;
  const kind = KEYS.find(({ pattern }) => pattern.test(label))?.kind;
  if (kind) return holdsSecret(label, value) ? kind : undefined;
  return holdsKey(label, value) ? 'secret' : undefined;
}
