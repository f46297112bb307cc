import type { Config } from '../../lib/config/config.ts';
import { type Stage, urlOn } from '../../lib/config/plan.ts';
import { type ApiAccess, personalClient, requestSecrets } from '../../lib/core/api.ts';
import { clip } from '../../lib/core/clip.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { Definition } from '../../lib/core/lock.ts';
import { LAST_OLD } from '../../lib/core/rpc/message.ts';
import { TIMEOUTS } from '../../lib/core/timeouts.ts';
import { connectPeer, disconnect, listTools, notify } from '../../lib/gateway/upstream/remote/client.ts';
import { NoResult } from '../../lib/gateway/upstream/remote/exchange.ts';
import type { Peer } from '../../lib/gateway/upstream/remote/peer.ts';
import { type Channel, channelTo } from '../../lib/identity/credentials/channel.ts';
import { bearerProof, NO_PROOF, type Proof } from '../../lib/identity/credentials/proof.ts';
import type { HeldGrant } from '../../lib/identity/oauth-client/code-flow.ts';
import type { AwsAccess } from '../../lib/platform/aws/signed.ts';
import { Moved } from '../../lib/platform/http/faults.ts';
import { SendError } from '../../lib/platform/http/send.ts';
import type { RemoteService } from '../../lib/services/declaration.ts';
import { type ThirdParty, thirdParty } from '../../lib/sign-in/accounts/third-party.ts';
import type { Given } from './lock-file.ts';
import { environmentSecrets } from './operator-access.ts';
import { type Browse, signInOperator } from './operator-sign-in.ts';

/** A command has no caller to name, so it sends the operator's own token for that server, if this variable holds one. */
function tokenVariable(service: string): string {
  return `LOCK_TOKEN_${service.toUpperCase().replaceAll('-', '_')}`;
}

async function operatorsAws(): Promise<AwsAccess> {
  const { region, credentials } = await (await import('./aws-config.ts')).awsConfig({});
  return { region, credentials: await credentials() };
}

type SignIn = (party: ThirdParty, why: string) => Promise<HeldGrant>;

/** The Lambdas' own way to a server, with the secrets of the operator's shell. With `signIn`, they may be asked to sign in. */
function operatorChannel(service: string, api: ApiAccess, signIn?: SignIn): Promise<Channel> {
  const hint = `The ${service} server needs it to list its tools.`;

  const secretNamed = environmentSecrets(hint);

  async function ownProof(): Promise<Proof> {
    const variable = tokenVariable(service);
    const token = process.env[variable]?.trim();
    const party = thirdParty(service, api, true, secretNamed);
    if (!token && party && signIn) {
      const why = `To list the tools of ${service}, sign in at this address. Or stop, and set ${variable} to a token.`;
      return bearerProof((await signIn(party, why)).tokens.access);
    }
    if (!token) return NO_PROOF;
    if (/^[ -~]+$/.test(token)) return bearerProof(token);
    throw new Failure('invalid_input', `the environment variable ${variable} is not one line of ASCII`, { hint });
  }

  return channelTo<undefined>(api, { secretNamed, aws: operatorsAws, ownProof })(undefined);
}

async function fetchTools(name: string, { api }: RemoteService, stage: Stage, signIn?: SignIn): Promise<Definition[]> {
  const url = urlOn(stage, name, api);
  const peer: Peer = {
    who: `the ${name} server`,
    url,
    channel: await operatorChannel(name, { ...api, url }, signIn),
    deadline: performance.now() + TIMEOUTS.remoteServer,
  };
  try {
    Object.assign(peer, await connectPeer(peer, LAST_OLD));
    await notify(peer, 'notifications/initialized');
    return await listTools(peer, () => true);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const words = error instanceof NoResult && error.error ? `: ${clip(String(error.error.message), 200)}` : '';
    const variables = [
      ...requestSecrets(api),
      ...(api.credential === 'caller' || personalClient(api) ? [tokenVariable(name)] : []),
    ];
    const check =
      error.cause instanceof Moved
        ? `It leads to ${error.cause.message}: if that is the server, make it the "url".`
        : `Check ${url} and ${variables.join(', ') || 'its "credential"'}.`;
    const remedy = error.cause instanceof SendError ? error.cause.tls?.remedy : undefined;
    const hint = `${remedy ?? check} With --service NAME, "lock" asks no other server.`;
    throw new Failure(error.code, error.message + words, { hint });
  } finally {
    await disconnect(peer);
  }
}

/** What the remote servers list now: all of them, or the one named. */
export async function askServers(
  { services }: Config,
  stage: Stage,
  only?: string,
  browse?: Browse,
  port = 0,
): Promise<Given> {
  // One after the other, since they may share a port.
  let last: Promise<HeldGrant> | undefined;
  const signIn: SignIn | undefined =
    browse &&
    ((party, why) => {
      last = Promise.resolve(last).then(() => signInOperator(party, why, browse, port));
      return last;
    });
  const asked = Object.entries(services).flatMap(([name, options]) =>
    options.kind === 'remote' && (only ?? name) === name
      ? [fetchTools(name, options, stage, signIn).then((tools) => [name, tools])]
      : [],
  );
  return Object.fromEntries(await Promise.all(asked));
}
