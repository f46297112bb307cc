import { filledIn } from '../../lib/core/fixed.ts';
import { isObject, type JsonObject } from '../../lib/core/json.ts';
import { pathText } from '../../lib/safety/faults.ts';
import { schemaFaults } from '../../lib/safety/schema-faults.ts';

/** Stands in for whoever will call. */
export const SOMEONE = { id: 'person:someone', name: 'someone' };

const TEXT_BOUNDS = ['pattern', 'format', 'enum', 'const', 'minLength', 'maxLength'];

/** Why a fixed value does not fit its schema. Of a caller's id or name, it is known only that it is a text. */
export function fixedMistake(schema: JsonObject, value: unknown): string | undefined {
  const namesCaller = JSON.stringify(value).includes('"$caller"');
  const loosened = (key: string, part: unknown): unknown =>
    namesCaller && TEXT_BOUNDS.includes(key) && !isObject(part) ? undefined : part;
  const [fault] = schemaFaults(JSON.parse(JSON.stringify(schema, loosened)), filledIn(value, SOMEONE));
  return fault && [pathText(fault.path), fault.message].filter(Boolean).join(': ');
}
