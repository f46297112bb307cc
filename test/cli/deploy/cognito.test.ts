import { expect, test } from 'vitest';
import { cognito } from '../../../cli/deploy/cognito.ts';
import { readParameters } from '../../../cli/deploy/parameters.ts';
import { assistantRedirects } from '../../../cli/project/assistants.ts';
import { NOTES_ALONE } from '../../../cli/project/project.ts';
import { buildPlan } from '../../../lib/config/plan.ts';

const URL = 'https://notes.example/notes/mcp';

test("the assistants' client rotates refresh tokens and allows Codex's redirect when they sign in at the pool", () => {
  const plan = buildPlan(NOTES_ALONE, { name: 'prod', isLocal: false });
  const parameters = readParameters({ NOTES_SIGN_IN: 'issuer', NOTES_PUBLIC_URL: URL }, plan);
  expect(cognito(parameters, URL).resources.AssistantClient.Properties).toMatchObject({
    RefreshTokenRotation: { Feature: 'ENABLED', RetryGracePeriodSeconds: 60 },
    ExplicitAuthFlows: expect.not.arrayContaining(['ALLOW_REFRESH_TOKEN_AUTH']),
    CallbackURLs: expect.arrayContaining(assistantRedirects('codex', [URL])),
  });
});
