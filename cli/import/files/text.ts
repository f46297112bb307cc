import { readFileSync, statSync } from 'node:fs';
import { Failure } from '../../../lib/core/failure.ts';
import { savedText } from '../../project/files.ts';

const MAX_FILE_MB = 32;
const MAX_TEXT_MB = 1;
const MAX_FILLED_IN_MB = 2;
const MB = 1024 * 1024;

/** The bytes of a `data:` URL (RFC 2397) that holds a picture or the like, on one line or wrapped as MIME does. */
const EMBEDDED =
  /(data:(?:image|audio|video|font|application\/(?:pdf|octet-stream))[\w/.+;=-]{0,100},)([^\s"()<>]{60}[^\s"'()<>]*(?:\n[\w+/=]{60}[\w+/=]*){0,100000}(?:\n[\w+/=]+(?=["')]))?)/g;
const LONGEST_KEPT = 200;

export function readBytes(file: string): Buffer {
  if (statSync(file).size > MAX_FILE_MB * MB) throw tooLarge(`it is over ${MAX_FILE_MB} MB`);
  return readFileSync(file);
}

/** A file's text, with LF line ends and without the bytes of inline images. Each line keeps its number. */
export function readText(file: string): string {
  const text = savedText(readBytes(file))
    .replace(/\r\n?/g, '\n')
    .replace(EMBEDDED, (url, head, data) => (data.length > LONGEST_KEPT ? `${head}…${data.replace(/.+/g, '')}` : url));
  checkTextSize(text);
  return text;
}

export function checkTextSize(text: string): void {
  if (Buffer.byteLength(text) > MAX_TEXT_MB * MB) throw tooLarge(`it is over ${MAX_TEXT_MB} MB, inline images aside`);
}

/** A variable, a title or a link's text may be repeated any number of times, so a small file can make a huge note. */
export function checkFilledIn(length: number): void {
  if (length > MAX_FILLED_IN_MB * MB)
    throw tooLarge(`it is over ${MAX_FILLED_IN_MB} MB once its variables are filled in`);
}

/** The number, from 1, of the line that holds `text[offset]`. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

function tooLarge(cause: string): Failure {
  return new Failure('too_large', cause, { hint: 'Split it, or leave it out with --exclude.' });
}
