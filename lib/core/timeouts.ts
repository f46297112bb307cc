/**
 * How long each kind of work may take, in milliseconds. Each is shorter than the work that waits for it, so that an
 * error can name the part that was slow. Tests set their own.
 */
export const TIMEOUTS = {
  /** One of a tool's rules. */
  rule: 1000,
  /** A schema's `pattern` is someone else's regular expression, and some take for ever on the wrong text. */
  validation: 2000,
  /** A message to a remote server that has no answer to wait for. */
  notification: 2000,
  /** The hook that is told of a request for approval. The assistant waits to hear whether it was. */
  hook: 2000,
  clientDocument: 2500,
  aws: 3000,
  issuer: 3000,
  /** The metadata of a third party. */
  discovery: 4000,
  /** What one search spends on notes that have no index which this release can read. */
  indexing: 4000,
  /** A job's token request, passed on to the provider. */
  relay: 5000,
  notesApi: 5000,
  /** The call itself must still fit in the gateway's time after it. */
  preview: 8000,
  /** Giving up on a refresh that the server then completes would lose the new token, and sign the person out. */
  tokenEndpoint: 8000,
  /** Another instance's refresh or sign-in, whose result this one shares. */
  otherInstance: 8000,
  /** Room for the sign-in Lambda's cold start, and a call to the provider behind it. */
  ownIssuer: 8000,
  /** Room for that Lambda's cold start and a refresh. */
  accountToken: 11_000,
  api: 12_000,
  tool: 14_000,
  /** A second more than the MCP Lambda's own timeout. */
  mcpLambda: 16_000,
  /** All of one call's exchanges with a remote server. */
  remoteServer: 20_000,
};

/** How long we wait before we ask again, in milliseconds. */
export const PAUSES = {
  /** Between two fetches of an issuer's keys, however many unknown key ids arrive. */
  keys: 1000,
  /** After a wiki's first failure. It doubles with each. */
  wiki: 250,
};
