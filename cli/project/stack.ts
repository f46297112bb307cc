import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { isObject, type JsonObject } from '../../lib/core/json.ts';
import { ALL_SERVICES, endpointPath } from '../../lib/core/service.ts';
import { METADATA_PATH } from '../../lib/identity/resource.ts';
import type { Serverless } from './framework.ts';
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

/** Puts our functions under the project's `serverless.yml`, with the routes of its services. */
export function addFunctions({ configurationInput: input }: Serverless, services: string[]): void {
  const { resources: _, ...stack } = readDeployFile('stack.yml');
  fillIn(input, stack);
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

/** Gives the sign-in Lambda its settings or, with none, leaves it and its routes out. */
export function setSignIn({ service: { functions } }: Serverless, environment: JsonObject | undefined): void {
  if (environment && functions.signIn) functions.signIn.environment = environment;
  else delete functions.signIn;
}
