import { createHash } from 'node:crypto';
import { ALL_SERVICES, endpointUrl } from '../../lib/core/service.ts';
import { OAUTH_PATHS } from '../../lib/identity/own-issuer.ts';
import { redirectUris } from '../project/assistants.ts';
import type { Resource, StackResources } from '../project/framework.ts';
import type { Parameters } from './parameters.ts';
import { type Addition, attribute, concatenated, ref, type Value } from './template.ts';

const UserPoolId = ref('UserPool');

const USER_POOL: Resource = {
  Type: 'AWS::Cognito::UserPool',
  Properties: {
    UserPoolName: ref('AWS::StackName'),
    // Cognito honours a sign-in's `resource` only on this plan, with managed login version 2 and a branding.
    UserPoolTier: 'ESSENTIALS',
    AdminCreateUserConfig: { AllowAdminCreateUserOnly: true },
    UsernameConfiguration: { CaseSensitive: false },
    AutoVerifiedAttributes: ['email'],
    AccountRecoverySetting: { RecoveryMechanisms: [{ Name: 'verified_email', Priority: 1 }] },
    Policies: { PasswordPolicy: { MinimumLength: 12, TemporaryPasswordValidityDays: 7 } },
  },
};

/** The stack's UUID is unique, and being hexadecimal cannot hold a word that Cognito reserves, such as "aws". */
const Domain = concatenated('notes-', { 'Fn::Select': [2, { 'Fn::Split': ['/', ref('AWS::StackId')] }] });

/** Its id comes from the owner's name, so that reordering the allowlist never replaces a group and its members. */
function group(owner: string): [string, Resource] {
  const id = `OwnerGroup${createHash('sha256').update(owner).digest('hex').slice(0, 12)}`;
  return [id, { Type: 'AWS::Cognito::UserPoolGroup', Properties: { UserPoolId, GroupName: owner } }];
}

function client(ClientName: string, properties: Resource['Properties']): Resource {
  return {
    Type: 'AWS::Cognito::UserPoolClient',
    // A client's scope must exist before the client does.
    DependsOn: 'ResourceServer',
    Properties: { UserPoolId, ClientName, AllowedOAuthFlowsUserPoolClient: true, ...properties },
  };
}

const FOR_PEOPLE = {
  GenerateSecret: false,
  AllowedOAuthFlows: ['code'],
  SupportedIdentityProviders: ['COGNITO'],
  PreventUserExistenceErrors: 'ENABLED',
};

/** MCP wants a public client's refresh tokens rotated. The minute of grace is for assistants that refresh twice at once. */
const ROTATION = {
  RefreshTokenRotation: { Feature: 'ENABLED', RetryGracePeriodSeconds: 60 },
  // Cognito's default flows, less ALLOW_REFRESH_TOKEN_AUTH, which it refuses beside rotation.
  ExplicitAuthFlows: ['ALLOW_USER_SRP_AUTH', 'ALLOW_CUSTOM_AUTH'],
};

function branding(clientId: string): Resource {
  const Properties = { UserPoolId, ClientId: ref(clientId), UseCognitoProvidedValues: true };
  return { Type: 'AWS::Cognito::ManagedLoginBranding', Properties };
}

/**
 * The client of our sign-in Lambda. It has no secret, since a template cannot store one in SSM; its one redirect and
 * PKCE protect its codes.
 */
function signInClient(origin: Value, days: string | undefined): StackResources {
  return {
    SignInClient: client('sign-in', {
      ...FOR_PEOPLE,
      AllowedOAuthScopes: ['openid'],
      CallbackURLs: [concatenated(origin, OAUTH_PATHS.callback)],
      // In days. Cognito's own default is ours, 30.
      ...(days && { RefreshTokenValidity: Number(days) }),
    }),
    SignInBranding: branding('SignInClient'),
  };
}

/** The stack's own user pool: people in groups named for the owners, a client for assistants, and one for a job. */
export function cognito({ given, settings, plan, ownSignIn }: Parameters, publicUrl: Value): Addition {
  const origin = typeof publicUrl === 'string' ? new URL(publicUrl).origin : attribute('HttpApi', 'ApiEndpoint');
  // A template cannot hash, so Codex's redirects are known only if the URL is.
  const endpoints = [...plan.services.map(({ name }) => name), ALL_SERVICES];
  const urls = typeof publicUrl === 'string' ? endpoints.map((name) => endpointUrl(name, publicUrl)) : [];
  const scope = concatenated(publicUrl, '/read');
  const also = (list: string | undefined): string[] => (list ? [`,${list}`] : []);
  const [firstOwner] = settings.NOTES_OWNER_ALLOWLIST;
  return {
    resources: {
      UserPool: { ...USER_POOL },
      UserPoolDomain: {
        Type: 'AWS::Cognito::UserPoolDomain',
        Properties: { UserPoolId, Domain, ManagedLoginVersion: 2 },
      },
      ResourceServer: {
        Type: 'AWS::Cognito::UserPoolResourceServer',
        Properties: {
          UserPoolId,
          Identifier: publicUrl,
          Name: 'notes-mcp',
          Scopes: [{ ScopeName: 'read', ScopeDescription: 'Read the notes' }],
        },
      },
      ...Object.fromEntries(settings.NOTES_OWNER_ALLOWLIST.map(group)),
      AssistantClient: client('assistants', {
        ...FOR_PEOPLE,
        AllowedOAuthScopes: [scope, 'openid'],
        CallbackURLs: redirectUris(urls),
        ...(!ownSignIn && ROTATION),
      }),
      AssistantBranding: branding('AssistantClient'),
      ...(ownSignIn && signInClient(origin, given.NOTES_SIGN_IN_DAYS)),
      ServiceClient: client('service', {
        GenerateSecret: true,
        AllowedOAuthFlows: ['client_credentials'],
        AllowedOAuthScopes: [scope],
        ExplicitAuthFlows: ['ALLOW_REFRESH_TOKEN_AUTH'],
      }),
    },
    settings: {
      NOTES_ISSUER: attribute('UserPool', 'ProviderURL'),
      NOTES_PROVIDER: 'cognito',
      NOTES_SCOPE: scope,
      ...(ownSignIn && { NOTES_SIGN_IN_CLIENT_ID: ref('SignInClient') }),
      NOTES_CLIENT_IDS: concatenated(
        ref('AssistantClient'),
        ',',
        ref('ServiceClient'),
        ...also(given.NOTES_CLIENT_IDS),
      ),
      NOTES_GRANTS: concatenated('service:', ref('ServiceClient'), `=${firstOwner}`, ...also(given.NOTES_GRANTS)),
    },
    outputs: {
      UserPoolId,
      AssistantClientId: ref('AssistantClient'),
      ServiceClientId: ref('ServiceClient'),
      TokenUrl: concatenated('https://', Domain, '.auth.', ref('AWS::Region'), '.amazoncognito.com/oauth2/token'),
      Scope: scope,
    },
  };
}
