import { callsApiAsCaller } from '../../lib/config/settings/credential.ts';
import { connectSecrets, personalClient } from '../../lib/core/api.ts';
import { approvalTerms, hookSecrets } from '../../lib/core/approval.ts';
import { neededSecrets, type Service } from '../../lib/core/service.ts';
import type { Resource, StackResources } from '../project/framework.ts';
import type { Parameters } from './parameters.ts';
import { type Addition, allowing, attribute, concatenated, ref, regionalArn, type Value } from './template.ts';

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

/**
 * Apart from its role, because the key's policy names the role, and an inline policy would close a cycle. It is named
 * for its resource: CloudFormation deletes a policy by name, so one that goes would take a namesake's rights with it.
 */
export function permission(
  id: string,
  role: string,
  Action: string | string[],
  Resource: Value | Value[],
): StackResources {
  const Properties = { PolicyName: id, Roles: [ref(role)], PolicyDocument: allowing({ Action, Resource }) };
  return { [id]: { Type: 'AWS::IAM::Policy', Properties } };
}

/** An RSA key with which only these roles can sign, whatever rights an administrator has. */
export function signingKey(Description: string, roles: string[]): Resource {
  const account = concatenated('arn:', ref('AWS::Partition'), ':iam::', ref('AWS::AccountId'), ':root');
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
  return regionalArn('ssm', `parameter${name}`);
}

/** The gateway calls remote servers, and the MCP Lambda every other API. Each gets the rights for its own alone. */
const LAMBDAS = ['Mcp', 'Gateway'] as const;
type Lambda = (typeof LAMBDAS)[number];

function servicesRunBy(lambda: Lambda, services: readonly Service[]): Service[] {
  return services.filter(({ kind }) => (kind === 'remote') === (lambda === 'Gateway'));
}

function signing(signers: Lambda[]): Addition {
  const key = attribute('SigningKey', 'Arn');
  const roles = signers.map((name) => `${name}Role`);
  const resources = Object.assign(
    { SigningKey: signingKey('Signs the assertions that name a caller to an API', roles) },
    ...signers.map((name) => permission(`${name}Signs`, `${name}Role`, 'kms:Sign', key)),
    permission('GatewayPublishesKey', 'GatewayRole', 'kms:GetPublicKey', key),
  );
  return { resources, settings: { NOTES_SIGNING_KEY: ref('SigningKey') } };
}

function exchange(name: Lambda, parameter: string): Addition {
  return { resources: permission(`${name}ReadsSecret`, `${name}Role`, 'ssm:GetParameter', parameterArn(parameter)) };
}

/** Lets a Lambda read the secrets that the config names for its services, which stand under `path`, and no others. */
export function apiKeys(services: readonly Service[], path: string): Addition[] {
  const tools = services.flatMap((service) => service.tools);
  // The gateway announces a request, and the sign-in Lambda that its glass was broken.
  const withGlass = tools.filter(({ policy }) => approvalTerms(policy.approval).breakGlass);
  const needs = {
    Mcp: neededSecrets(servicesRunBy('Mcp', services)),
    Gateway: [...neededSecrets(servicesRunBy('Gateway', services)), ...hookSecrets(tools)],
    SignIn: [...services.flatMap(({ api }) => connectSecrets(api)), ...hookSecrets(withGlass)],
  };
  return Object.entries(needs).flatMap(([name, secrets]) => {
    const arns = [...new Set(secrets)].map((secret) => parameterArn(`${path}/${secret}`));
    const resources = permission(`${name}ReadsApiKeys`, `${name}Role`, 'ssm:GetParameter', arns);
    return arns.length > 0 ? { resources, settings: { NOTES_SECRETS_PATH: path } } : [];
  });
}

/** What the Lambdas need to obtain a credential that names the caller. */
export function apiCredential({ credential, settings, plan }: Parameters): Addition[] {
  const lambdas = LAMBDAS.filter((name) =>
    callsApiAsCaller(servicesRunBy(name, plan.services), name === 'Mcp' ? settings : {}),
  );
  // A Lambda signs to prove itself to the sign-in Lambda, which holds people's own tokens.
  const personal = LAMBDAS.filter((name) => servicesRunBy(name, plan.services).some(({ api }) => personalClient(api)));
  const signers = LAMBDAS.filter(
    (name) => personal.includes(name) || (credential === 'assertion' && lambdas.includes(name)),
  );
  const exchangers = credential === 'exchange' ? lambdas : [];
  const verifying = permission(
    'SignInVerifiesLambdas',
    'SignInRole',
    'kms:GetPublicKey',
    attribute('SigningKey', 'Arn'),
  );
  return [
    ...exchangers.map((name) => exchange(name, String(settings.NOTES_EXCHANGE_SECRET_PARAMETER))),
    ...(signers.length > 0 ? [signing(signers)] : []),
    ...(personal.length > 0 ? [{ resources: verifying }] : []),
  ];
}
