import { isObject, type JsonObject, parseJson } from '../../core/json.ts';
import { TIMEOUTS } from '../../core/timeouts.ts';
import { type AwsAccess, sendSigned } from './signed.ts';

const SERVICES = {
  dynamodb: { target: 'DynamoDB_20120810', type: 'application/x-amz-json-1.0' },
  kms: { target: 'TrentService', type: 'application/x-amz-json-1.1' },
  ssm: { target: 'AmazonSSM', type: 'application/x-amz-json-1.1' },
} as const;

/** An error that the service itself answered with. */
export class AwsError extends Error {
  /** Such as `ConditionalCheckFailedException`. */
  readonly type: string;
  readonly status: number;

  constructor(type: string, message: string, status: number) {
    super(`${type}: ${message}`);
    this.name = 'AwsError';
    this.type = type;
    this.status = status;
  }
}

/** Calls one operation, once. It throws `AwsError` or `SendError`. */
export type AwsService = <Output>(operation: string, input: JsonObject) => Promise<Output>;

export interface AwsServiceOptions extends AwsAccess {
  /** In place of the region's own. */
  endpoint?: string | undefined;
  timeoutMs?: number;
}

/** A client for one of the services that speak AWS's JSON protocol. */
export function awsService(name: keyof typeof SERVICES, options: AwsServiceOptions): AwsService {
  const { target, type } = SERVICES[name];
  const url = new URL(options.endpoint ?? `https://${name}.${options.region}.amazonaws.com/`);

  return async <Output>(operation: string, input: JsonObject): Promise<Output> => {
    const reply = await sendSigned(options, name, url, {
      method: 'POST',
      headers: { 'content-type': type, 'x-amz-target': `${target}.${operation}` },
      body: JSON.stringify(input),
      timeoutMs: options.timeoutMs ?? TIMEOUTS.aws,
      maxBytes: 32 * 1024 * 1024,
    });
    const output = parseJson(reply.body);
    if (reply.status === 200 && isObject(output)) return output as Output;
    const fault = isObject(output) ? output : {};
    const faultType = String(fault.__type ?? `HTTP ${reply.status}`).replace(/^.*#/, '');
    throw new AwsError(
      faultType,
      String(fault.message ?? fault.Message ?? `${name} ${operation} failed`),
      reply.status,
    );
  };
}
