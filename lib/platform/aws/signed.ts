import { createHash } from 'node:crypto';
import aws4 from 'aws4';
import { type Outgoing, type Received, send } from '../http/send.ts';

export interface AwsAccess {
  region: string;
  credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string | undefined };
}

/**
 * Sends one request, signed with SigV4. It is never repeated.
 * aws4 hashes in place, where a signer on WebCrypto goes to the thread pool three times a request.
 */
export function sendSigned(aws: AwsAccess, service: string, url: URL, outgoing: Outgoing): Promise<Received> {
  const { method = 'GET', body } = outgoing;
  // OpenSearch Serverless wants the body's digest in a header, which aws4 adds for S3 alone.
  const digest =
    service === 'aoss' &&
    createHash('sha256')
      .update(body ?? '')
      .digest('hex');
  const headers = digest ? { ...outgoing.headers, 'x-amz-content-sha256': digest } : outgoing.headers;
  const request = { host: url.host, path: url.pathname + url.search, method, headers, body };
  const signed = aws4.sign({ ...request, service, region: aws.region }, aws.credentials);
  // The query goes as it was signed: AWS's services do not all read a + as a space.
  return send(url.search ? new URL(url.origin + signed.path) : url, { ...outgoing, headers: signed.headers });
}

/** The address of a GET with its signature in the query. Whoever sends it must add the same `headers`. */
export function presigned(aws: AwsAccess, service: string, url: URL, headers: Record<string, string>): string {
  const request = { host: url.host, path: url.pathname + url.search, headers, signQuery: true };
  return url.origin + aws4.sign({ ...request, service, region: aws.region }, aws.credentials).path;
}
