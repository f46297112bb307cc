import { createHash } from 'node:crypto';
import { Failure } from '../../../core/failure.ts';

const DIGEST_BYTES = 6;

export interface Position {
  offset: number;
  /** Refuses to go on if the notes are not the version that the cursor was made for. */
  confirm(version: string | undefined): void;
}

function digest(value: unknown): Buffer {
  return createHash('sha256')
    .update(JSON.stringify([value]))
    .digest()
    .subarray(0, DIGEST_BYTES);
}

/**
 * A cursor is an offset and two digests: of whose request it continues, and of the notes' version. It holds no secret
 * and grants nothing, since an offset counts only within what its bearer may read. The digests catch mistakes.
 */
export function writeCursor(request: unknown, offset: number, version: string | undefined): string {
  const place = Buffer.alloc(4);
  place.writeUInt32BE(offset);
  return Buffer.concat([digest([request, offset]), digest(version), place]).toString('base64url');
}

export function readCursor(request: unknown, cursor: string | undefined): Position {
  if (cursor === undefined) return { offset: 0, confirm: () => undefined };
  const bytes = Buffer.from(cursor, 'base64url');
  const offset = bytes.length === 2 * DIGEST_BYTES + 4 ? bytes.readUInt32BE(2 * DIGEST_BYTES) : undefined;
  if (offset === undefined || !bytes.subarray(0, DIGEST_BYTES).equals(digest([request, offset]))) {
    throw new Failure('invalid_input', 'cursor is not valid for this request', {
      hint: 'Repeat your own previous call with its next_cursor added, or leave cursor out to start again.',
    });
  }
  return {
    offset,
    confirm(version) {
      if (bytes.subarray(DIGEST_BYTES, 2 * DIGEST_BYTES).equals(digest(version))) return;
      throw new Failure('invalid_input', 'cursor is out of date', {
        hint: 'The notes have changed since the previous page: leave cursor out to start again.',
      });
    },
  };
}
