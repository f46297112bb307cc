import * as z from 'zod';
import { safeUrl } from '../../platform/http/safe-url.ts';
import { notionPageId } from '../../services/notes/sources/address.ts';
import { SOURCE_NAME } from '../../stores/notes/source-name.ts';
import { secret } from './api.ts';
import { allow, text } from './common.ts';

const anySource = z.strictObject({
  owner: text.optional(),
  owners: z.record(text, text).optional(),
  exclude: z.array(text).optional(),
  overdueHours: z.number().positive('must be more than 0').optional(),
});

const folder = anySource.extend({
  kind: z.undefined().optional(),
  path: text,
  include: z.array(text).optional(),
  url: text.optional(),
});

const confluence = anySource.extend({
  kind: z.literal('confluence'),
  site: safeUrl,
  spaces: z.array(z.string().regex(/^~?[\w.@:-]+$/, "must be a space's key, such as OPS")).min(1, 'must name a space'),
  user: text,
  token: secret,
});

const notionPage = z.string().refine(notionPageId, "must be a page's or a database's id or link");

const notion = anySource.extend({
  kind: z.literal('notion'),
  site: safeUrl.optional(),
  pages: z.array(notionPage).min(1, 'must name a page or a database'),
  token: secret,
});

const source = z.discriminatedUnion('kind', [folder, confluence, notion], 'must be { path }, confluence() or notion()');

const sourceName = z.string().regex(SOURCE_NAME, 'must be 1 to 40 lower-case letters, digits, _ or -');

export const notesService = z.strictObject({
  kind: z.literal('notes'),
  sources: z.record(sourceName, source).optional(),
  meaning: z.union([z.boolean(), z.strictObject({ model: text })], 'must be true or { model }').optional(),
  synonyms: z.array(z.array(text).min(2, 'must hold two words or more')).optional(),
  allow: allow.optional(),
});
