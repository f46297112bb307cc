import type { KeyObject } from 'node:crypto';
import { otherScopes, type SharedSettings, signsInAtGateway, tokenAudience } from '../../lib/config/settings/shared.ts';
import { type Issuer, remoteIssuer } from '../../lib/identity/issuer.ts';
import { ownIssuer } from '../../lib/identity/own-issuer.ts';
import { PROVIDERS, type Provider } from '../../lib/identity/providers.ts';
import { protectedResources, type Resources } from '../../lib/identity/resource.ts';
import { admitAnyone, tokenVerifier, type Verify } from '../../lib/identity/verify.ts';

export interface Identity {
  issuer: Issuer;
  resources: Resources;
  verify: Verify;
}

export function configuredProvider(settings: SharedSettings): Provider {
  const known = PROVIDERS[settings.NOTES_PROVIDER];
  return { ...known, groups: settings.NOTES_GROUPS_CLAIM ?? known.groups };
}

export function configuredOwnIssuer(settings: SharedSettings): Issuer | undefined {
  return signsInAtGateway(settings) ? ownIssuer(new URL(settings.NOTES_PUBLIC_URL).origin) : undefined;
}

/** How a Lambda learns who is calling. The sign-in Lambda has `ownKey` at hand, and need not fetch it from itself. */
export function identityFor(settings: SharedSettings, ownKey?: KeyObject): Identity {
  const provider = configuredProvider(settings);
  const issuer = remoteIssuer(settings.NOTES_ISSUER);
  const own = configuredOwnIssuer(settings);
  if (own && ownKey) own.key = () => ownKey;
  const scope = settings.NOTES_SCOPE;
  const scopes = [scope, ...otherScopes(settings)];
  const resources = protectedResources({ publicUrl: settings.NOTES_PUBLIC_URL, issuer: (own ?? issuer).url, scopes });
  const accepts = { audience: tokenAudience(settings), scope, clientIds: settings.NOTES_CLIENT_IDS };
  const verify = settings.NOTES_OPEN ? admitAnyone : tokenVerifier({ issuer, own, provider, resources, ...accepts });
  return { issuer, resources, verify };
}
