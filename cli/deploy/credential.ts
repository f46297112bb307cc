import { callsApiAsCaller } from '../../lib/config/settings/credential.ts';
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

function assertion(lambdas: Lambda[]): Addition {
  const key = attribute('SigningKey', 'Arn');
  const signs = lambdas.map((name) => [`${name}Signs`, permission(`${name}Role`, 'kms:Sign', key, POLICY_NAMES[name])]);
  return {
    resources: {
      SigningKey: signingKey(
        'Signs the assertions that name a caller to an API',
        lambdas.map((name) => `${name}Role`),
      ),
      ...Object.fromEntries(signs),
      GatewayPublishesKey: permission('GatewayRole', 'kms:GetPublicKey', key),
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
  return LAMBDAS.flatMap((name) => {
    const arns = secretsOf(servicesOf(name, services)).map((secret) => parameterArn(`${path}/${secret}`));
    const resources = { [`${name}ReadsApiKeys`]: permission(`${name}Role`, 'ssm:GetParameter', arns, 'api-keys') };
    return arns.length > 0 ? { resources, settings: { NOTES_SECRETS_PATH: path }, outputs: {} } : [];
  });
}

/** What the Lambdas need to obtain a credential that names the caller. */
export function apiCredential({ credential, settings, plan }: Parameters): Addition {
  const lambdas = LAMBDAS.filter((name) =>
    callsApiAsCaller(servicesOf(name, plan.services), name === 'Mcp' ? settings : {}),
  );
  return credential === 'exchange'
    ? exchange(lambdas, String(settings.NOTES_EXCHANGE_SECRET_PARAMETER))
    : assertion(lambdas);
}
