import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { packagePath } from '../../../cli/project/package-root.ts';
import { launch } from '../../support/processes.ts';

if (Object.keys(networkInterfaces()).join() !== 'lo' || process.ppid > 1) {
  throw new Error('The assistants call their makers. Run this through test/scripts/isolated.sh.');
}

const INSTALLED = packagePath('.ci/tools/assistants/node_modules');
const PATH = [`${INSTALLED}/@anthropic-ai/claude-code-linux-${process.arch}`, `${INSTALLED}/.bin`, process.env.PATH];

/** On a busy machine, Claude Code would otherwise begin its turn before the server has listed its tools. */
const PATIENT = { CLAUDE_CODE_MCP_STARTUP_WAIT_MS: '60000' };

/** A person's computer, in the empty folder `home`. `browse` is given the address that a program opens. */
export function computer(home, browse) {
  const opened = join(home, 'opened');
  const env = { HOME: home, PATH: [home, ...PATH].join(':'), BROWSER: join(home, 'xdg-open'), DISPLAY: ':0' };
  const running = [];

  function write(path, text, mode) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text, { mode });
  }
  write('xdg-open', `#!/bin/sh\nprintf %s "$1" > ${opened}.new && mv ${opened}.new ${opened}\n`, 0o755);

  function start(line, { terminal = false } = {}) {
    const command = terminal ? ['script', '-qec', `stty cols 200 rows 60; ${line}`, '/dev/null'] : ['sh', '-c', line];
    const { child, output } = launch(command, { cwd: home, env: { ...env, ...PATIENT, TERM: 'xterm' } });
    let closed = false;
    child.on('close', () => (closed = true));
    running.push(child);
    const shown = () => stripVTControlCharacters(output.stdout + output.stderr);

    async function until(look) {
      for (let attempt = 0; attempt < 1200 && !closed && !look(); attempt++) await sleep(100);
      const found = look();
      if (!found) throw new Error(`"${line}" stopped short:\n${shown().slice(-3000)}`);
      return found;
    }
    return {
      type: (text) => child.stdin.write(text),
      shows: (pattern) => until(() => pattern.exec(shown())),
      succeeds: () => until(() => closed && child.exitCode === 0),
      says: () => until(() => closed && output.stdout),
      signIn: async () => browse(await until(() => existsSync(opened) && readFileSync(opened, 'utf8'))),
    };
  }

  function stop() {
    for (const child of running) {
      child.stdin.destroy();
      child.kill('SIGKILL');
    }
  }
  return { write, start, stop };
}

const lines = (...messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join('');

/** Each takes what `connect` printed for the server `name`, signs in, and gives the text in which it lists the tools. */
export const PROGRAMS = {
  async 'claude-code'({ start }, setUp, name) {
    await start(setUp).succeeds();
    const login = start(`claude mcp login ${name}`, { terminal: true });
    await login.signIn();
    await login.succeeds();
    // A session names its tools before it finds that it has no account.
    const session = start('claude --print hello --output-format stream-json --verbose </dev/null');
    return (await session.shows(/^.*"subtype":"init".*\n/m))[0];
  },

  async codex({ start, write }, setUp, name) {
    write('.codex/config.toml', setUp);
    const login = start(`codex mcp login ${name}`);
    await login.signIn();
    await login.succeeds();
    const server = start('codex app-server');
    server.type(
      lines(
        { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
        { method: 'initialized' },
        { id: 2, method: 'mcpServerStatus/list', params: {} },
      ),
    );
    return (await server.shows(/^\{"id":2,.*\n/m))[0];
  },

  async gemini({ start, write }, setUp, name) {
    const security = { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } };
    write('.gemini/settings.json', JSON.stringify({ ...JSON.parse(setUp), security }));
    const session = start('GEMINI_API_KEY=none gemini', { terminal: true });
    async function enter(command) {
      session.type(command);
      await session.shows(new RegExp(`> ${command}`));
      // An Enter that follows at once counts as part of a paste.
      await sleep(1000);
      session.type('\r');
    }
    await session.shows(/Type your message/);
    await enter(`/mcp auth ${name}`);
    await session.shows(/Do you want to continue/);
    session.type('\r');
    await session.signIn();
    await session.shows(/reloaded tools/);
    await enter('/mcp list');
    return (await session.shows(/Tools:(?:\s+- \S+){3,}\s/))[0];
  },
};

/** Each has a program that is signed in take one prompt, with the model at `url`, and gives what it tells the user. */
export const PROMPTS = {
  'claude-code'({ start }, url, name) {
    const model = `ANTHROPIC_BASE_URL=${url} ANTHROPIC_API_KEY=none ENABLE_TOOL_SEARCH=false`;
    return start(`${model} claude --print "Go on" --allowedTools mcp__${name} </dev/null`).says();
  },

  codex({ start }, url, name) {
    const settings = [
      'model=scripted',
      'model_provider=scripted',
      'model_providers.scripted.name=scripted',
      `model_providers.scripted.base_url=${url}/v1`,
      `mcp_servers.${name}.required=true`,
      // Codex's own question before a write is answered in advance. The gateway's is not.
      `mcp_servers.${name}.default_tools_approval_mode=approve`,
    ];
    return start(`codex exec --skip-git-repo-check -c ${settings.join(' -c ')} "Go on" </dev/null`).says();
  },
};
