import type * as z from 'zod';
import { namesCallers, type Service } from '../../core/service.ts';
import type { SharedSettings } from './shared.ts';

const NEEDED_FOR = {
  assertion: ['NOTES_SIGNING_KEY'],
  exchange: ['NOTES_EXCHANGE_CLIENT_ID', 'NOTES_EXCHANGE_SECRET_PARAMETER'],
} as const;

/** Whether one of these services, or the notes by their settings, calls an API in the caller's name. */
export function callsApiAsCaller(services: readonly Service[], notes: { NOTES_API_URL?: string | undefined }): boolean {
  return namesCallers(services) || Boolean(notes.NOTES_API_URL);
}

/** What must hold on a stack that names its callers to an API. */
export function checkCredential(settings: SharedSettings, context: z.RefinementCtx): void {
  const refuse = (name: string, message: string): void => context.addIssue({ code: 'custom', path: [name], message });
  const { NOTES_API_CREDENTIAL: credential, NOTES_PROVIDER: provider } = settings;
  for (const name of NEEDED_FOR[credential]) {
    if (!settings[name]) refuse(name, `must be set to call an API by ${credential}`);
  }
  if (credential !== 'exchange') return;
  if (['cognito', 'entra'].includes(provider)) {
    refuse('NOTES_API_CREDENTIAL', `${provider} cannot exchange a token for another API's: use assertion`);
  }
  if (provider === 'okta' && !settings.NOTES_EXCHANGE_ISSUER) {
    refuse('NOTES_EXCHANGE_ISSUER', "must name the API's authorization server: in Okta each has one audience");
  }
  if (settings.NOTES_OPEN) refuse('NOTES_API_CREDENTIAL', 'an open stack has no token to exchange: use assertion');
}
