export interface SampleAccount {
  id: string;
  kind: 'person' | 'service';
  groups: string[];
}

export const ACCOUNTS: readonly SampleAccount[] = [
  { id: 'oncall-dev', kind: 'person', groups: ['oncall'] },
  { id: 'platform-dev', kind: 'person', groups: ['oncall', 'platform'] },
  { id: 'nightly-job', kind: 'service', groups: ['oncall'] },
];

/** The client as which the MCP Lambda exchanges tokens. */
export const EXCHANGE_CLIENT = 'notes-mcp-server';

/** The client as which the sign-in Lambda signs people in. */
export const SIGN_IN_CLIENT = 'notes-mcp-sign-in';

/** Of all the confidential clients. It guards nothing: the local issuer lets anyone on this machine be any account. */
export const LOCAL_CLIENT_SECRET = 'local-secret';

export function findAccount(id: unknown): SampleAccount | undefined {
  return ACCOUNTS.find((account) => account.id === id);
}
