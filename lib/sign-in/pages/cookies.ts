import type { Context } from './respond.ts';

const ATTRIBUTES = { path: '/', httpOnly: true, sameSite: 'lax', signed: false } as const;

/** `__Host-` keeps a sibling domain from planting one. Cookies know no ports, and local stacks differ by port alone. */
function fullName({ secure, URL: { port } }: Context, name: string): string {
  return secure ? `__Host-notes_${name}` : `notes${port}_${name}`;
}

export function readCookie(context: Context, name: string): string | undefined {
  return context.cookies.get(fullName(context, name), ATTRIBUTES);
}

export function setCookie(context: Context, name: string, value: string, seconds: number): void {
  context.cookies.set(fullName(context, name), value, { ...ATTRIBUTES, maxAge: seconds * 1000 });
}
