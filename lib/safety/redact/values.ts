/** What a runbook writes where a secret would go. */
const STAND_INS = [
  // A variable or a template: <password>, [redacted: …], {{ template }}, $(command), ${NAME}, %NAME%, $NAME, !Ref
  /^(?:[<[{(](?!(?=[^{].*\d)[^\s"':]*[^\s"':>\]}),.;]$)|&lt;|[#%][({]|%\w[\w()]*%$|%-?\d*[sv\d]$|[!&*][A-Z]?[A-Za-z_]{2,12}(?:64)?$|\\?\$(?:env:\w+|[A-Z_][A-Z\d_]*|[A-Z]?[a-z_]+(?:[A-Z][a-z_]{2,})*|\d)(?![\w$!@#%^&*]))|^\\?\$[({]|\$[({][\w ]{3}|[_-]\$[A-Z_]{3}/,
  // A blank to fill in: ****, xxxx, ..., your-token-here
  /^(?:[^A-Za-z\d\u00c0-\u1fff\u3040-\ud7ff]|[xy])*$|x{5}|\*{4}|\.{3}$|…$|^(?:your|replace|insert|enter)(?:[-_ ][a-z]+)+$|^[a-z_-]+[-_](?:here|value)$|^[a-z]{2,6}_$|^\.\*/i,
  // The name of a secret: DB_PASSWORD, db-password, apiKey
  /^(?:[A-Z]+(?:_[A-Z]+)+|PASSWORD|SECRET|TOKEN|CHANGEME|(?:[a-z]+[_-])*(?:password|token)|pass|(?:api|access|secret)-key|[a-z][a-z\d_]*(?:_pass|_secret|_key|Password|Secret|Token|Key))$/,
  // The id of a GPG key, an anchor, or a time
  /(?:^|\/)0x[\dA-F]{8,40}\b|^[~#][a-z#-]*$|^\d{4}-\d\d-\d\d[T ]\d\d:[\d:.Z+-]+$/,
  // A keyword, or a password manager
  /^(?:true|false|yes|no|on|off|null|nil|none|n\/a|undefined|empty|unset|required|optional|(?:en|dis)abled|str(?:ing)?|redacted|placeholder|hidden|masked|todo|tbd|unchanged|expired|invalid|bearer|basic|read|write|[ehr]s256|1password|lastpass|bitwarden|keepass|vault)$/i,
  // Where it is kept: a path, an address, an ARN or a file
  /^(?:[~.]{1,2}\/|\/[a-z][a-z_.-]+(?:\/|$)|[a-z][a-z\d+]*:\/\/|(?:arn|vault|ssm|env|file):|secret\/|id_(?:rsa|ed25519)$)/,
  /^@?[\w./-]+\.(?:key|pem|crt|pub|p12|pfx|jks|gpg|enc|env|txt|json|ya?ml|conf|xml|csv|log|md|png|pdf|sh|gz|zip)$/,
  // Code that reads or makes it: var.name, SecureRandom.hex(16), Get-Credential, a command with its flags
  /^(?:process|os|env|var|local|data|module|secrets|config|settings|self|this|args|req|request)\.[A-Za-z_]|^(?:[a-z]+_\w+)?\.[a-z][A-Za-z_.]{3,}(?:$|\|)/,
  /^[\w.:]*[a-z]{3}\d{0,3}[([](?:[\w.:$]*(?:[(),\]]|$)|[{"'])|^(?:Get|New|Read|ConvertTo)-[A-Z]|^`?[a-z][\w-]* (?:.* )?(?:--?[a-z]|\| )|^`[a-z]+ |^EN[CV]\[/,
];

/** Whether a value is itself, and does not stand for something else. Here and below, its start decides. */
export function isLiteral(value: string): boolean {
  const start = value.slice(0, 256);
  return !(STAND_INS.some((shape) => shape.test(start)) || isFiller(start)) || isNoise(start);
}

/** An example's `ghp_xxxxxxxxxxxx`, or a key of zeros. */
export const isFiller = (value: string): boolean => /x{12}|X{12}|^[0-]{16,}$/.test(value);

/** Where any value is a secret, only these are not: nothing, one of our marks, or a blank for the reader to fill in. */
export const isBlank = (value: string): boolean =>
  /^\s*(?:|\[(?:redacted|cut): [^\]]*\]|\[[a-z: -]*|<[^<>]*>|\$?\{\{.*\}\}|\$\{\w+\}|\$\(.*\)|\$[A-Z_]+|ENC\[.*\]|[*.…xX]{3,})$/.test(
    value.trimEnd(),
  );

// alertmanager-main, Rotated, webhookSecret, v1.28; oauth2-proxy, kube-system/k8s-certs; 2024-01-15
const NAME =
  /^(?:[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{2,}){0,4}|[A-Z]{2,12}\d?|v?\d{1,4})(?:[-_./ ](?:[A-Z]?[a-z]+|[A-Z]+\d{0,3}|v?\d{1,4}))*(?<!\d(?=!))!?$|^(?:[a-z]{2}|v)[a-z\d]{0,12}(?:[-_./+][a-z\d]{1,11})+$|^\d{4}-\d\d-\d\d/;
export const isName = (value: string): boolean => NAME.test(value.slice(0, 256));

// What often follows each letter from a to z: the 230 commonest pairs, 95% of those in English technical prose.
const FOLLOWERS = `bcdfgiklmnprstuvy aeilosu acehiklorstu adeiorsu acdefgilmnpqrstvwx aefiloru aeghiorsu aeiot
  abcdefglmnoprstvz o eisu adeilostuy aeimops acdefginostuv abcdgiklmnoprstuvwy aeiloprstu u acdegikmnorstuvy
  acehiopstuy acehilorstuy abcdeilmnprst aei aehinos p s e`.split(/\s+/);
const PAIR = /[^-_./]{2}/;

function isOddPair(pair: string): boolean {
  if (!/[A-Z][A-Za-z]|[a-z]{2}/.test(pair)) return !/\d\d|(.)\1/.test(pair);
  const lower = pair.toLowerCase();
  return !FOLLOWERS[lower.charCodeAt(0) - 97]?.includes(lower.charAt(1));
}

/** A long key of every sign, as WordPress makes them, looks like a template or a command here and there by chance. */
function isNoise(value: string): boolean {
  return value.length >= 40 && !/[a-z]{6}|[A-Z]{8}/.test(value) && new Set(value.match(/[!-/:-@[-`{-~]/g)).size >= 10;
}

/** Of neighbouring characters, about three pairs in four are odd in random text, and one in five in a name. */
function looksGenerated(value: string): boolean {
  if (!/^[!-~]{8,}$/.test(value) || isName(value)) return false;
  const pairs = Array.from(value.slice(0, 48), (_, at) => value.slice(at, at + 2)).filter((pair) => PAIR.test(pair));
  return pairs.filter(isOddPair).length >= Math.max(5, pairs.length * 0.4) && isLiteral(value);
}

/** As people make up passwords: hunter2, Summer2024!. Not a standard, a hash, a path, a version or a mailbox. */
export function looksChosen(value: string): boolean {
  const isOther =
    /^(?:base|sha|aes|rsa|o?auth|argon|pbkdf|rfc|ed)\d|^[\da-f-]+$|^[a-z-]+\/|\d\.\d|@.*\.[a-z]+$|^[a-z_]{3,}@[%a-z-]+$/i;
  const isWorded = /^(?=.*[a-z]{2})(?=.*(?:\d|[!@#$%^&*].))[!-~]{7,64}$/i.test(value.slice(0, 65));
  return isWorded && !isName(value) && !isOther.test(value) && isLiteral(value);
}

/** A hash or a UUID is a secret only right after a label. */
export const looksOpaque = (value: string): boolean => /^[\da-f][\dxa-f-]{19,}$/i.test(value) || looksGenerated(value);

/** Long enough for a key, and generated in whole or in part: `sk_4f9a…`, a hash, a UUID. */
export function looksLikeKey(value: string): boolean {
  const start = value.slice(0, 256);
  if (isNoise(start)) return true;
  if (/^\d{8}T\d{4}/.test(start)) return false;
  const runs = /\s/.test(start)
    ? []
    : (start.match(
        /[A-Za-z\d]{16,}|^[A-Z\d]{12,}$|^[a-z\d]{12,}$|\w{8}(?:-\w{4}){3}-\w{12}|(?:[A-Z\d]{5,8}-){3}[A-Z\d]{5}/g,
      ) ?? []);
  const hasRun =
    runs.some((run) => /\d\D+\d|\d{4}[A-Za-z]|[A-Za-z]\d{4}/.test(run)) && !/[a-z]{3}[/:]/.test(start.slice(0, 16));
  return isLiteral(start) && (hasRun || (start.length >= 16 && looksOpaque(start.replace(/(?<![a-z]{3}) /g, ''))));
}

const IDS = [
  /^[^a-z]*$|^(?:0x)?[\da-f]+$|^[a-z]{2,12}_[A-Za-z\d]+$|^(?:AAAA|sha\d)|X{5}/, // an id, a hash, cus_…, a public key
  /^[a-z]+\d{1,2}$|^[a-z\d]*[-_./@][a-z\d_./@-]*$|\d\.\d+\.|^-[a-z]/, // a program, a pod, a version, flags
  /(?:^|[-_./#])[a-z]{4,}(?:$|[-_./&])|[/_-]\$$/, // a path, known by a word in it
  /^\/\/|%[\dA-Z]{1,2}%|%2[\dA-F].*%|^[a-z_]{3,}@|@[\w.-]+\.[a-z]+$/, // part of a URL, a mailbox
];

/** For where a value of any kind may stand, an id included. */
export const looksSecret = (value: string): boolean =>
  !IDS.some((shape) => shape.test(value.slice(0, 256))) &&
  (looksGenerated(value) || (/\d.*[!@#$%&*]|[!@#$%&*].*\d/.test(value.slice(0, 64)) && looksChosen(value)));
