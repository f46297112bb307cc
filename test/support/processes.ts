import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PARTS } from '../../cli/local/environment.ts';
import { packagePath } from '../../cli/project/package-root.ts';
import { listen } from '../../cli/terminal/loopback-server.ts';
import manifest from '../../package.json' with { type: 'json' };

/** No AWS tool that a test starts may find a real account, or leave this machine. */
const OFFLINE_AWS = {
  AWS_ACCESS_KEY_ID: 'dummy',
  AWS_SECRET_ACCESS_KEY: 'dummy',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: '/dev/null',
  AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  SLS_TELEMETRY_DISABLED: '1',
};

export const NOTES_MCP = [process.execPath, packagePath('bin/notes-mcp.js')];
export const SERVERLESS = [process.execPath, packagePath('node_modules/serverless/bin/serverless.js')];

export function tempFolder() {
  const path = mkdtempSync(join(tmpdir(), 'notes-mcp-'));
  return { path, stop: () => rmSync(path, { recursive: true, force: true }) };
}

/** A copy of the project that a test may change. */
export function projectCopy() {
  const folder = tempFolder();
  for (const file of [...manifest.files, 'package.json', 'notes-mcp.config.ts'])
    cpSync(packagePath(file), join(folder.path, file), { recursive: true, preserveTimestamps: true });
  symlinkSync(packagePath('node_modules'), join(folder.path, 'node_modules'));
  return { ...folder, notesMcp: [process.execPath, join(folder.path, 'bin/notes-mcp.js')] };
}

/** Starts a command, and collects what it prints. */
export function launch([command, ...args], { cwd = packagePath(), env = {} } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(AWS_|NOTES_|MCP_URL|npm_lifecycle)/.test(name));
  const child = spawn(command, args, { cwd, env: { ...Object.fromEntries(inherited), ...OFFLINE_AWS, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  // "close" waits for the pipes, so it also waits for any process that the child left behind.
  return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

/** Runs a command to its end. */
export function run(command, options) {
  return launch(command, options).ended;
}

export async function portsAreFree(first) {
  try {
    for (const offset of PARTS.keys()) await (await listen(createServer(), first + offset)).stop();
    return true;
  } catch {
    return false;
  }
}

/** The first of a stack's ports, below the range that the system hands out by itself. */
export async function freePorts() {
  for (let attempt = 0; attempt < 50; attempt++) {
    const first = 20_000 + randomInt(1200) * 10;
    if (await portsAreFree(first)) return first;
  }
  throw new Error('no free ports');
}

/** Starts the real local stack, and waits until it says that it is ready. */
export async function startStack({
  command = [...NOTES_MCP, 'start'],
  portFlag = '--port',
  flags = [],
  ...options
} = {}) {
  const folder = options.data ? undefined : tempFolder();
  const { data = folder.path, port = await freePorts() } = options;
  const { child, output, ended } = launch([...command, portFlag, String(port), '--data', data, ...flags], options);
  await new Promise((resolve, reject) => {
    const look = () => /Ctrl-C stops it|"ready":true/.test(output.stdout) && resolve(child.stdout.off('data', look));
    child.stdout.on('data', look);
    ended.then(() => reject(new Error(`the stack ended: ${output.stdout}${output.stderr}`)));
  });

  const url = `http://127.0.0.1:${port}/notes/mcp`;
  const cli = (...args) => run([...NOTES_MCP, ...args, '--data', data]);
  const token = async (account) => (await cli('token', account)).stdout.trim();
  function kill(signal) {
    child.kill(signal);
    return ended;
  }
  const stop = () => kill('SIGTERM').finally(() => folder?.stop());
  return { url, port, data, child, output, cli, token, kill, stop };
}

/** Starts the real `console` command, and gives the link that it prints. */
export async function startConsoleCommand(flags, { notesMcp = NOTES_MCP, ...options } = {}) {
  const { child, output, ended } = launch([...notesMcp, 'console', ...flags], options);
  await Promise.race([once(child.stdout, 'data'), ended]);
  if (!output.stdout) throw new Error(`the console ended: ${output.stderr}`);
  return { link: output.stdout.trim(), pid: child.pid, stop: () => child.kill() && ended };
}

/** One JSON-RPC message over HTTP. */
export async function post(url, message, token) {
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(message) });
  const json = await response.json();
  const text = json.result?.content?.[0].text;
  return { status: response.status, headers: response.headers, json, value: text && JSON.parse(text) };
}

export const jsonLines = (text) => text.split('\n').flatMap((line) => (line.startsWith('{') ? [JSON.parse(line)] : []));
