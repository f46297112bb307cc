/** Regular expression engines differ over these, or they repeat a group, which can take hours to fail. */
const UNPORTABLE = /\(\?<?[=!]|\)[*+{]|\\[1-9pPu]|^\/.*\/[a-z]*$/;

const RESPELT: Record<string, string> = { '\\A': '^', '\\Z': '$', '\\z': '$' };

/** Whether JSON Schema's validators can read `pattern`. */
export function isReadable(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}

/** Python, Go and Java let any sign be escaped, and take the hyphen of `[\w-.]` for itself. */
function respelt(pattern: string): string {
  return pattern
    .replace(/\\([ -/:-@[-`{-~])/g, (_, sign: string) => `\\x${sign.charCodeAt(0).toString(16)}`)
    .replace(/(?<=\\[dsw])-|-(?=\\[dsw])/gi, '\\x2d')
    .replace(/\\[AZz]/g, (anchor) => RESPELT[anchor] ?? anchor);
}

/** `pattern` in JavaScript's spelling. Where there is none, the upstream is left to check it. */
export function readablePattern(pattern: unknown): string | undefined {
  if (typeof pattern !== 'string') return undefined;
  const unnamed = pattern.replace(/(?<!\\)\(\?P?<\w+>/g, '(');
  return [unnamed, respelt(unnamed)].find(isReadable);
}

/** The same, if every engine reads it alike. */
export function portablePattern(pattern: unknown): string | undefined {
  return UNPORTABLE.test(String(pattern)) ? undefined : readablePattern(pattern);
}
