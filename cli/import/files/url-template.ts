import * as z from 'zod';
import { Failure } from '../../../lib/core/failure.ts';
import { pagePath } from '../formats/formats.ts';

export const webAddress = z.url({ protocol: /^https?$/ }).max(1000);

/** Gives a file's link: `{path}` stands for its path, and `{page}` for the path at which a site would serve it. */
export function urlTemplate(template: string): (file: string) => string {
  const fill = (file: string) =>
    template.replaceAll('{path}', encode(file)).replaceAll('{page}', encode(pagePath(file)));
  const sample = fill('a.md');
  if (sample === template || /[{}\s]/.test(sample) || !webAddress.safeParse(sample).success) {
    throw new Failure(
      'invalid_input',
      'the url template must be an http or https address with {path} or {page} in it',
      {
        hint: 'For example: https://git.example.com/handbook/blob/main/docs/{path}',
      },
    );
  }
  return fill;
}

/** Round brackets too, which would end a Markdown link. */
function encode(path: string): string {
  return encodeURIComponent(path).replaceAll('%2F', '/').replaceAll('(', '%28').replaceAll(')', '%29');
}
