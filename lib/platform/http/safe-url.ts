import * as z from 'zod';
import { isLoopback } from './loopback.ts';

function isPlainUrl(text: string): boolean {
  return /^https?:\/\/[^\s"\\@?#]+$/.test(text) && URL.canParse(text);
}

/** Whether what is sent to this URL is hidden from the network. */
export function isEncrypted(url: string): boolean {
  return url.startsWith('https:') || isLoopback(url);
}

export const webUrl = z.string().refine(isPlainUrl, 'must be an https URL with no login, query or fragment');

/** Tokens travel to these addresses, so plain HTTP is for loopback alone. */
export const safeUrl = z
  .string()
  .refine(
    (text) => isPlainUrl(text) && isEncrypted(text),
    'must be an https URL (http on loopback) with no login, query or fragment',
  );
