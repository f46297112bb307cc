import { type ApprovalWiring, previewsFor } from '../../functions/wiring/approval.ts';
import type { Config, ServiceConfig } from '../../lib/config/config.ts';
import { buildPlan, LOCAL_STAGE } from '../../lib/config/plan.ts';
import { parseConfig } from '../../lib/config/schema/parse.ts';
import { personalClient } from '../../lib/core/api.ts';
import type { ShownPreview } from '../../lib/core/approval.ts';
import { Failure } from '../../lib/core/failure.ts';
import type { Service } from '../../lib/core/service.ts';
import type { Telemetry } from '../../lib/core/telemetry.ts';
import type { ApprovalSteps } from '../../lib/gateway/approval/approval.ts';
import { fetchPreview } from '../../lib/gateway/approval/preview.ts';
import type { JudgedCall } from '../../lib/gateway/request/call.ts';
import { type Reply, resultReply } from '../../lib/gateway/results/reply.ts';
import { publishNotes } from '../../lib/services/notes/sources/publish.ts';
import { chooseSources, configuredSources } from '../import/publishing/choose.ts';
import { readSource } from '../import/publishing/read-source.ts';
import { compileConfig } from '../project/compile-config.ts';
import { buildLock } from '../project/lock-file.ts';
import { askServers } from '../project/lock-remote.ts';
import type { Project } from '../project/project.ts';
import type { Target } from '../project/target.ts';
import { warn } from '../terminal/output.ts';
import { callOnce, type OneCall } from './one-call.ts';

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
  /** What the person who must approve the call would be shown. Nothing is run, and it rejects if the call is refused. */
  preview(service: string, tool: string, args?: Record<string, unknown>): Promise<ShownPreview>;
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

/** A test has no browser, so its calls count as approved. One that its preview refuses is refused, as it would be. */
function approving(wiring: ApprovalWiring): ApprovalSteps {
  async function before(call: JudgedCall): Promise<void> {
    if (call.pin?.policy.approval) await fetchPreview(previewsFor(wiring), call, call.pin);
  }
  return { requireApproval: { before }, spendApproval: {} };
}

function onlyPreviewing(wiring: ApprovalWiring): ApprovalSteps {
  async function answer(call: JudgedCall): Promise<Reply | undefined> {
    if (!call.pin) return undefined;
    const preview = await fetchPreview(previewsFor(wiring), call, call.pin);
    if (!preview) throw new Failure('invalid_input', `${call.pin.name} has no preview`);
    return resultReply(call.message, { content: [], structuredContent: preview.shown });
  }
  return { requireApproval: { answer }, spendApproval: {} };
}

/** A test's calls carry nobody's personal account. */
function withoutAccounts(service: Service): Service {
  const { api } = service;
  return { ...service, api: api && personalClient(api) ? { ...api, credential: 'none' } : api };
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
  const sender =
    (approvalsFor: OneCall['approvalsFor']): TestClient['call'] =>
    async (serviceName, name, args = {}) => {
      requireAmong(Object.keys(services), serviceName, 'service');
      const options = services[serviceName] as ServiceConfig;
      // The other services' documents, secrets and servers are then not needed.
      const alone = await compileConfig({ ...config, services: { [serviceName]: options } }, root);
      const plan = buildPlan(alone, LOCAL_STAGE);
      const [service] = plan.services.map(withoutAccounts) as [Service];
      const toolNames = service.tools.map((tool) => tool.name);
      requireAmong(toolNames, name, 'tool');
      const reply = await callOnce({
        build: { ...plan, services: [service], config: alone },
        lock: buildLock(alone, await askServers(alone, LOCAL_STAGE)),
        approvalsFor,
        service,
        account: as,
        params: { name, arguments: args },
        telemetry,
        prepare: (target) => importFolders({ root, configPath: undefined, config: alone }, target),
      });
      const { result, error } = JSON.parse(reply);
      return result ?? { isError: true, content: [{ type: 'text', text: JSON.stringify({ error: error.message }) }] };
    };
  return {
    call: sender(approving),
    async preview(...call) {
      const { isError, content, structuredContent } = await sender(onlyPreviewing)(...call);
      if (!isError) return structuredContent as ShownPreview;
      const { error, hint } = JSON.parse(String(content[0]?.text));
      throw new Failure('invalid_input', error, { hint });
    },
  };
}
