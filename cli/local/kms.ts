import { createPublicKey, privateEncrypt } from 'node:crypto';
import { join } from 'node:path';
import type { Environment } from '../../lib/config/settings/values.ts';
import type { Answer } from '../../lib/core/http.ts';
import type { JsonObject } from '../../lib/core/json.ts';
import { keptKey } from '../project/files.ts';
import type { StandIn } from '../terminal/loopback-server.ts';
import { serve } from '../terminal/loopback-server.ts';
import { LOCAL_CLIENT_SECRET } from './issuer/accounts.ts';
import { isSignedFor } from './signature.ts';

export const LOCAL_SIGNING_KEY = 'local-assertion-key';
export const LOCAL_SIGN_IN_KEY = 'local-sign-in-key';
export const LOCAL_SECRET_PARAMETER = '/notes-mcp/local/exchange-secret';
export const LOCAL_SECRETS_PATH = '/notes-mcp/local';

// RFC 8017 §9.2: what precedes a SHA-256 digest in a PKCS #1 v1.5 signature.
const DIGEST_INFO = Buffer.from('3031300d060960864801650304020105000420', 'hex');

function refuse(type: string): Answer {
  return { status: 400, body: { __type: type, message: 'refused by the local stand-in' } };
}

/** The two KMS operations that the Lambdas use, and SSM's one. `secrets` are the config's, by name. */
export function startKms(
  port: number,
  data: string,
  secrets: Environment | (() => Environment) = {},
): Promise<StandIn> {
  const keys = new Map([
    [LOCAL_SIGNING_KEY, keptKey(join(data, 'kms-key.pem'))],
    [LOCAL_SIGN_IN_KEY, keptKey(join(data, 'sign-in-key.pem'))],
  ]);

  function parameter(path: unknown): string | undefined {
    if (path === LOCAL_SECRET_PARAMETER) return LOCAL_CLIENT_SECRET;
    const known = Object.entries(typeof secrets === 'function' ? secrets() : secrets);
    return known.find(([name]) => path === `${LOCAL_SECRETS_PATH}/${name}`)?.[1];
  }

  function operate(target: string | undefined, input: JsonObject): JsonObject | undefined {
    if (target === 'AmazonSSM.GetParameter' && input.WithDecryption) {
      const Value = parameter(input.Name);
      return Value ? { Parameter: { Value } } : undefined;
    }
    const key = keys.get(String(input.KeyId));
    if (!key) return undefined;
    if (target === 'TrentService.GetPublicKey') {
      return { PublicKey: createPublicKey(key).export({ type: 'spki', format: 'der' }).toString('base64') };
    }
    if (target === 'TrentService.Sign' && input.MessageType === 'DIGEST') {
      const digest = Buffer.from(String(input.Message), 'base64');
      return { Signature: privateEncrypt(key, Buffer.concat([DIGEST_INFO, digest])).toString('base64') };
    }
    return undefined;
  }

  return serve(port, async (request) => {
    const target = request.headers['x-amz-target'];
    const isSsm = target?.startsWith('AmazonSSM');
    if (!(await isSignedFor(isSsm ? 'ssm' : 'kms', request))) {
      return refuse('InvalidSignatureException');
    }
    const output = operate(target, JSON.parse(request.body.toString()));
    return output ? { status: 200, body: output } : refuse(isSsm ? 'ParameterNotFound' : 'NotFoundException');
  });
}
