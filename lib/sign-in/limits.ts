const MINUTE = 60;
const DAY = 86_400;

/** How long each thing lasts, in seconds. */
export const LIFE = {
  /** From the consent page to the return from the provider. A first sign-in may set a password and a second factor. */
  trip: 30 * MINUTE,
  code: MINUTE,
  accessToken: 10 * MINUTE,
  /** Assistants refresh twice at once, and retry when a reply is lost. */
  spentRefreshToken: MINUTE,
  /** Of a person's groups, when the provider gives us no way to read them again. */
  unconfirmedGroups: 60 * MINUTE,
  unusedClient: 7 * DAY,
  /** From the client's latest sign-in. */
  usedClient: 365 * DAY,
} as const;

/** Of a request's body or query, and of a client's metadata document. */
export const MAX_REQUEST_BYTES = 16 * 1024;
export const MAX_REDIRECTS = 20;
export const MAX_REDIRECT_LENGTH = 512;
export const MAX_NAME_LENGTH = 80;
/** Of the groups in an access token. API Gateway takes 10,240 bytes of headers in all. */
export const MAX_GROUPS_BYTES = 4000;
