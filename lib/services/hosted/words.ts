import * as z from 'zod';
import { Failure } from '../../core/failure.ts';
import { MAX_QUERY_LENGTH, plainSearch } from '../../safety/query-guard.ts';

/**
 * The word guard, for a search argument. `run` gets plain words with one space between them, and a value that holds
 * query syntax is refused.
 *
 * @example input: z.object({ query: words() })
 */
export function words(description = 'Plain words. No operators or wildcards.'): z.ZodType<string, string> {
  return z
    .string()
    .meta({ description, maxLength: MAX_QUERY_LENGTH })
    .check((parsing) => {
      // Not a transform, which a tool with rules or an approval may not have. There, the words must come plain already.
      try {
        parsing.value = plainSearch(parsing.value);
      } catch (error) {
        const message = Failure.from(error).sentence.replace(/^query /, '');
        parsing.issues.push({ code: 'custom', input: parsing.value, message });
      }
    });
}
