import * as z from 'zod';
import { gatewaySettings } from './gateway.ts';
import { mcpSettings } from './mcp.ts';
import { signInSettings } from './sign-in.ts';
import { commaList, flag } from './values.ts';

/** A pull request's subject is left out: its workflow is whatever its author wrote. */
const githubSubject = z
  .string()
  .regex(
    /^repo:[\w.@-]+\/[\w.@-]+:(?:ref|environment):[^*?$]+$/,
    'must read repo:OWNER/NAME:ref:refs/heads/BRANCH or repo:OWNER/NAME:environment:NAME, with no wildcard',
  );

/** What only the template reads. */
export const templateSettings = z.object({
  NOTES_IMPORT_SUBJECTS: commaList(githubSubject).prefault(''),
  NOTES_XRAY: flag.default(false),
});

export type TemplateSettings = z.infer<typeof templateSettings>;

/** Every setting of ours that a Lambda or the template reads. */
export const SETTING_NAMES = Object.keys({
  ...gatewaySettings.shape,
  ...mcpSettings.shape,
  ...signInSettings.shape,
  ...templateSettings.shape,
}).filter((name) => name.startsWith('NOTES_'));
