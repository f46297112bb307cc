// How a command reaches a service's API: with the operator's own variables and AWS credentials.
import type { Secret } from '../../lib/core/api.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { NotesCluster } from '../../lib/core/service.ts';
import { channelTo } from '../../lib/identity/credentials/channel.ts';
import { NO_PROOF } from '../../lib/identity/credentials/proof.ts';
import type { StoredSecret } from '../../lib/platform/aws/secrets.ts';
import type { AwsAccess } from '../../lib/platform/aws/signed.ts';
import { clusterClient } from '../../lib/services/notes/cluster/client.ts';
import type { Cluster } from '../../lib/services/notes/cluster/engine.ts';

/** Deleting a large import's documents is one request. */
const CLUSTER_TIMEOUT_MS = 120_000;

/** @param hint says what needs a variable that is not set */
export function environmentSecrets(hint: string): (secret: Secret) => StoredSecret {
  return ({ secret }) => ({
    async read() {
      const value = process.env[secret]?.trim();
      if (value) return value;
      throw new Failure('invalid_input', `the environment variable ${secret} is not set`, { hint });
    },
    forget: () => undefined,
  });
}

export function operatorCluster({ api, index }: NotesCluster, aws: () => Promise<AwsAccess>): Cluster {
  const secretNamed = environmentSecrets("The notes' OpenSearch cluster needs it.");
  const channel = channelTo<undefined>(api, { secretNamed, aws, ownProof: async () => NO_PROOF });
  const open = () => channel(undefined);
  return { index, request: clusterClient({ url: api.url, open, timeoutMs: CLUSTER_TIMEOUT_MS, isOperator: true }) };
}
