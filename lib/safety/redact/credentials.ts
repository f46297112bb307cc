import { before, type Detector } from './detector.ts';
import { HARMLESS, IDENTIFIES } from './labels.ts';
import { isLiteral, looksChosen, looksOpaque, looksSecret } from './values.ts';

const KEY_LABEL = '[A-Z\\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----';
// Between the lines of a key that is indented, quoted, commented out or held in a JSON string.
const LINE_BREAK = String.raw`(?:[\s>#]|\\[nr]){1,64}`;
const KEY_HEADER = String.raw`(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,80}`;
const KEY_WITHOUT_END = String.raw`-----BEGIN ${KEY_LABEL}(?:${LINE_BREAK}${KEY_HEADER}){0,2}(?:${LINE_BREAK}[A-Za-z\d+/=]{16,})+(?:\r?\n[A-Za-z\d+/=]+$)?`;
const PUTTY_LINES = String.raw`(?:[A-Za-z\d+/=]+${LINE_BREAK}){0,200}Private-(?:MAC|Hash): [\da-f]*|[A-Za-z\d+/=]+(?:${LINE_BREAK}[A-Za-z\d+/=]{16,})*`;

/** Credentials that have no format of their own, known by where they stand. */
export const CREDENTIALS: Detector[] = [
  {
    kind: 'private-key',
    pattern: new RegExp(`-----BEGIN ${KEY_LABEL}(?:(?!-----BEGIN)[^])*?-----END ${KEY_LABEL}`, 'g'),
    // Prose that names both marker lines holds no key.
    accepts: (block) => /[A-Za-z\d+/]{16}|-----\s+[A-Za-z\d+/=]+\s+-----END/.test(block),
  },
  { kind: 'private-key', pattern: new RegExp(KEY_WITHOUT_END, 'gm') },
  // PuTTY's format. The lines before these are public.
  { kind: 'private-key', pattern: new RegExp(String.raw`Private-Lines: \d{1,3}${LINE_BREAK}(${PUTTY_LINES})`, 'g') },
  {
    // scheme://user:password@host. A password may hold an @, so it runs to one that a dotted host follows, or the last.
    kind: 'password',
    pattern:
      /:\/\/[^\s:/?#"<>]{0,128}:(?!\d{1,5}[/?#,])((?:(?!:\/\/)[^\s"<>`]){1,256}?)(?=@(?:[\w-]{1,63}[.:][^\s@/"]{1,255}\/|[\w[$<{][^\s@"]{0,255}(?![^\s"])|[\w-]{1,63}\/[^\s@"]{255}))/g,
    accepts: (value) => isLiteral(value) && !value.startsWith('}}'),
  },
  // A token in place of the user, as in a Git remote or a Sentry address.
  { kind: 'token', pattern: /:\/\/([\w-]{20,256})(?=@)/g, accepts: looksOpaque },
  {
    // A user and a password with no scheme: system/…@ORCL, app:…@tcp(db).
    kind: 'password',
    pattern: /[:/](?<=(?<![^\s"'`=:])\w{1,32}[:/])(?<!mailto:)([^\s"'`:/]{6,128})(?=@[\w/(])/g,
    accepts: (value) => looksSecret(value) || looksChosen(value),
  },
  {
    // The same after a flag that takes both. `docker run -u 1000:1000` and `date -u +%H:%M` share it.
    kind: 'password',
    cue: /curl |smb/,
    pattern: /\s(?:-[sSkfLiv]{0,4}[uU]|--user|--proxy-user)[ =]?["']?(?![+<])[^\s:%"']{0,64}[:%](?!\/\/)([^\s"'`\\]+)/g,
    accepts: (value) => isLiteral(value) && !/^\d{1,5}$|^[A-Z]+$/.test(value),
  },
  {
    // After a user, -p gives a password, though a word that stands apart from it may name a database.
    kind: 'password',
    pattern: / -p(?!assw|ath) ?["']?(?!-)([^\s"'`\\]{5,})/gi,
    accepts: (value, match) =>
      looksSecret(value) ||
      (/ -u[^\n|]*$/i.test(before(match, 64)) && (/^ -p\S/.test(match[0]) ? isLiteral(value) : looksChosen(value))),
  },
  {
    kind: 'token',
    pattern:
      /authorization[\\"'*]{0,2} ?[:=][ \t*\\"'`]{0,8}(?:[a-z-]{3,16} (?:token=)?)?(?!token=)([\w.~+/=:-]{6,})/gi,
    accepts: (value) => looksOpaque(value) || looksChosen(value),
  },
  {
    kind: 'cookie',
    pattern: /\bcookie:[ \t]{0,8}([\w.-]{1,64}=[^\s;"'`\\]+(?:; ?[\w.-]{1,64}=[^\s;"'`\\]+)*)/gi,
    accepts: (cookies) => cookies.split(/[;=]/).some((part) => looksOpaque(part) || looksChosen(part)),
  },
  // The signature of a pre-signed address, and a key in a query string.
  { kind: 'token', pattern: /[?&](?:sig|(?:x-\w{3,4}-)?signature|key|code)=([\w%+/=-]{20,})/gi, accepts: looksOpaque },
  {
    // A variable of any name, if its value is long and random in both cases, as ids seldom are.
    kind: 'secret',
    pattern: /=(?<=(?:^|\s)([A-Za-z_]\w{0,40}) ?=) ?["']?([A-Za-z\d]{32,})(?![^\s"';])/g,
    accepts: (value, [, name = '']) =>
      /[a-z]/.test(value) &&
      /[G-Z]/.test(value) &&
      /\d/.test(value) &&
      looksSecret(value) &&
      !IDENTIFIES.test(name) &&
      !HARMLESS.test(name),
  },
  // A hash that can be cracked, as in /etc/shadow and .htpasswd.
  { kind: 'password', pattern: /\$(?:[156789y]|2[abxy]|apr1|argon2i?d?|scrypt|pbkdf2[\w-]{0,8})\$[\w./+=,$]{20,}/g },
  {
    // A user and a password with a slash between, after an address or a label for both: `10.0.0.1 (admin/…)`.
    kind: 'password',
    cue: /\w\/\S/,
    pattern:
      /(?:\d\.\d{1,3}[ ,(]{1,2}|\/(?:pwd?|pass(?:wd|word)?)[ :(]{1,2}(?:[\d.]{7,15}\/)?)[a-z]{3,16}\/([^\s/,()]{7,64})(?![^\s,)])/gi,
    accepts: (value) => /[A-Z]/.test(value) && (looksSecret(value) || looksChosen(value)),
  },
];
