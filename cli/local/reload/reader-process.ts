// The whole program of a `Reader`'s process. It loads what it needs, and then waits to be asked.
import { once } from 'node:events';
import { loadProject } from '../../project/project.ts';
import { errorSentence } from '../../terminal/output.ts';
import { readVersion } from '../version.ts';
import type { ConfigReading } from './reader.ts';

const [folder, stage = ''] = process.argv.slice(2);

process.once('disconnect', () => process.exit());
await once(process, 'message');

const reading: ConfigReading = await loadProject(folder)
  .then((project) => ({ version: readVersion(project, { name: stage, isLocal: true }) }))
  .catch((error: unknown) => ({ fault: errorSentence(error) }));

// A config may have left a timer or a socket behind.
process.send?.(reading, () => process.exit());
