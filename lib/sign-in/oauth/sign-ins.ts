import type { Tokens } from '../../identity/oauth-client/tokens.ts';
import { isRevokedSince } from '../../stores/callers.ts';
import { epochSeconds, type GrantStore } from '../../stores/grants.ts';
import { LIFE } from '../limits.ts';
import type { SignInOptions } from '../options.ts';
import type { Identified } from './identify.ts';
import { type Renew, renewOnce } from './renewal.ts';

/** A person's standing at the provider, which is behind an assistant's grant or a browser's session. */
export interface SignIn {
  person: Identified;
  tokens: Tokens;
  /** In milliseconds. */
  began: number;
  /** When the provider last told the person's groups, in milliseconds. */
  confirmedAt: number;
}

/** An assistant's has its grant's id. One that has ended is `undefined`; an outage throws, and ends nothing. */
export interface SignIns {
  begin(id: string, person: Identified, tokens: Tokens): Promise<void>;
  current(id: string): Promise<SignIn | undefined>;
  /** Asks the provider again. */
  renewed(id: string): Promise<SignIn | undefined>;
  end(id: string): Promise<void>;
}

export function storedSignIns(store: GrantStore, { teamProvider, callers, signInSeconds }: SignInOptions): SignIns {
  const records = store<SignIn>('ProviderSession');

  async function current(id: string): Promise<SignIn | undefined> {
    const signIn = (await records.get(id))?.value;
    if (!signIn) return undefined;
    // The setting may have been lowered since it began.
    const isOver = Date.now() >= signIn.began + signInSeconds * 1000;
    if (!isOver && !(await isRevokedSince(callers, signIn.person.id, signIn.began))) return signIn;
    await records.remove(id);
    return undefined;
  }

  const confirm: Renew<SignIn> = async (signIn, save) => {
    if (signIn.tokens.refresh) {
      const tokens = await teamProvider.refresh(signIn.tokens);
      if (!tokens) return false;
      const isRotated = tokens.refresh !== signIn.tokens.refresh;
      signIn.tokens = tokens;
      if (isRotated) await save();
      const person = await teamProvider.identify(tokens, { known: signIn.person });
      if (person && person.id !== signIn.person.id) return false;
      if (person) Object.assign(signIn, { person, confirmedAt: Date.now() });
    }
    return Date.now() < signIn.confirmedAt + LIFE.unconfirmedGroups * 1000;
  };

  return {
    current,
    end: records.remove,
    begin(id, person, tokens) {
      const now = Date.now();
      return records.put(id, { person, tokens, began: now, confirmedAt: now }, epochSeconds() + signInSeconds);
    },
    async renewed(id) {
      const before = await current(id);
      return before && renewOnce(records, id, ({ confirmedAt }) => confirmedAt !== before.confirmedAt, confirm);
    },
  };
}
