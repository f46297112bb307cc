import * as z from 'zod';
import { gatewaySettings } from './gateway.ts';
import { mcpSettings } from './mcp.ts';
import { sharedSettings } from './shared.ts';
import { commaList, wholeNumber } from './values.ts';

export const MAX_SIGN_IN_DAYS = 180;

const host = z.string().regex(/^[a-z\d.-]+(?::\d+)?$/, 'a host reads example.com, with no scheme, path or *');

export const signInSettings = z.object({
  ...sharedSettings.shape,
  NOTES_API_URL: mcpSettings.shape.NOTES_API_URL,
  NOTES_CALLERS_TABLE: z.string(),
  NOTES_AUDIT_TABLE: gatewaySettings.shape.NOTES_AUDIT_TABLE,
  NOTES_AUDIT_DAYS: gatewaySettings.shape.NOTES_AUDIT_DAYS,
  NOTES_SIGN_IN_TABLE: z.string(),
  NOTES_SIGN_IN_KEY: z.string(),
  NOTES_SIGN_IN_CLIENT_ID: z.string('must name our client at the provider when NOTES_SIGN_IN is gateway'),
  NOTES_SIGN_IN_SECRET_PARAMETER: z
    .string()
    .regex(/^(?:\/[\w.-]+)+$/, "must be an SSM parameter's name, such as /notes-mcp/SIGN_IN_SECRET, not the secret")
    .optional(),
  NOTES_SIGN_IN_CLIENT_HOSTS: z
    .string()
    .transform((text) => text.toLowerCase().replace(/^none$/, ''))
    .pipe(commaList(host))
    .prefault(
      'claude.ai,claude.com,chatgpt.com,cursor.com,www.cursor.com,vscode.dev,zed.dev,opencode.ai,goose-docs.ai',
    ),
  NOTES_SIGN_IN_DAYS: wholeNumber(1)
    .refine((days) => days <= MAX_SIGN_IN_DAYS, `must be at most ${MAX_SIGN_IN_DAYS}`)
    .default(30),
});

export type SignInSettings = z.infer<typeof signInSettings>;
