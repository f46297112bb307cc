import fc from 'fast-check';
import { expect } from 'vitest';
import { decideAt } from '../approval/approver.ts';
import { startInProcess } from '../support/in-process.ts';

export const allow = ['oncall'];

/** The real handlers in front of `services`. `use('cluster_list', …)` gives the tool's value, or its `error` and `hint`. */
export async function startWith(services, secrets) {
  const settings = { NOTES_RATE_LIMIT: '10000' };
  const stack = await startInProcess({ config: { services }, secrets, settings, now: () => Date.now() });

  async function use(tool, args = {}, as = 'oncall-dev') {
    const [service, name] = tool.split(/_(.*)/);
    const { value, content } = await stack.call(name, args, { service, as });
    if (process.env.SHOW_RESULTS) console.log(tool, JSON.stringify(args), content[0].text.length, content[0].text);
    expect(content[0].text.length).toBeLessThan(4000);
    return value;
  }

  /** Asks, approves as the caller, and calls again. `page` is what the approver saw. */
  async function approved(tool, args, as = 'oncall-dev') {
    const asked = await use(tool, args, as);
    expect(asked.error).toBe('approval needed');
    const { text: page } = await decideAt(asked.url, { account: as });
    return { page, ...(await use(tool, args, as)) };
  }
  return { ...stack, use, approved };
}

const SIGNS = [
  ...'"\'`\\/|{}()[],=!~*?.^$#&%+-:; \né\u2028😀',
  '\\"',
  '"}',
  ' or ',
  ' in ',
  '.*',
  '$&',
  '$job',
  'a',
  'b1',
];

/** Texts made of whatever ends a string, a pattern or a clause in some query language. */
export const HOSTILE = fc
  .array(fc.constantFrom(...SIGNS), { minLength: 1, maxLength: 8 })
  .map((parts) => parts.join(''))
  .filter((text) => text.trim());
