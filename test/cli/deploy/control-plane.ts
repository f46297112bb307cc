import { serve } from '../../../cli/terminal/loopback-server.ts';

export const OPERATOR = 'arn:aws:iam::111122223333:user/operator';

const xml = (status, body) => ({ status, headers: { 'content-type': 'text/xml' }, body });
const result = (action, inner) =>
  xml(200, `<${action}Response><${action}Result>${inner}</${action}Result></${action}Response>`);
const error = (code, message) =>
  xml(400, `<ErrorResponse><Error><Code>${code}</Code><Message>${message}</Message></Error></ErrorResponse>`);

/** CloudFormation, STS and Cognito, as far as the subcommands use them, for a booted stage as the stack `name`. */
export async function startControlPlane(name, stage) {
  const signers = [];
  const actions = [];
  const standIn = await serve(0, ({ headers, body }) => {
    signers.push(/Credential=(\w+)\/\d+\/([\w-]+)/.exec(headers.authorization).slice(1).join(' '));
    const asked = new URLSearchParams(body.toString());
    const service = /(\w+)\/aws4_request/.exec(headers.authorization)[1];
    actions.push(`${service}:${asked.get('Action') ?? headers['x-amz-target']}`);
    if (signers.at(-1).startsWith('expired')) return error('ExpiredToken', 'The security token is expired');
    if (headers['x-amz-target']) {
      return { status: 200, body: { UserPoolClient: { ClientSecret: 'of-the-service-client' } } };
    }
    if (asked.get('Action') === 'GetCallerIdentity') return result('GetCallerIdentity', `<Arn>${OPERATOR}</Arn>`);
    if (asked.get('StackName') !== name) return error('ValidationError', 'Stack does not exist');
    if (asked.get('Action') === 'GetTemplate') {
      return result('GetTemplate', `<TemplateBody>${JSON.stringify({ Metadata: stage.metadata })}</TemplateBody>`);
    }
    const outputs = Object.entries(stage.outputs).map(
      ([key, value]) => `<member><OutputKey>${key}</OutputKey><OutputValue>${value}</OutputValue></member>`,
    );
    return result('DescribeStacks', `<Stacks><member><Outputs>${outputs.join('')}</Outputs></member></Stacks>`);
  });
  return { ...standIn, signers, actions };
}
