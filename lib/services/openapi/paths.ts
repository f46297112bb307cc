import { unescape as decoded } from 'node:querystring';

/** The segments of a document's path or of a request's. Routers commonly ignore letter case and a last slash. */
export function pathSegments(path: string): string[] {
  return path
    .replace(/[?#].*/, '')
    .replace(/\/$/, '')
    .toLowerCase()
    .split('/');
}

/** Whether `text` could be read as `template`, such as `{id}.diff`. A regular expression here could backtrack. */
function fitsSegment(template: string, text: string): boolean {
  const [first = '', ...rest] = template.split(/\{[^{}]+\}/);
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at + 1);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && text.length - last.length > at;
}

/** Whether a router that decodes `path` could send it to the operation at `template`. */
export function fitsPath(template: string, path: string): boolean {
  const [wanted = [], given = []] = [template, path].map((one) => pathSegments(one).map((part) => decoded(part)));
  return wanted.every((segment, at) => fitsSegment(segment, given[at] ?? ''));
}
