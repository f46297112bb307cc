/** The words that announce a secret, by kind. */
export const SECRET_LABELS = {
  password:
    '(?<!no)pass(?:word|wd|phrase|code|wort)|pwd(?![)])|(?:(?<![a-z])|store|key|ssh|require|db|bind|root)p(?:ass|w)|' +
    'identified(?= [bw][\\w ]{1,36}\x27)|kennwort|contraseña|senha|mot de passe|пароль|密码|パスワード',
  secret:
    'secret|token|credentials?|(?:(?<![a-z])|master)auth|psk|secret_key_base|secret_?id|key-data|' +
    '(?:api|app|application|access|secret|private|account|auth|master|signing|encryption|license|routing|integration|service)[ _-]?key',
};

/** Labels that end like a secret's, and hold a position in a list, something public or the name of an object. */
export const HARMLESS =
  /(?:(?:next|page|paging|pagination|skip|start|continuation|progress|idempotency)[ _-]?token|(?:existing|pull|tls)[ _-]?secret|(?:pub|public|cache|partition|sort|idempotency|object|host)[ _-]?key)$/i;
