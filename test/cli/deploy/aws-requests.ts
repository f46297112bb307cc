// What IAM is asked about each request: an action, a resource and a context, as the Service Authorization Reference
// gives them. `by` is the role's name without "Role".
import { LOCAL_AWS } from '../../../cli/local/credentials.ts';

export const ACCOUNT = '111122223333';
export const arn = (service, resource) => `arn:aws:${service}:${LOCAL_AWS.region}:${ACCOUNT}:${resource}`;
export const roleArn = (role) => `arn:aws:iam::${ACCOUNT}:role/${role}`;

/** The values that AWS would give a template's references. `names` has those of its tables and keys. */
export function arnsFor({ Resources }, names) {
  const ARNS = {
    'AWS::DynamoDB::Table': (id) => arn('dynamodb', `table/${names[id]}`),
    'AWS::KMS::Key': (id) => arn('kms', `key/${names[id]}`),
    'AWS::IAM::Role': roleArn,
    'AWS::Lambda::Function': (_, { FunctionName }) => arn('lambda', `function:${FunctionName}`),
    'AWS::Logs::LogGroup': (_, { LogGroupName }) => arn('logs', `log-group:${LogGroupName}:*`),
  };
  const arns = Object.entries(Resources).map(([id, { Type, Properties }]) => [
    `${id}.Arn`,
    ARNS[Type]?.(id, Properties),
  ]);
  const stack = { 'AWS::Partition': 'aws', 'AWS::Region': LOCAL_AWS.region, 'AWS::AccountId': ACCOUNT };
  return { ...Object.fromEntries(arns), ...stack, 'AWS::StackId': STACK_ARN };
}

export const STACK_ARN = arn('cloudformation', 'stack/name/uuid');

export function tableRequest(by, operation, table, keys) {
  const context = keys.length > 0 ? { 'dynamodb:LeadingKeys': keys } : {};
  return { by, action: `dynamodb:${operation}`, resource: arn('dynamodb', `table/${table}`), context };
}

/** For a call to DynamoDB, KMS or SSM. One that it does not know is an error, so that none goes unjudged. */
export function requestsForCall(by, { operation, input }) {
  if (input.KeyId) return [{ by, action: `kms:${operation}`, resource: arn('kms', `key/${input.KeyId}`) }];
  if (input.Name) return [{ by, action: `ssm:${operation}`, resource: arn('ssm', `parameter${input.Name}`) }];
  if (operation === 'BatchGetItem') {
    const tables = Object.entries(input.RequestItems);
    return tables.map(([table, { Keys }]) =>
      tableRequest(
        by,
        operation,
        table,
        Keys.map(({ pk }) => pk.S),
      ),
    );
  }
  if (!input.TableName) throw new Error(`what does IAM ask about ${operation}?`);
  const table = input.IndexName ? `${input.TableName}/index/${input.IndexName}` : input.TableName;
  const item = input.Key ?? input.Item;
  return [tableRequest(by, operation, table, item ? [item.pk.S] : [])];
}

export function functionUrlRequests(by, { FunctionName }) {
  const resource = arn('lambda', `function:${FunctionName}`);
  return [
    { by, action: 'lambda:InvokeFunctionUrl', resource, context: { 'lambda:FunctionUrlAuthType': 'AWS_IAM' } },
    { by, action: 'lambda:InvokeFunction', resource, context: { 'lambda:InvokedViaFunctionUrl': 'true' } },
  ];
}

const NETWORK = ['Create', 'Delete'].map((verb) => `ec2:${verb}NetworkInterface`);
const ADDRESSES = ['Assign', 'Unassign'].map((verb) => `ec2:${verb}PrivateIpAddresses`);

/** What Lambda itself asks for under a function's role. No stand-in sees these, so they come from Lambda's manual. */
export function runtimeRequests(by, { FunctionName, TracingConfig, VpcConfig }) {
  const each = (actions, resource) => actions.map((action) => ({ by, action, resource }));
  const logStream = arn('logs', `log-group:/aws/lambda/${FunctionName}:log-stream:one`);
  return [
    ...each(['logs:CreateLogStream', 'logs:PutLogEvents'], logStream),
    ...(TracingConfig ? each(['xray:PutTraceSegments', 'xray:PutTelemetryRecords'], '*') : []),
    ...(VpcConfig ? each([...NETWORK, ...ADDRESSES], arn('ec2', 'network-interface/eni-1')) : []),
    ...(VpcConfig ? each(['ec2:DescribeNetworkInterfaces', 'ec2:DescribeSubnets'], '*') : []),
  ];
}
