import type Provider from 'oidc-provider';
import type { GrantStore } from '../../stores/grants.ts';
import type { SignIns } from '../oauth/sign-ins.ts';
import type { SignInOptions } from '../options.ts';
import type { Visitor } from './browser.ts';

/** What every page of the sign-in Lambda is made from. */
export interface Site {
  options: SignInOptions;
  /** Our own authorization server. */
  provider: Provider;
  store: GrantStore;
  signIns: SignIns;
  visit: Visitor;
}
