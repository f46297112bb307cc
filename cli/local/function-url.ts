import { randomUUID } from 'node:crypto';
import type { APIGatewayProxyEventV2 } from 'aws-lambda';
import type { Answer } from '../../lib/core/http.ts';
import type { LambdaResult } from '../../lib/platform/lambda.ts';
import type { StandIn } from '../terminal/loopback-server.ts';
import { type LocalRequest, serve } from '../terminal/loopback-server.ts';
import { isSignedFor } from './signature.ts';

export type Invoke = (event: APIGatewayProxyEventV2) => Promise<LambdaResult>;

function toEvent({ method, target, headers, body }: LocalRequest): APIGatewayProxyEventV2 {
  const { pathname: path, search } = new URL(target, 'http://127.0.0.1');
  const now = new Date();
  return {
    version: '2.0',
    routeKey: '$default',
    rawPath: path,
    rawQueryString: search.slice(1),
    headers,
    requestContext: {
      accountId: 'local',
      apiId: 'local',
      domainName: headers.host ?? '',
      domainPrefix: 'local',
      http: { method, path, protocol: 'HTTP/1.1', sourceIp: '127.0.0.1', userAgent: headers['user-agent'] ?? '' },
      requestId: randomUUID(),
      routeKey: '$default',
      stage: '$default',
      time: now.toUTCString(),
      timeEpoch: now.getTime(),
    },
    body: body.toString(),
    isBase64Encoded: false,
  };
}

/** Answers an HTTP request with a Lambda. One that crashes gives 502, as on AWS. */
export async function answerWith(invoke: Invoke, request: LocalRequest): Promise<Answer> {
  const { statusCode, headers, body } = await invoke(toEvent(request));
  if (!Number.isInteger(statusCode)) throw new Error('the Lambda gave no HTTP response');
  return { status: statusCode, headers, body };
}

/** A function URL with AWS_IAM auth. */
export function startFunctionUrl(port: number, invoke: Invoke): Promise<StandIn> {
  return serve(port, async (request) =>
    (await isSignedFor('lambda', request))
      ? answerWith(invoke, request)
      : { status: 403, body: { Message: 'Forbidden' } },
  );
}
