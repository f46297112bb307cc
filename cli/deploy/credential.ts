import { callsApiAsCaller } from '../../lib/config/settings/credential.ts';
import { connectSecrets, personalClient } from '../../lib/core/api.ts';
import { type Service, secretsOf } from '../../lib/core/service.ts';
import type { Resource } from '../project/framework.ts';
import type { Parameters } from './parameters.ts';
import { type Addition, allowing, arnOf, attribute, joined, ref, type Value } from './template.ts';

/** What CloudFormation and an administrator need. Neither `Sign` nor `CreateGrant`, which could hand it out. */
const ADMINISTRATION = [
  'kms:DescribeKey',
  'kms:Get*',
  'kms:List*',
  'kms:PutKeyPolicy',
  'kms:UpdateKeyDescription',
  'kms:EnableKey',
  'kms:DisableKey',
  'kms:TagResource',
  'kms:UntagResource',
  'kms:ScheduleKeyDeletion',
  'kms:CancelKeyDeletion',
];

/** Apart from its role, because the key's policy names the role, and an inline policy would close a cycle. */
export function permission(
  role: string,
  Action: string | string[],
  Resource: Value | Value[],
  PolicyName = 'api-credential',
): Resource {
  const PolicyDocument = allowing({ Action, Resource });
  return { Type: 'AWS::IAM::Policy', Properties: { PolicyName, Roles: [ref(role)], PolicyDocument } };
}

/** An RSA key with which only these roles can sign, whatever rights an administrator has. */
export function signingKey(Description: string, roles: string[]): Resource {
  const account = joined('arn:', ref('AWS::Partition'), ':iam::', ref('AWS::AccountId'), ':root');
  const onKey = { Principal: { AWS: account }, Resource: '*' };
  const arns = roles.map((role) => attribute(role, 'Arn'));
  const Condition = { ArnEquals: { 'aws:PrincipalArn': arns.length === 1 ? arns[0] : arns } };
  const KeyPolicy = allowing({ ...onKey, Action: ADMINISTRATION }, { ...onKey, Action: 'kms:Sign', Condition });
  return {
    Type: 'AWS::KMS::Key',
    Properties: { Description, KeySpec: 'RSA_2048', KeyUsage: 'SIGN_VERIFY', KeyPolicy },
  };
}

export function parameterArn(name: string): Value {
  return arnOf('ssm', `parameter${name}`);
}

/** The gateway calls remote servers, and the MCP Lambda every other API. Each gets the rights for its own alone. */
const LAMBDAS = ['Mcp', 'Gateway'] as const;
type Lambda = (typeof LAMBDAS)[number];
/** A role's policies need names that differ, and the gateway's `api-credential` is for publishing the key. */
const POLICY_NAMES = { Mcp: 'api-credential', Gateway: 'remote-credential' };

function servicesOf(lambda: Lambda, services: readonly Service[]): Service[] {
  return services.filter(({ kind }) => (kind === 'remote') === (lambda === 'Gateway'));
}

/** `lambdas` name callers to APIs, and `holders` prove themselves to the sign-in Lambda, for people's own tokens. */
function assertion(lambdas: Lambda[], holders: Lambda[]): Addition {
  const key = attribute('SigningKey', 'Arn');
  const signers = LAMBDAS.filter((name) => lambdas.includes(name) || holders.includes(name));
  const policyName = (name: Lambda): string => (lambdas.includes(name) ? POLICY_NAMES[name] : 'personal-credential');
  const signs = signers.map((name) => [`${name}Signs`, permission(`${name}Role`, 'kms:Sign', key, policyName(name))]);
  return {
    resources: {
      SigningKey: signingKey(
        'Signs the assertions that name a caller to an API',
        signers.map((name) => `${name}Role`),
      ),
      ...Object.fromEntries(signs),
      GatewayPublishesKey: permission('GatewayRole', 'kms:GetPublicKey', key),
      ...(holders.length > 0 && { SignInVerifiesLambdas: permission('SignInRole', 'kms:GetPublicKey', key) }),
    },
    settings: { NOTES_SIGNING_KEY: ref('SigningKey') },
    outputs: {},
  };
}

function exchange(lambdas: Lambda[], parameter: string): Addition {
  const reads = lambdas.map((name) => [
    `${name}ReadsSecret`,
    permission(`${name}Role`, 'ssm:GetParameter', parameterArn(parameter), POLICY_NAMES[name]),
  ]);
  return { resources: Object.fromEntries(reads), settings: {}, outputs: {} };
}

/** Lets a Lambda read the secrets that the config names for its services, which stand under `path`, and no others. */
export function apiKeys(services: readonly Service[], path: string): Addition[] {
  const needs = {
    ...Object.fromEntries(LAMBDAS.map((name) => [name, secretsOf(servicesOf(name, services))])),
    SignIn: [...new Set(services.flatMap(({ api }) => connectSecrets(api)))],
  };
  return Object.entries(needs).flatMap(([name, secrets]) => {
    const arns = secrets.map((secret) => parameterArn(`${path}/${secret}`));
    const resources = { [`${name}ReadsApiKeys`]: permission(`${name}Role`, 'ssm:GetParameter', arns, 'api-keys') };
    return arns.length > 0 ? { resources, settings: { NOTES_SECRETS_PATH: path }, outputs: {} } : [];
  });
}

/** What the Lambdas need to obtain a credential that names the caller. */
export function apiCredential({ credential, settings, plan }: Parameters): Addition[] {
  const lambdas = LAMBDAS.filter((name) =>
    callsApiAsCaller(servicesOf(name, plan.services), name === 'Mcp' ? settings : {}),
  );
  const holders = LAMBDAS.filter((name) => servicesOf(name, plan.services).some(({ api }) => personalClient(api)));
  const asserting = credential === 'assertion' ? lambdas : [];
  return [
    ...(credential === 'exchange' ? [exchange(lambdas, String(settings.NOTES_EXCHANGE_SECRET_PARAMETER))] : []),
    ...(asserting.length + holders.length > 0 ? [assertion(asserting, holders)] : []),
  ];
}
