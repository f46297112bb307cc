import type { Config, ServiceConfig } from '../../lib/config/config.ts';
import { buildPlan, LOCAL_STAGE } from '../../lib/config/plan.ts';
import { parseConfig } from '../../lib/config/schema/parse.ts';
import { personalClient } from '../../lib/core/api.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { Service } from '../../lib/core/service.ts';
import type { Telemetry } from '../../lib/core/telemetry.ts';
import { publishNotes } from '../../lib/services/notes/sources/publish.ts';
import { chooseSources, configuredSources } from '../import/publishing/choose.ts';
import { readSource } from '../import/publishing/read-source.ts';
import { compileConfig } from '../project/compile-config.ts';
import { buildLock } from '../project/lock-file.ts';
import { askServers } from '../project/lock-remote.ts';
import type { Project } from '../project/project.ts';
import type { Target } from '../project/target.ts';
import { warn } from '../terminal/output.ts';
import { callOnce } from './one-call.ts';

export interface TestOptions {
  /** The sample account that calls: `oncall-dev`, which is the default, `platform-dev` or `nightly-job`. */
  as?: string;
  /** The folder that the config's paths start from. By default it is the working folder. */
  root?: string;
}

/** What an assistant would get. The first text is JSON: the tool's value, or `{ error, hint }`. */
export interface TestResult {
  content: { type: string; text: string }[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
}

export interface TestClient {
  call(service: string, tool: string, args?: Record<string, unknown>): Promise<TestResult>;
}

/** A model is not told why a tool threw, so the test's author is. */
const telemetry: Telemetry = {
  log: (level, message, fields) => (level === 'error' ? warn(`${message}: ${JSON.stringify(fields)}`) : undefined),
  count: () => undefined,
};

function requireAmong(names: string[], name: string, kind: string): void {
  if (!names.includes(name))
    throw new Failure('invalid_input', `there is no ${kind} ${name}, only ${names.join(', ')}`);
}

/** A test has no browser, so its calls count as approved and carry nobody's personal account. */
function withoutPeople(service: Service): Service {
  const tools = service.tools.map((tool) => ({ ...tool, policy: { ...tool.policy, approval: undefined } }));
  const { api } = service;
  return { ...service, tools, api: api && personalClient(api) ? { ...api, credential: 'none' } : api };
}

/** A wiki is not read and no model is used, since a test should need no network. */
async function importFolders(project: Project, { tables, allowlist, redactKinds }: Target): Promise<void> {
  const rules = { allowlist, redactKinds, hidesProgress: true };
  const sources = configuredSources(project).length > 0 ? await chooseSources(undefined, { project }) : [];
  for (const source of sources.filter((one) => 'path' in one)) {
    const { notes } = await readSource(source, rules);
    await publishNotes(tables.notes, notes, { source: source.name, redactKinds });
  }
}

/**
 * Runs a config's tools in this process, through the gateway's own validation, rules, redaction and cut. It needs no
 * lock and no running stack. Each call starts with empty tables, so none depends on another.
 *
 * @example
 * const result = await testClient(config, { as: 'oncall-dev' }).call('rota', 'who_is_on_call', { tier: 'backup' });
 */
export function testClient(config: Config, { as = 'oncall-dev', root = process.cwd() }: TestOptions = {}): TestClient {
  const { services } = parseConfig(config);
  return {
    async call(serviceName, name, args = {}) {
      requireAmong(Object.keys(services), serviceName, 'service');
      const options = services[serviceName] as ServiceConfig;
      // The other services' documents, secrets and servers are then not needed.
      const alone = await compileConfig({ ...config, services: { [serviceName]: options } }, root);
      const plan = buildPlan(alone, LOCAL_STAGE);
      const [service] = plan.services.map(withoutPeople) as [Service];
      const toolNames = service.tools.map((tool) => tool.name);
      requireAmong(toolNames, name, 'tool');
      const reply = await callOnce({
        build: { ...plan, services: [service], config: alone },
        lock: buildLock(alone, await askServers(alone, LOCAL_STAGE)),
        service,
        account: as,
        params: { name, arguments: args },
        telemetry,
        prepare: (target) => importFolders({ root, configPath: undefined, config: alone }, target),
      });
      const { result, error } = JSON.parse(reply);
      return result ?? { isError: true, content: [{ type: 'text', text: JSON.stringify({ error: error.message }) }] };
    },
  };
}
