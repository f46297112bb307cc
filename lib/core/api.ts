/** Stands for a value that is read when it is needed, and never stored. */
export interface Secret {
  secret: string;
}

/** An OAuth client that gets tokens in its own name (RFC 6749 §4.4). */
export interface MachineClient {
  tokenUrl: string;
  clientId: string;
  secret: Secret;
  scopes?: readonly string[];
}

/** An OAuth client that gets each person's own token. For a remote MCP server, what is left out is discovered. */
export interface PersonalClient {
  /** Its query is kept, for a parameter that the third party wants besides OAuth's own. */
  authorizeUrl?: string;
  tokenUrl?: string;
  /** Where tokens are taken back (RFC 7009), if the third party's metadata does not say. */
  revokeUrl?: string;
  clientId?: string;
  secret?: Secret;
  scopes?: readonly string[];
}

/** How an API learns who is calling. It is never the assistant's token. */
export type Credential =
  | 'caller'
  | 'none'
  | { header: string; value: Secret }
  | { clientCredentials: MachineClient }
  | { aws: string }
  | { eks: string }
  | { personal: PersonalClient };

/** In PEM. A config gives a file's path where a plan holds the file's certificates. */
export interface Tls {
  /** The authority that signed the server's certificate. No other is then trusted. */
  ca?: string | Secret;
  /** The client's certificate, for a server that demands one. */
  cert?: string | Secret;
  key?: Secret;
}

/** How a service reaches its API or its remote server, on one stage. */
export interface ApiAccess {
  url: string;
  credential: Credential;
  /** Allows `http` beyond loopback, for a private network. */
  plaintext?: boolean;
  /** Sent with every request. Neither a tool nor the model can change them. */
  headers?: Record<string, string | Secret>;
  tls?: Tls;
}

function credentialSecret(credential: Credential): Secret | undefined {
  if (typeof credential === 'string') return undefined;
  if ('header' in credential) return credential.value;
  return 'clientCredentials' in credential ? credential.clientCredentials.secret : undefined;
}

export function personalClient(api: Pick<ApiAccess, 'credential'> | undefined): PersonalClient | undefined {
  return typeof api?.credential === 'object' && 'personal' in api.credential ? api.credential.personal : undefined;
}

function secretNames(values: (string | Secret | undefined)[]): string[] {
  return values.flatMap((value) => (typeof value === 'object' ? value.secret : []));
}

/** The names of the secrets that a request to this API needs. */
export function requestSecrets({ credential, headers = {}, tls = {} }: Omit<ApiAccess, 'url'>): string[] {
  return secretNames([credentialSecret(credential), ...Object.values(headers), ...Object.values(tls)]);
}

/** The names of the secrets that the sign-in Lambda needs to connect people's accounts. */
export function connectSecrets(api: ApiAccess | undefined): string[] {
  const client = personalClient(api);
  return client ? secretNames([client.secret, ...Object.values(api?.tls ?? {})]) : [];
}

/** The headers that the config sets, in lower case. */
export function configuredHeaders({ credential, headers = {} }: Omit<ApiAccess, 'url'>): string[] {
  const keyed = typeof credential === 'object' && 'header' in credential ? [credential.header] : [];
  return [...keyed, ...Object.keys(headers)].map((name) => name.toLowerCase());
}
