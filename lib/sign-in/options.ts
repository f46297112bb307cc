import type { Principal } from '../core/principal.ts';
import type { Service } from '../core/service.ts';
import type { Telemetry } from '../core/telemetry.ts';
import type { Issuer } from '../identity/issuer.ts';
import type { KmsKey } from '../platform/aws/kms-key.ts';
import type { Table } from '../platform/aws/table.ts';
import type { AccountOptions } from './accounts/services.ts';
import type { VerdictOptions } from './approvals/requests.ts';
import type { TeamProvider } from './oauth/team-provider.ts';
import type { RecordAction } from './pages/site.ts';

/** What an assistant can ask to use: a token's audience, and the services behind it. */
export interface Audience {
  url: string;
  /** As it reads in "Allow Claude to use …?". */
  name: string;
  services: readonly Service[];
}

export interface SignInOptions {
  /** The gateway's origin, which is our issuer. */
  origin: string;
  endpoints: readonly Audience[];
  /** The endpoint of a client that names none. */
  defaultResource: string;
  scope: string;
  /** How long a sign-in lasts. */
  signInSeconds: number;
  teamProvider: TeamProvider;
  grants: Table;
  callers: Table;
  accounts: AccountOptions;
  verdicts: VerdictOptions;
  recordAction: RecordAction;
  key: KmsKey;
  /** Ids that assistants were given for the provider. They work here too, without registering. */
  clientIds: readonly string[];
  /** Where clients' metadata documents may be fetched from. */
  clientHosts: readonly string[];
  /** The groups that grant something. They come first when a token cannot hold all of a person's. */
  grantingGroups: readonly string[];
  /** The client as which the other Lambdas exchange tokens, and where, if they do. */
  exchange?: { clientId: string; issuer: Issuer } | undefined;
  /** Whether any owner's notes are granted to the principal. */
  readsNotes(principal: Principal): boolean;
  /** Whom a refused person should ask. */
  contact: string;
  telemetry: Telemetry;
}
