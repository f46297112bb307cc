import type { JsonObject } from '../../lib/core/json.ts';

export interface Resource {
  Type: string;
  Properties: JsonObject;
  DependsOn?: string;
  DeletionPolicy?: string;
  UpdateReplacePolicy?: string;
}

export type StackResources = Record<string, Resource>;

export interface Vpc {
  subnetIds?: unknown;
  securityGroupIds?: unknown;
}

export interface Lambda {
  name: string;
  memorySize: number;
  architecture?: string;
  package: { patterns: string[] };
  vpc?: Vpc | false | null;
  environment?: JsonObject;
  tracing?: string;
}

/** The parts of the Serverless Framework that the plugin touches. */
export interface Serverless {
  serviceDir: string;
  configurationInput: {
    params?: Record<string, JsonObject | null>;
    functions: { gateway: { events: { httpApi?: unknown }[] } };
  };
  pluginManager: { plugins: object[]; spawn(command: string): Promise<void> };
  getProvider(name: 'aws'): { getStage(): string };
  service: {
    service: string;
    provider: { httpApi: { cors?: JsonObject; disableDefaultEndpoint?: boolean }; vpc?: Vpc };
    functions: { gateway: Lambda & { events: object[] }; mcp: Lambda; signIn?: Lambda };
    resources: { Resources: StackResources; Outputs?: JsonObject; Metadata?: JsonObject };
  };
}
