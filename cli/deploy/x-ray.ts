import type { Serverless } from '../project/framework.ts';
import { grant, ROLES } from './roles.ts';
import { allowing } from './template.ts';

/** Has Lambda send X-Ray a sample of both functions' invocations. */
export function traceWithXRay({ service: { functions, resources } }: Serverless): void {
  // X-Ray has no resources by which to narrow these actions.
  const PolicyDocument = allowing({ Action: ['xray:PutTraceSegments', 'xray:PutTelemetryRecords'], Resource: '*' });
  for (const name of ['gateway', 'mcp'] as const) {
    functions[name].tracing = 'Active';
    grant(resources.Resources, ROLES[name], { PolicyName: 'x-ray', PolicyDocument });
  }
}
