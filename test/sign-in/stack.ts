import { beforeEach } from 'vitest';
import { localSignInTable } from '../../cli/local/tables.ts';
import { hosted, notes, tool } from '../../lib/index.ts';
import { startInProcess } from '../support/in-process.ts';
import { SIGN_IN_CLIENT, startMockProvider } from '../support/mock-provider.ts';
import { shared } from '../support/use.ts';

const comment = tool({
  name: 'comment',
  description: 'Adds a comment.',
  writes: true,
  approval: 'none',
  run: () => 'added',
});
const promote = tool({ name: 'promote', description: 'Promotes a build.', allow: ['platform'], run: () => 'done' });
const config = {
  services: {
    notes: notes(),
    tickets: hosted({ allow: ['platform'], tools: [comment] }),
    deploys: hosted({ allow: ['oncall', 'platform'], tools: [promote] }),
  },
};

/** The whole stack in front of a mock provider, at which each test finds a new person. */
export function stackBehind(kind, moreSettings = () => ({})) {
  const stack = shared(async () => {
    const provider = await startMockProvider(kind);
    const settings = (urls) => ({
      NOTES_ISSUER: provider.url,
      NOTES_PROVIDER: kind === 'google' ? 'oidc' : kind,
      NOTES_SIGN_IN_CLIENT_ID: SIGN_IN_CLIENT.id,
      NOTES_SIGN_IN_SECRET_PARAMETER: '/team/SIGN_IN_SECRET',
      NOTES_CLIENT_IDS: 'shared-id',
      NOTES_CONTACT: '#oncall-tools',
      ...moreSettings(urls),
    });
    const started = await startInProcess({ config, settings, secrets: { SIGN_IN_SECRET: SIGN_IN_CLIENT.secret } });
    const signInTable = localSignInTable(started.parts.dynamodb.url);
    return { ...started, provider, signInTable, stop: () => Promise.all([started.stop(), provider.stop()]) };
  });
  beforeEach(() => stack.provider.reset());
  return stack;
}
