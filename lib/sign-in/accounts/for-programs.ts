import { decodeJwt, jwtVerify } from 'jose';
import * as z from 'zod';
import { Failure } from '../../core/failure.ts';
import { parseJson } from '../../core/json.ts';
import { isNamedBy } from '../../core/principal.ts';
import { ALL_SERVICES } from '../../core/service.ts';
import { ACCOUNT_PATHS, type ScopeRemedy, tokenRequest } from '../../identity/credentials/personal.ts';
import { clientMetadata } from '../../identity/oauth-client/discovery.ts';
import type { Verify } from '../../identity/verify.ts';
import type { Middleware } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import type { Accounts } from './accounts.ts';
import { connectedPath, ownMetadata, type ThirdParty } from './third-party.ts';

const sweepRequest = z.object({ principal: z.string(), services: z.array(z.string()).max(100).default([]) });

/** The routes that no person looks at. */
export function accountRoutes({ options, signIns }: Site, accounts: Accounts, verify: Verify): Middleware {
  const { origin } = options;
  const { services, assertionKey } = options.accounts;

  /** MCP's step-up. Scopes that the config lists are a bound, and to ask again for the same ones would go in a circle. */
  async function remedyFor(party: ThirdParty, personId: string, lacks: string[]): Promise<ScopeRemedy> {
    const asked = (await accounts.find(party, personId))?.authority.scopes;
    if (lacks.length > 0 && lacks.every((scope) => asked?.includes(scope))) return 'none';
    if (!party.isRemote || party.config.scopes || lacks.length === 0) return 'config';
    await accounts.want(party, personId, lacks);
    return 'connect';
  }

  /** This route is as public as any, so the Lambda proves itself, and then shows whom it is serving. */
  async function handOutToken(body: unknown): Promise<object> {
    const asked = tokenRequest.safeParse(body).data;
    const party = services.find(({ service }) => service === asked?.service);
    const refusal = new Failure('forbidden', 'only the Lambda that serves a call may ask for its token');
    if (!asked || !party) throw refusal;
    const expected = { issuer: origin, audience: origin + ACCOUNT_PATHS.token, algorithms: ['RS256'] };
    const { payload } = await jwtVerify(asked.assertion, await assertionKey(), expected).catch(() =>
      Promise.reject(refusal),
    );
    const { principal } = await verify(asked.token, ALL_SERVICES).catch(() => verify(asked.token, party.service));
    if (payload.sub !== principal.id || !party.allow.some((holder) => isNamedBy(principal, holder))) throw refusal;
    // An assistant's token outlasts its sign-in by some minutes.
    const { iss, sid } = decodeJwt(asked.token);
    if (iss === origin && !(await signIns.current(String(sid)))) {
      throw new Failure('forbidden', "this assistant's sign-in has ended");
    }
    if (asked.lacks) return { remedy: await remedyFor(party, principal.id, asked.lacks) };
    const account = await accounts.usable(party, principal.id, asked.refused);
    return { token: account?.tokens.access ?? null, since: account?.since };
  }

  /** It needs no sign-in, since it only finishes what a revocation has already decided. */
  async function sweep(body: unknown): Promise<object> {
    const asked = sweepRequest.safeParse(body).data;
    if (!asked) throw new Failure('invalid_request', 'the request names no principal');
    const names = [...new Set([...asked.services, ...(await accounts.known()).map(({ service }) => service)])];
    const isLeft = await Promise.all(names.map((service) => accounts.sweep(service, asked.principal)));
    return { notRevoked: names.filter((_, index) => isLeft[index]) };
  }

  const document = (path: string, metadata: object) => () => ({ client_id: origin + path, ...metadata });
  const routes: Record<string, (body: unknown) => object | Promise<object>> = {
    [`POST ${ACCOUNT_PATHS.token}`]: handOutToken,
    [`POST ${ACCOUNT_PATHS.sweep}`]: sweep,
    // Accounts that release 0.2 connected refresh as this client. No code is redeemed at its redirect.
    [`GET ${ACCOUNT_PATHS.firstClient}`]: document(
      ACCOUNT_PATHS.firstClient,
      clientMetadata('notes-mcp', origin + ACCOUNT_PATHS.connected),
    ),
  };
  for (const { service } of services) {
    const path = `${ACCOUNT_PATHS.client}/${service}`;
    routes[`GET ${path}`] = document(path, ownMetadata(service, origin + connectedPath(service)));
  }

  return async (context, next) => {
    const route = routes[`${context.method} ${context.path}`];
    if (!route) return next();
    context.set('cache-control', 'no-store');
    context.body = await route(parseJson(context.state.body ?? ''));
  };
}
