/** The words that announce a secret, by kind. */
export const SECRET_LABELS = {
  password:
    '(?<!no)pass(?:word|wd|phrase|code|wort)|pwd(?![)])|(?:(?<![a-z])|store|key|ssh|require|db|bind|root)p(?:ass|w)|' +
    'identified(?= [bw][\\w ]{1,36}\x27)|kennwort|contraseña|senha|mot de passe|пароль|密码|パスワード|비밀번호|패스워드|비번|암호',
  secret:
    'secret|token|credentials?|(?:(?<![a-z])|master)auth|psk|secret_key_base|secret_?(?:id|string|binary)|key-data|' +
    '(?:api|app|application|access|secret|private|account|auth|master|signing|encryption|license|routing|integration|service)[ _-]?key',
};

/** Any vendor's variable. Its name alone does not tell a credential from the key of a cache or a table. */
export const ANY_KEY = 'key|salt|private|access|login|api';

const POSITIONS = 'next|page|paging|pagination|skip|start|continuation|progress|idempotency|public|sync';
const KEYS_OF_THINGS =
  'pub|public|publishable|site|host|ssh|gpg|kms|cache|partition|sort|range|hash|row|primary|foreign|unique|shard|lock|lookup|' +
  'idempotency|correlation|dedup|deduplication|aggregation|group|incident|alert|issue|project|message|record|entity|object|file|s3|' +
  'next|start|end|evaluated|duplicate|missing|unknown';

/** Labels that end like a secret's, and hold a position in a list, something public, a digest or the name of an object. */
export const HARMLESS = new RegExp(
  `(?:(?:${POSITIONS})[ _-]?token|(?:existing|pull|tls)[ _-]?secret|(?:${KEYS_OF_THINGS})[ _-]?key|(?:checksum|hash|sha256)[/ ][\\w .-]{1,48})$`,
  'i',
);

/** Labels of what a model must be able to send back, however random it looks. */
export const IDENTIFIES = new RegExp(
  `(?:ids?|name|cursor|etag|next|after|before|continue|marker|hash|digest|nonce|(?:${POSITIONS})[ _-]?token)$`,
  'i',
);
