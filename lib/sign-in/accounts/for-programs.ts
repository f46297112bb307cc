import { decodeJwt, jwtVerify } from 'jose';
import * as z from 'zod';
import { Failure } from '../../core/failure.ts';
import { parseJson } from '../../core/json.ts';
import { isNamedBy } from '../../core/principal.ts';
import { ALL_SERVICES } from '../../core/service.ts';
import { ACCOUNT_PATHS, tokenRequest } from '../../identity/credentials/personal.ts';
import type { Verify } from '../../identity/verify.ts';
import type { Middleware } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import type { Accounts } from './accounts.ts';
import { ownMetadata } from './third-party.ts';

const sweepRequest = z.object({ principal: z.string() });

/** The routes that no person looks at. */
export function accountRoutes({ options, signIns }: Site, accounts: Accounts, verify: Verify): Middleware {
  const { origin } = options;
  const { services, assertionKey } = options.accounts;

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
    const account = await accounts.usable(party, principal.id, asked.refused);
    return { token: account?.tokens.access ?? null, since: account?.since };
  }

  /** It needs no sign-in, since it only finishes what a revocation has already decided. */
  async function sweep(body: unknown): Promise<object> {
    const asked = sweepRequest.safeParse(body).data;
    if (!asked) throw new Failure('invalid_request', 'the request names no principal');
    const isLeft = await Promise.all(services.map((party) => accounts.sweep(party, asked.principal)));
    return { notRevoked: services.filter((_, index) => isLeft[index]).map(({ service }) => service) };
  }

  const routes: Record<string, (body: unknown) => object | Promise<object>> = {
    [`POST ${ACCOUNT_PATHS.token}`]: handOutToken,
    [`POST ${ACCOUNT_PATHS.sweep}`]: sweep,
    [`GET ${ACCOUNT_PATHS.client}`]: () => ({
      client_id: origin + ACCOUNT_PATHS.client,
      ...ownMetadata(origin + ACCOUNT_PATHS.connected),
    }),
  };

  return async (context, next) => {
    const route = routes[`${context.method} ${context.path}`];
    if (!route) return next();
    context.set('cache-control', 'no-store');
    context.body = await route(parseJson(context.state.body ?? ''));
  };
}
