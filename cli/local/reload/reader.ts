// The whole program of the process that `readApart` starts.
import { sentenceOf } from '../../output.ts';
import { loadProject } from '../../project/project.ts';
import { readVersion } from '../version.ts';
import type { Reading } from './read-apart.ts';

const [folder, stage = ''] = process.argv.slice(2);

const reading: Reading = await loadProject(folder)
  .then((project) => ({ version: readVersion(project, { name: stage, isLocal: true }) }))
  .catch((error: unknown) => ({ fault: sentenceOf(error) }));

// A config may have left a timer or a socket behind.
process.send?.(reading, () => process.exit());
