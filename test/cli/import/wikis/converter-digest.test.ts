import { expect, it } from 'vitest';
import { converterDigest } from '../../../../cli/import/wikis/converter-digest.ts';
import { folderOf } from '../files/folders.ts';

it("changes with a converter's code, and not with its line ends", () => {
  const others = { 'lib/safety/a.ts': '', 'lib/services/notes/a.ts': '' };
  const digest = (code) => converterDigest(folderOf({ ...others, 'cli/import/formats/html/lists.ts': code }));
  expect(digest('a\r\n')).toBe(digest('a\n'));
  expect(digest('b\n')).not.toBe(digest('a\n'));
});
