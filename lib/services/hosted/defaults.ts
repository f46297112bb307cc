import { Session } from 'node:inspector';

const HANDLE = 'notesMcpDefaultGetter';

interface Property {
  name: string;
  value?: { type: string; objectId?: string };
}

/**
 * Whether zod calls a function for this default. zod keeps that in the closure of a getter, which only the inspector can
 * read. Calling the getter twice would not tell, since a function of today's date answers the same all day.
 */
export function isComputed(definition: object): boolean {
  const getter = Object.getOwnPropertyDescriptor(definition, 'defaultValue')?.get;
  if (!getter) return false;
  const session = new Session();
  session.connect();
  // A session in this thread answers before `post` returns.
  function ask<Answer>(method: string, params: object): Answer {
    let answer: unknown;
    session.post(method, params, (error, result) => (answer = error ?? result));
    if (answer instanceof Error) throw answer;
    return answer as Answer;
  }
  function inside(holder: Property['value']): Property[] {
    type Found = { result: Property[]; internalProperties?: Property[] };
    const found = ask<Found>('Runtime.getProperties', { objectId: holder?.objectId, ownProperties: true });
    return [...found.result, ...(found.internalProperties ?? [])];
  }
  try {
    Reflect.set(globalThis, HANDLE, getter);
    const { result } = ask<{ result: Property['value'] }>('Runtime.evaluate', { expression: HANDLE });
    const [closure] = inside(inside(result).find(({ name }) => name === '[[Scopes]]')?.value);
    return inside(closure?.value).some(({ value }) => value?.type === 'function');
  } finally {
    Reflect.deleteProperty(globalThis, HANDLE);
    session.disconnect();
  }
}
