import picomatch from 'picomatch';

/**
 * Whether a path is under any of these globs. As in .gitignore, one that names a folder covers all that is in it, and
 * one with no slash but a last applies at any depth. Letter case does not count.
 */
export function matcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.flatMap((glob) => {
    const bare = glob.normalize('NFC').replace(/\/$/, '');
    const rooted = bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`;
    return bare === '' ? [] : [rooted, `${rooted}/**`];
  });
  const matches = picomatch(patterns, { nocase: true, dot: true, nonegate: true });
  return (path) => matches(path.normalize('NFC'));
}
