import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const MAX_LOG_BYTES = 256 * 1024 * 1024;
/** The user's own settings must not change what is listed, or how. */
const PLAIN_LOG = ['--no-renames', '--no-follow', '--no-show-signature', '--root', '--relative', '--name-only', '-z'];

export interface History {
  commit?: string | undefined;
  /** When each file last changed, by its path in NFC. */
  dates: Map<string, string>;
  /** Why a folder that is in git has no dates. */
  fault?: string;
}

/** What git knows of a folder: nothing, if it is in no repository or git is not installed. */
export async function readGitHistory(root: string): Promise<History> {
  const options = { cwd: root, env: { ...process.env, LC_ALL: 'C' }, maxBuffer: MAX_LOG_BYTES };
  const git = async (...words: string[]) => (await promisify(execFile)('git', words, options)).stdout;
  const dates = new Map<string, string>();
  try {
    const [shallow, commit] = (await git('rev-parse', '--is-shallow-repository', '--verify', '-q', 'HEAD')).split('\n');
    // Its oldest commit seems to have written every file, which would make old notes look current.
    if (shallow === 'true') return { commit, dates, fault: 'the clone is shallow. Fetch all of it (fetch-depth: 0).' };

    // No path begins with a slash, so one marks a commit's date.
    let date = '';
    for (const field of (await git('log', ...PLAIN_LOG, '--format=/%aI', '--', '.')).split('\0')) {
      const path = field.replace(/^\n/, '').normalize('NFC');
      if (path.startsWith('/')) date = path.slice(1).replace('+00:00', 'Z');
      else if (!dates.has(path)) dates.set(path, date);
    }
    return { commit, dates };
  } catch (error) {
    const [said] = (error as { stderr?: string }).stderr?.split('\n') ?? [];
    return said && !said.includes('not a git repository') ? { dates, fault: `it said "${said}".` } : { dates };
  }
}
