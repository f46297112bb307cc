// Our own marks in a result. Each stands where something was taken out, so text that holds one is not the original.

export const marker = (kind: string): string => `[redacted: ${kind}]`;

const figure = (count: number): string => String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');

/** Such as `[cut: 324 of 359 items]`. */
export const cutMark = (missing: number, all: number, unit: string): string =>
  `[cut: ${figure(missing)} of ${figure(all)} ${unit}]`;

export const MARK = /\[(?:redacted|cut): [^[\]\n]{1,80}\]/g;

/** The first of our marks in `text`. */
export function markIn(text: string): string | undefined {
  return text.match(MARK)?.[0];
}
