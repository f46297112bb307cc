import type { ApiAccess, Secret } from '../../lib/core/api.ts';
import { Failure } from '../../lib/core/failure.ts';
import { type Channel, channelTo } from '../../lib/identity/credentials/channel.ts';
import { bearerProof, NO_PROOF, type Proof } from '../../lib/identity/credentials/proof.ts';
import type { StoredSecret } from '../../lib/platform/aws/secrets.ts';
import type { AwsAccess } from '../../lib/platform/aws/signed.ts';
import { thirdParty } from '../../lib/sign-in/accounts/third-party.ts';
import { type Browse, signInOperator } from './operator-sign-in.ts';

/** A command has no caller to name, so it sends the operator's own token for that server, if this variable holds one. */
export function tokenVariable(service: string): string {
  return `LOCK_TOKEN_${service.toUpperCase().replaceAll('-', '_')}`;
}

async function operatorsAws(): Promise<AwsAccess> {
  const { region, credentials } = await (await import('./aws-config.ts')).awsConfig({});
  return { region, credentials: await credentials() };
}

/** The Lambdas' own way to a server, with the secrets of the operator's shell. With `browse`, they may be asked to sign in. */
export function operatorChannel(service: string, api: ApiAccess, browse?: Browse): Promise<Channel> {
  const hint = `The ${service} server needs it to list its tools.`;

  function secretNamed({ secret }: Secret): StoredSecret {
    async function read(): Promise<string> {
      const value = process.env[secret]?.trim();
      if (value) return value;
      throw new Failure('invalid_input', `the environment variable ${secret} is not set`, { hint });
    }
    return { read, forget: () => undefined };
  }

  async function ownProof(): Promise<Proof> {
    const variable = tokenVariable(service);
    const token = process.env[variable]?.trim();
    const party = thirdParty(service, api, true, secretNamed);
    if (!token && party && browse) {
      const why = `To list the tools of ${service}, sign in at this address. Or stop, and set ${variable} to a token.`;
      return bearerProof((await signInOperator(party, (url) => browse(url, why))).tokens.access);
    }
    if (!token) return NO_PROOF;
    if (/^[ -~]+$/.test(token)) return bearerProof(token);
    throw new Failure('invalid_input', `the environment variable ${variable} is not one line of ASCII`, { hint });
  }

  return channelTo<undefined>(api, { secretNamed, aws: operatorsAws, ownProof })(undefined);
}
