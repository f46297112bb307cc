import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { ACCOUNT, arn, roleArn } from './aws-requests.ts';

/** @cloud-copilot/iam-simulate is under the AGPL, so it is no dependency. IAM_SIMULATOR names the folder that has it. */
export const hasSimulator = Boolean(process.env.IAM_SIMULATOR);
const simulator = () => createRequire(join(resolve(process.env.IAM_SIMULATOR), 'x'))('@cloud-copilot/iam-simulate');

function policiesFor(resources, role) {
  const attached = Object.values(resources).filter(
    ({ Type, Properties }) => Type === 'AWS::IAM::Policy' && Properties.Roles.includes(role),
  );
  if (resources[role]?.Properties.ManagedPolicyArns) throw new Error(`${role} has a policy that cannot be judged`);
  return [...(resources[role]?.Properties.Policies ?? []), ...attached.map(({ Properties }) => Properties)];
}

/** Whether IAM would allow a request, under a stage's resources. */
export async function isAllowed({ resources, keys }, { by, action, resource, context = {} }) {
  const principal = roleArn(`${by}Role`);
  const key = Object.keys(keys).find((id) => resource === arn('kms', `key/${keys[id]}`));
  const policies = policiesFor(resources, `${by}Role`);
  const { errors, overallResult, ignoredContextKeys, result } = await simulator().runSimulation(
    {
      request: {
        principal,
        action,
        resource: { resource, accountId: ACCOUNT },
        contextVariables: { 'aws:PrincipalArn': principal, ...context },
      },
      identityPolicies: policies.map(({ PolicyName, PolicyDocument }) => ({
        name: PolicyName,
        policy: PolicyDocument,
      })),
      resourcePolicy: resources[key]?.Properties.KeyPolicy,
      serviceControlPolicies: [],
      resourceControlPolicies: [],
    },
    {},
  );
  const ignored = ignoredContextKeys ?? result?.ignoredContextKeys ?? [];
  if (errors || ignored.length > 0) throw new Error(`${action} on ${resource}: ${JSON.stringify(errors ?? ignored)}`);
  return overallResult === 'Allowed';
}

const inWords = ({ by, action, resource, context }) => `${by} ${action} ${resource} ${Object.values(context ?? {})}`;

async function judged(stage, requests, verdict) {
  const found = [];
  for (const [words, request] of new Map(requests.map((one) => [inWords(one), one]))) {
    if ((await isAllowed(stage, request)) === verdict) found.push(words);
  }
  return found;
}

export const allowedAmong = (stage, requests) => judged(stage, requests, true);
export const deniedAmong = (stage, requests) => judged(stage, requests, false);

export async function allowsAll(stage, requests) {
  for (const request of requests) if (!(await isAllowed(stage, request))) return false;
  return true;
}

/** The lists by which a statement grants: each entry of each is one right. */
function grantingLists(statement) {
  const prefixes = statement.Condition?.['ForAllValues:StringLike'];
  return [[statement, 'Action'], [statement, 'Resource'], ...(prefixes ? [[prefixes, 'dynamodb:LeadingKeys']] : [])];
}

/** Takes each right of a role away in turn. For each, it gives a stage without it, and the actions that it concerns. */
export function* withoutEachRight(stage, role) {
  const resources = structuredClone(stage.resources);
  for (const { PolicyDocument } of policiesFor(resources, role)) {
    const statements = PolicyDocument.Statement;
    for (const statement of statements.filter(({ Effect }) => Effect === 'Allow')) {
      const actions = [statement.Action].flat();
      for (const [holder, field] of grantingLists(statement)) {
        const all = holder[field];
        // A list's only entry is the whole statement, which the actions already try.
        for (const entry of field === 'Action' || [all].flat().length > 1 ? [all].flat() : []) {
          holder[field] = [all].flat().map((one) => (one === entry ? NOTHING[field] : one));
          yield { right: `${role} ${actions} ${entry}`, actions, stage: { ...stage, resources } };
        }
        holder[field] = all;
      }
    }
  }
}

const NOTHING = { Action: 'sts:GetCallerIdentity', Resource: arn('sns', 'none'), 'dynamodb:LeadingKeys': 'none' };
