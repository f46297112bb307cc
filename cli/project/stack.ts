import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { isObject, type JsonObject } from '../../lib/core/json.ts';
import { ALL_SERVICES, endpointPath } from '../../lib/core/service.ts';
import { METADATA_PATH } from '../../lib/identity/resource.ts';
import type { Serverless } from './framework.ts';
import { LAMBDA_NAMES, LAMBDAS, type LambdaName } from './lambdas.ts';
import { packagePath } from './package-root.ts';

const RESOURCE_FILES = ['tables.yml', 'roles.yml', 'alarms.yml'];

export function readDeployFile(file: string): JsonObject {
  return parse(readFileSync(packagePath(`deploy/${file}`), 'utf8'), { merge: true });
}

/** Gives `own`, at every depth, the keys of `defaults` that it lacks. */
function fillIn(own: JsonObject, defaults: JsonObject): void {
  for (const [key, value] of Object.entries(defaults)) {
    if (isObject(own[key]) && isObject(value)) fillIn(own[key], value);
    // A copy, since a YAML alias would make two resources share one object.
    else own[key] ??= JSON.parse(JSON.stringify(value));
  }
}

function packaged(name: LambdaName): JsonObject {
  const { entry, role } = LAMBDAS[name];
  const patterns = [`dist/${entry}.mjs`, ...(name === 'mcp' ? [`dist/${entry}.mjs.map`] : [])];
  // An old version would stay callable, with its old lock and settings, so none is made. Each function says so, because
  // the framework has set `provider.versionFunctions` before the plugin runs.
  return { handler: `dist/${entry}.handler`, role, versionFunction: false, package: { patterns } };
}

/** Puts our functions under the project's `serverless.yml`, with the routes of its services. */
export function addFunctions({ configurationInput: input }: Serverless, services: string[]): void {
  const { resources: _, ...stack } = readDeployFile('stack.yml');
  fillIn(input, stack);
  fillIn(input, { functions: Object.fromEntries(LAMBDA_NAMES.map((name) => [name, packaged(name)])) });
  const ours = (stack as Pick<Serverless['configurationInput'], 'functions'>).functions.gateway.events;
  const routes = [...services, ALL_SERVICES].flatMap((name) => [
    `ANY ${endpointPath(name)}`,
    `GET ${METADATA_PATH}${endpointPath(name)}`,
  ]);
  const { events } = input.functions.gateway;
  for (const event of [...ours, ...routes.map((httpApi) => ({ httpApi }))]) {
    if (!events.some(({ httpApi }) => httpApi === event.httpApi)) events.push(event);
  }
}

/** The same for the resources. The framework has by now resolved the project's own, and joined them into one object. */
export function addResources({ service }: Serverless): void {
  service.resources ??= { Resources: {} };
  for (const part of [...RESOURCE_FILES.map(readDeployFile), readDeployFile('stack.yml').resources as JsonObject])
    fillIn(service.resources, part);
}

/**
 * Gives each Lambda the settings that it reads, and all the variables that are no settings. The MCP Lambda keeps those of
 * the project's own, which a hosted tool may read. Without `withSignIn`, that Lambda and its routes are left out.
 */
export function setEnvironments({ service: { functions } }: Serverless, all: JsonObject, withSignIn: boolean): void {
  if (!withSignIn) delete functions.signIn;
  const isSetting = (variable: string): boolean => variable.startsWith('NOTES_');
  for (const name of LAMBDA_NAMES) {
    const lambda = functions[name];
    if (!lambda) continue;
    const own = Object.entries((name === 'mcp' && lambda.environment) || {}).filter(([key]) => !isSetting(key));
    const ours = Object.entries(all).filter(([key]) => !isSetting(key) || key in LAMBDAS[name].settings.shape);
    lambda.environment = Object.fromEntries([...own, ...ours]);
  }
}
