import * as z from 'zod';
import { safeUrl } from '../../platform/http/safe-url.ts';
import { QUERY_RULES } from '../../safety/query-guard.ts';
import { checkCredential } from './credential.ts';
import { refuseOpenInPublic, sharedSettings, tokenAudience } from './shared.ts';
import { flag, wholeNumber } from './values.ts';

export const mcpSettings = z
  .object({
    ...sharedSettings.shape,
    NOTES_MAX_RESULTS: wholeNumber(1)
      .transform((count) => Math.min(count, 100))
      .default(20),
    NOTES_QUERY_RULE: z.enum(QUERY_RULES).default('words'),
    NOTES_TABLE: z.string().optional(),
    NOTES_SAMPLES: flag.default(false),
    NOTES_API_URL: safeUrl.optional(),
    NOTES_API_AUDIENCE: z.string().optional(),
  })
  .superRefine(refuseOpenInPublic)
  .superRefine((settings, context) => {
    const refuse = (name: string, message: string): void => context.addIssue({ code: 'custom', path: [name], message });
    if (!settings.NOTES_API_URL && !settings.NOTES_TABLE) refuse('NOTES_TABLE', 'must be set without NOTES_API_URL');
    if (!settings.NOTES_API_URL) return;
    checkCredential(settings, context);
    if (settings.NOTES_API_AUDIENCE === tokenAudience(settings)) {
      refuse(
        'NOTES_API_AUDIENCE',
        "must differ from the gateway's audience, or the assistant's token would open the API",
      );
    }
  });

export type McpSettings = z.infer<typeof mcpSettings>;
