import { TIMEOUTS } from '../../lib/core/timeouts.ts';

/** The context that Lambda gives a handler. */
export function lambdaContext(remainingMs = TIMEOUTS.remoteServer + 8000) {
  const end = Date.now() + remainingMs;
  return { awsRequestId: 'test', getRemainingTimeInMillis: () => end - Date.now() };
}

/** An HTTP API or function URL event. A header that is `undefined` is left out. */
export function httpEvent({ method = 'POST', path, headers = {}, body = '', ...rest }) {
  return {
    version: '2.0',
    rawPath: path,
    headers: Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined)),
    requestContext: { http: { method, path } },
    body: typeof body === 'string' ? body : JSON.stringify(body),
    isBase64Encoded: false,
    ...rest,
  };
}

export function rpc(method, params?, id = 1) {
  return { jsonrpc: '2.0', id, method, params };
}

export function toolCall(name, args) {
  return rpc('tools/call', { name, arguments: args });
}
