import { after, before, type Detector } from './detector.ts';
import { HARMLESS, SECRET_LABELS } from './labels.ts';
import { isLiteral, isName, looksChosen, looksOpaque } from './values.ts';

const STAGE = String.raw`(?:[_-](?:prod|production|staging|dev|test|old|new|value|\d{1,2}))?`;
/** Labels that are everyday words too, as in `secret: alertmanager-main` and `first pass: done`. */
const EVERYDAY = /(?:^|[^\w-])(?:secret|token|pass|pw|auth|credentials?)$|secret_?id$/i;

// One short pattern spares most text the long ones.
const CUE = /pass|pw|secret|token|cred|auth|psk|key|cookie|identif|kennw|se[nñ]|пароль|密码|パス/i;
const GAP = String.raw`[ \t\u00a0]{0,32}`;
// A quote, Markdown's emphasis or a tag may close the label: "password":, **Password:** and <b>Password:</b> alike.
const CLOSE = String.raw`\*{1,2}|__|<\/\w{1,6}>`;
const SIGN = String.raw`(?:\\?["'\x60]\]?|${CLOSE})?${GAP}(?:=>|:=|=(?!=)|:(?!:)|：)(?:(?:${CLOSE})(?=\s))?${GAP}`;
const LINKS = [
  String.raw`${SIGN}(?:[|>]-?\r?\n[ \t]{1,32})?`,
  // A variable in Kubernetes, an XML element, a flag, and a quoted value in SQL or a sentence.
  String.raw`["']?\r?\n${GAP}value:${GAP}`,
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
  if (EVERYDAY.test(label)) return looksOpaque(value) || looksChosen(value) || /^\d{6,}$/.test(value);
  // A secret is also a thing with a name, in Kubernetes and in every secret store.
  return !(/(?<!client.?)secret$|credentials?$/i.test(label) && /[-/]/.test(value) && isName(value));
}

function isAssigned(value: string, match: RegExpExecArray): boolean {
  const label = before(match, 16) + match[1];
  const lead = match[0].slice(0, -value.length);
  // /etc/passwd: and arn:aws:secretsmanager:…:secret:name
  if (/^(?:\/passwd|:secret):/.test(before(match, 1) + lead)) return false;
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

/** A label, a sign that gives it a value, and the value. */
export const ASSIGNMENTS: Detector[] = Object.entries(SECRET_LABELS).map(([kind, labels]) => ({
  kind,
  cue: CUE,
  pattern: new RegExp(`(${labels})${STAGE}(?:${LINKS.join('|')})(?:${QUOTED}|${BARE})`, 'gi'),
  accepts: isAssigned,
}));

const KEYS = Object.entries({ ...SECRET_LABELS, token: 'authorization', cookie: 'cookie' }).map(([kind, labels]) => ({
  kind,
  pattern: new RegExp(`(?:${labels})${STAGE}$`, 'i'),
}));

/** The kind of secret that `value` is, given that it stands under `key` in JSON or in a table. */
export function kindUnder(key: string, value: string): string | undefined {
  const kind = CUE.test(key) ? KEYS.find(({ pattern }) => pattern.test(key))?.kind : undefined;
  return kind && holdsSecret(key, value) ? kind : undefined;
}
