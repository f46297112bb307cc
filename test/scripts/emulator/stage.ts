import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import {
  AdminAddUserToGroupCommand,
  AdminCreateUserCommand,
  AdminSetUserPasswordCommand,
  CognitoIdentityProviderClient,
} from '@aws-sdk/client-cognito-identity-provider';
import { newAssistant, REDIRECT } from '../../sign-in/assistant.ts';
import { fakeBrowser } from '../../support/browser.ts';
import { run } from '../../support/processes.ts';
import { EMULATED_AWS } from './aws.ts';

const PASSWORD = 'Correct-horse-9';

/** The commands of the release that is installed in `release`, run in the project `cwd` for one stage. */
export function commandsFor(release, cwd, stage) {
  const command =
    (script) =>
    async (...args) => {
      const ran = await run([process.execPath, join(release, script), ...args, '--stage', stage], {
        cwd,
        env: EMULATED_AWS,
      });
      assert.equal(ran.code, 0, `${args.join(' ')}\n${ran.stdout}${ran.stderr}`);
      return ran.stdout;
    };
  return { sls: command('node_modules/serverless/bin/serverless.js'), cli: command('bin/notes-mcp.js') };
}

/** A stack's outputs. The hosts in them then resolve to the emulator. */
export async function findStack(stage) {
  const { Stacks } = await new CloudFormationClient().send(
    new DescribeStacksCommand({ StackName: `notes-mcp-${stage}` }),
  );
  const outputs = Object.fromEntries(Stacks[0].Outputs.map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue]));
  const hosts = [outputs.McpUrl, outputs.PrivateUrl, outputs.TokenUrl].map((url) => new URL(url).hostname);
  appendFileSync(process.env.HOSTS_FILE, `127.0.0.1 ${hosts.join(' ')}\n`);
  return outputs;
}

export async function memorySizes(stage) {
  const { Functions } = await (await fetch(`${EMULATED_AWS.AWS_ENDPOINT_URL}/2015-03-31/functions/`)).json();
  const ours = Functions.filter(({ FunctionName }) => FunctionName.startsWith(`notes-mcp-${stage}-`));
  return Object.fromEntries(ours.map(({ FunctionName, MemorySize }) => [FunctionName.split('-').at(-1), MemorySize]));
}

export async function tableNames() {
  const headers = { 'x-amz-target': 'DynamoDB_20120810.ListTables', 'content-type': 'application/x-amz-json-1.0' };
  return (await (await fetch(EMULATED_AWS.AWS_ENDPOINT_URL, { method: 'POST', headers, body: '{}' })).json())
    .TableNames;
}

export async function addPerson({ UserPoolId }, Username) {
  const cognito = new CognitoIdentityProviderClient();
  const user = { UserPoolId, Username };
  await cognito.send(new AdminCreateUserCommand({ ...user, MessageAction: 'SUPPRESS' }));
  await cognito.send(new AdminSetUserPasswordCommand({ ...user, Password: PASSWORD, Permanent: true }));
  await cognito.send(new AdminAddUserToGroupCommand({ ...user, GroupName: 'oncall' }));
}

/** Takes a person through our consent page and the pool's login page, and gives an assistant with its tokens. */
export async function signIn({ McpUrl }, username) {
  const assistant = await newAssistant({ url: McpUrl });
  const browser = fakeBrowser();
  let url = assistant.authorizationUrl();
  for (let hop = 0; hop < 12 && !url.href.startsWith(REDIRECT); hop++) {
    let page = await browser.request(url);
    if (page.status === 200) {
      const login = { ...Object.fromEntries(url.searchParams), username, password: PASSWORD };
      const isOurs = url.origin === new URL(McpUrl).origin;
      page = await (isOurs
        ? browser.request(url, { decision: 'allow' })
        : browser.request(new URL('/login', url), login));
    }
    assert.ok(page.next, `${url} answered ${page.status}: ${page.text}`);
    url = page.next;
  }
  const tokens = await assistant.redeem({ url });
  assert.ok(tokens.refresh_token, `${url} gave ${JSON.stringify(tokens)}`);
  return { assistant, tokens };
}
