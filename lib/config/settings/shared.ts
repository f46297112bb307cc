import * as z from 'zod';
import { groupName } from '../../core/principal.ts';
import { DEFAULT_SERVICE, endpointPath } from '../../core/service.ts';
import { PROVIDER_NAMES, PROVIDERS } from '../../identity/providers.ts';
import { isLoopback } from '../../platform/http/loopback.ts';
import { safeUrl } from '../../platform/http/safe-url.ts';
import { OPTIONAL_KINDS } from '../../safety/redact/redactor.ts';
import { commaList, flag, pair } from './values.ts';

export const MCP_PATH = endpointPath(DEFAULT_SERVICE);

const owner = z
  .string()
  .transform(groupName)
  .pipe(
    z.string().regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._-]{0,63}$/u, 'an owner is letters, digits, spaces and . _ -'),
  );

// RFC 6749 §3.3. It also keeps the scope safe inside the challenge header's quotes.
const scope = z.string().regex(/^[!#-[\]-~]+$/, 'must be one scope, with no space or quote');

/** What an import needs to know of a stack. */
export const contentSettings = z.object({
  NOTES_OWNER_ALLOWLIST: commaList(owner)
    .refine((owners) => owners.length > 0, 'must name an owner')
    .transform((owners) => [...new Set(owners)])
    .prefault('oncall,platform'),
  NOTES_REDACT: z
    .string()
    .transform((text) => text.toLowerCase().replace(/^none$/, ''))
    .pipe(commaList(z.enum(OPTIONAL_KINDS, `must list ${OPTIONAL_KINDS.join(' or ')}, or be none`)))
    .prefault('email,phone'),
});

/** What every Lambda reads. */
export const sharedSettings = z.object({
  ...contentSettings.shape,
  NOTES_PUBLIC_URL: safeUrl
    .refine((url) => url.endsWith(MCP_PATH), `must end in ${MCP_PATH}`)
    // Clients compare it, as text, with their own normalised form.
    .refine(
      (url) => !URL.canParse(url) || new URL(url).href === url,
      'must have a lower-case host and no default port',
    ),
  NOTES_OPEN: flag.default(false),
  NOTES_ISSUER: safeUrl,
  NOTES_SIGN_IN: z.enum(['gateway', 'issuer']).optional(),
  NOTES_SIGN_IN_CLIENT_ID: z.string().optional(),
  NOTES_SIGN_IN_SCOPES: z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(scope))
    .optional(),
  NOTES_PROVIDER: z.enum(PROVIDER_NAMES).default('oidc'),
  NOTES_AUDIENCE: z.string().optional(),
  NOTES_SCOPE: scope.default('notes:read'),
  NOTES_CLIENT_IDS: commaList(z.string()).default([]),
  NOTES_GROUPS_CLAIM: z.string().optional(),
  NOTES_GRANTS: commaList(pair(owner, 'GROUP=OWNER or PRINCIPAL=OWNER')).default([]),
  NOTES_CONTACT: z.string().max(200).default('the team that runs this notes server'),
  NOTES_API_CREDENTIAL: z.enum(['assertion', 'exchange']).default('assertion'),
  NOTES_API_SCOPE: z.string().optional(),
  NOTES_SIGNING_KEY: z.string().optional(),
  NOTES_EXCHANGE_ISSUER: safeUrl.optional(),
  NOTES_EXCHANGE_CLIENT_ID: z.string().optional(),
  NOTES_EXCHANGE_SECRET_PARAMETER: z.string().optional(),
  NOTES_SECRETS_PATH: z
    .string()
    .regex(/^(?:\/[\w.-]+)+$/, 'must be a path in SSM, such as /notes-mcp/prod')
    .optional(),
  AWS_REGION: z.string(),
  AWS_ACCESS_KEY_ID: z.string(),
  AWS_SECRET_ACCESS_KEY: z.string(),
  AWS_SESSION_TOKEN: z.string().optional(),
  AWS_ENDPOINT_URL: safeUrl.optional(),
  AWS_ENDPOINT_URL_DYNAMODB: safeUrl.optional(),
  AWS_ENDPOINT_URL_KMS: safeUrl.optional(),
  AWS_ENDPOINT_URL_SSM: safeUrl.optional(),
});

export type SharedSettings = z.infer<typeof sharedSettings>;

export function tokenAudience(settings: SharedSettings): string {
  return settings.NOTES_AUDIENCE ?? settings.NOTES_PUBLIC_URL;
}

/** Whether our own authorization server stands in front of the issuer. */
export function signsInAtGateway(settings: SharedSettings): boolean {
  return settings.NOTES_SIGN_IN ? settings.NOTES_SIGN_IN === 'gateway' : settings.NOTES_SIGN_IN_CLIENT_ID !== undefined;
}

/** What assistants are told to ask for besides `NOTES_SCOPE`. */
export function otherScopes(settings: SharedSettings): string[] {
  if (signsInAtGateway(settings)) return [];
  // No default suits all: LemonLDAP::NG wants `openid`, at which Glewlwyd wants a nonce that assistants do not send.
  const scopes = settings.NOTES_SIGN_IN_SCOPES ?? PROVIDERS[settings.NOTES_PROVIDER].alsoAsk ?? [];
  return scopes.filter((one) => one !== settings.NOTES_SCOPE);
}

export function refuseOpenInPublic(settings: SharedSettings, context: z.RefinementCtx): void {
  const url = settings.NOTES_PUBLIC_URL;
  if (settings.NOTES_OPEN && !(URL.canParse(url) && isLoopback(url))) {
    context.addIssue({ code: 'custom', path: ['NOTES_OPEN'], message: 'needs a loopback NOTES_PUBLIC_URL' });
  }
}
