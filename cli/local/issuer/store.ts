import { existsSync, readFileSync } from 'node:fs';
import type { Adapter, AdapterPayload } from 'oidc-provider';
import { writeWhole } from '../../project/files.ts';

interface Entry {
  payload: AdapterPayload;
  /** In milliseconds; a client has none. */
  expires?: number | undefined;
}

/** oidc-provider's storage in one file, so that registered clients and refresh tokens survive a restart. */
export function fileStore(path: string): (model: string) => Adapter {
  const entries = new Map<string, Entry>(existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : []);

  async function save(drop: (entry: Entry) => boolean = () => false): Promise<void> {
    for (const [key, entry] of entries) {
      if (drop(entry) || (entry.expires !== undefined && entry.expires < Date.now())) entries.delete(key);
    }
    writeWhole(path, JSON.stringify([...entries]));
  }

  return (model) => {
    const ofModel = (): AdapterPayload[] =>
      [...entries].filter(([key]) => key.startsWith(`${model}:`)).map(([, { payload }]) => payload);
    const entry = (id: string): Entry | undefined => entries.get(`${model}:${id}`);
    return {
      upsert(id, payload, seconds) {
        entries.set(`${model}:${id}`, { payload, expires: seconds ? Date.now() + seconds * 1000 : undefined });
        return save();
      },
      find: async (id) => entry(id)?.payload,
      findByUid: async (uid) => ofModel().find((payload) => payload.uid === uid),
      findByUserCode: async (code) => ofModel().find((payload) => payload.userCode === code),
      consume(id) {
        Object.assign(entry(id)?.payload ?? {}, { consumed: Math.floor(Date.now() / 1000) });
        return save();
      },
      // A request stays until it expires, so that a second click or Back finds it.
      destroy: (id) => save((candidate) => model !== 'Interaction' && candidate === entry(id)),
      revokeByGrantId: (grantId) => save(({ payload }) => payload.grantId === grantId),
    };
  };
}
