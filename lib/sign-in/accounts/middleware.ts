import type { KeyObject } from 'node:crypto';
import type { Middleware } from '../pages/respond.ts';
import type { Site } from '../pages/site.ts';
import { accountPage } from './account-page.ts';
import { storedAccounts } from './accounts.ts';
import { noteAssistants } from './assistants.ts';
import { connectPages } from './connect-page.ts';
import { accountRoutes } from './for-programs.ts';

/** All that serves a person's accounts and assistants. `ownKey` is the public key of our access tokens. */
export function accountMiddleware(site: Site, ownKey: KeyObject): Middleware[] {
  const accounts = storedAccounts(site);
  return [
    accountRoutes(site, accounts, site.options.accounts.verifier(ownKey)),
    connectPages(site, accounts),
    accountPage(site, accounts),
    noteAssistants(site),
  ];
}
