import { type Adapter, type AdapterPayload, errors, type KoaContextWithOIDC } from 'oidc-provider';
import { epochSeconds, type GrantStore } from '../../stores/grants.ts';
import { LIFE } from '../limits.ts';
import type { Middleware } from '../pages/respond.ts';
import type { SignIns } from './sign-ins.ts';

const nothing = async (): Promise<undefined> => undefined;

/** oidc-provider gets no browser session: every sign-in asks for consent, and goes to the provider. */
const FORGETFUL: Adapter = {
  upsert: nothing,
  find: nothing,
  findByUid: nothing,
  findByUserCode: nothing,
  consume: nothing,
  destroy: nothing,
  revokeByGrantId: nothing,
};

/** oidc-provider's storage. */
export function adapter(store: GrantStore, signIns: SignIns): (model: string) => Adapter {
  return (model) => {
    if (model === 'Session') return FORGETFUL;
    const records = store<AdapterPayload>(model);
    const grace = model === 'RefreshToken' ? LIFE.spentRefreshToken : 0;
    return {
      ...FORGETFUL,
      // `jti` is the code or token itself. Only clients come with no life of their own.
      upsert: (id, { jti: _, ...payload }, seconds) =>
        records.put(id, payload, epochSeconds() + (seconds ?? LIFE.unusedClient)),
      async find(id) {
        const record = await records.get(id);
        if (!record || model === 'Client') return record?.value;
        const isSpent = model !== 'Grant' && record.usedAt !== undefined && epochSeconds() >= record.usedAt + grace;
        return { ...record.value, jti: id, ...(isSpent && { consumed: record.usedAt }) };
      },
      async consume(id) {
        // `spendRefreshToken` does it for that model.
        if (model === 'RefreshToken') return;
        const grantId = String((await records.get(id))?.value.grantId);
        if (await records.use(id)) return void (await store('Grant').use(grantId));
        await signIns.end(grantId);
        throw new errors.InvalidGrant('used twice at once');
      },
      // A request stays until it expires, so that a second click, a reload or Back can be told how it ended.
      destroy: model === 'Interaction' ? nothing : records.remove,
      // A grant's codes and refresh tokens are of no use without its sign-in, and expire by themselves.
      revokeByGrantId: signIns.end,
    };
  };
}

/**
 * Spends a refresh token last of all. oidc-provider would do so before it stores and signs the new tokens, and after a
 * fault there the assistant's next try would look like a theft.
 */
export function spendRefreshToken(store: GrantStore): Middleware {
  return async (context, next) => {
    await next();
    const rotated = (context as Partial<KoaContextWithOIDC>).oidc?.entities.RotatedRefreshToken;
    if (rotated && context.status === 200) await store('RefreshToken').use(rotated.jti);
  };
}
