import * as z from 'zod';
import { type ApiAccess, configuredHeaders, personalClient } from '../../core/api.ts';
import { isObject } from '../../core/json.ts';
import { isEncrypted, webUrl } from '../../platform/http/safe-url.ts';
import { byShape, secret, text } from './common.ts';

export { secret };

const CREDENTIALS =
  "must be 'caller', 'none', { header, value }, { clientCredentials }, { aws }, { eks } or { personal }";
const SET_BY_US = /^(?:host|content-.*|transfer-encoding|connection)$/i;
const SET_FOR_EACH_CALL = /^(?:mcp-.*|x-notes-principal)$/i;
const ALWAYS_SECRET = /^(?:(?:proxy-)?authorization|cookie)$/i;
const SECRET_IN_QUERY = /[?&](?:[\w.-]*(?:token|secret|password|(?:api|access)[_-]?key)|key|auth|sig)=/i;

const headerName = z
  .string()
  .regex(/^[A-Za-z][\w.-]*$/, "must be a header's name")
  .refine((name) => !SET_BY_US.test(name), 'belongs to HTTP itself');

const headers = z.record(
  headerName.refine((name) => !SET_FOR_EACH_CALL.test(name), 'is set for each call'),
  byShape(secret, z.string("must be a text or secret('NAME')").regex(/^[ -~]*$/, 'must be one line of ASCII')),
);

const scopes = z.array(text, 'must be a list of scopes').optional();

const urlWithQuery = z
  .string()
  .refine(
    (url) => webUrl.safeParse(url.replace(/\?[^#\s]*$/, '')).success,
    'must be an https URL with no login or fragment',
  );

/** Many servers take options in the query, such as `read_only=true`. */
const serverUrl = urlWithQuery.refine(
  (url) => !SECRET_IN_QUERY.test(url),
  "must have no key in its query, which would be in the bundle: send secret('NAME') in a header",
);

const personal = z
  .strictObject({
    authorizeUrl: urlWithQuery,
    tokenUrl: webUrl,
    revokeUrl: webUrl,
    clientId: text,
    secret,
    scopes,
  })
  .partial()
  .refine(({ clientId, secret }) => clientId || !secret, { path: ['clientId'], message: 'is required with a secret' })
  .refine(({ tokenUrl, secret }) => tokenUrl || !secret, {
    path: ['tokenUrl'],
    message: "is required with a secret, or the server's metadata would decide where the secret goes",
  });

const OBJECT_CREDENTIALS = {
  personal: z.strictObject({ personal }),
  header: z.strictObject({ header: headerName, value: secret }),
  clientCredentials: z.strictObject({
    clientCredentials: z.strictObject({ tokenUrl: webUrl, clientId: text, secret, scopes }),
  }),
  aws: z.strictObject({ aws: z.string().regex(/^[a-z][a-z\d-]*$/, "must be a service's signing name, such as 'aps'") }),
  eks: z.strictObject({ eks: z.string().regex(/^[A-Za-z\d][\w-]{0,99}$/, "must be the cluster's name, not its ARN") }),
};

const credential = byShape(
  (value) => Object.entries(OBJECT_CREDENTIALS).find(([key]) => key in value)?.[1] ?? z.never(CREDENTIALS),
  z.enum(['caller', 'none'], CREDENTIALS),
);

const tls = z
  .strictObject({
    ca: byShape(secret, text).optional(),
    cert: byShape(secret, text).optional(),
    key: secret.optional(),
  })
  .refine(({ cert, key }) => !cert === !key, 'needs cert and key together');

type Options = Omit<ApiAccess, 'url'> & { url: unknown };
type Fault = [path: string[], message: string];

/** The API's addresses and those of its OAuth client, each with its path. */
function urlsIn(value: unknown, path: string[]): [string[], string][] {
  if (isObject(value)) return Object.entries(value).flatMap(([key, child]) => urlsIn(child, [...path, key]));
  return typeof value === 'string' && path.some((key) => /^url$|Url$/.test(key)) ? [[path, value]] : [];
}

function plaintextFaults({ url, credential, plaintext }: Options): Fault[] {
  const message = 'must be an https URL (http on loopback). For plain HTTP in a private network, add plaintext: true';
  const urls = plaintext ? [] : urlsIn({ url, credential }, []);
  return urls.filter(([, address]) => !isEncrypted(address)).map(([path]) => [path, message]);
}

function headerFaults(options: Options): Fault[] {
  const { credential, headers = {} } = options;
  const usesAuthorization = credential !== 'none' && !(isObject(credential) && 'header' in credential);
  const taken = [...configuredHeaders(options), ...(usesAuthorization ? ['authorization'] : [])];
  return Object.entries(headers).flatMap(([name, value]): Fault[] => {
    const path = ['headers', name];
    if (taken.filter((one) => one === name.toLowerCase()).length > 1)
      return [[path, 'is also set by the credential, or in another spelling']];
    const isExposed = ALWAYS_SECRET.test(name) && typeof value === 'string';
    return isExposed ? [[path, "must be secret('NAME'), so that the value is in no bundle"]] : [];
  });
}

function apiAt(url: z.ZodString) {
  return z
    .strictObject({
      url: byShape(z.record(z.string(), url), url),
      credential,
      plaintext: z.boolean().optional(),
      headers: headers.optional(),
      tls: tls.optional(),
    })
    .superRefine((options, context) => {
      if (context.issues.length > 0) return;
      for (const [path, message] of [plaintextFaults, headerFaults].flatMap((faults) => faults(options as Options)))
        context.addIssue({ code: 'custom', path, message });
    });
}

/** A remote MCP server's, whose authorization server can be discovered. */
export const remoteApi = apiAt(serverUrl);

export const api = apiAt(webUrl).superRefine((options, context) => {
  const client = context.issues.length === 0 && personalClient(options as Options);
  if (!client) return;
  for (const key of ['authorizeUrl', 'tokenUrl', 'clientId'] as const) {
    if (!client[key])
      context.addIssue({ code: 'custom', path: ['credential', 'personal', key], message: 'is required' });
  }
});
