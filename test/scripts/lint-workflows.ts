// npm run lint:workflows: passes each GitHub Actions workflow in the manual through actionlint, which must be on PATH.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';
import { packagePath } from '../../cli/project/package-root.ts';

const blocks = new MarkdownIt().parse(readFileSync(packagePath('docs/publish.md'), 'utf8'), {});
const workflows = blocks.filter(({ info, content }) => info === 'yaml' && /^jobs:/m.test(content));
if (workflows.length === 0) throw new Error('docs/publish.md holds no workflow');
for (const { content } of workflows) execFileSync('actionlint', ['-'], { input: content, stdio: ['pipe', 1, 2] });
