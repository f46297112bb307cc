import { filledIn } from '../../../lib/core/fixed.ts';
import type { FixedValue, Place } from '../../../lib/services/openapi/compiled.ts';
import type { OpenApiTool } from '../../../lib/services/openapi/declaration.ts';
import { checkFixed } from '../../../lib/services/openapi/request.ts';
import { freeName } from '../../../lib/services/portable/names.ts';
import { fixedMistake, SOMEONE } from '../fixed-mistake.ts';
import { valueSchema } from './arguments.ts';
import { fieldsBelow, findInput, type Input } from './inputs.ts';
import type { RequestBody } from './media.ts';
import { Mistake, Unusable, under } from './mistake.ts';

interface Choice {
  fixed: FixedValue[];
  /** The inputs that the model may set, and those of them that skip the word guard. */
  open: Input[];
  raw: Input[];
  sendsBody: boolean;
}

/** Whether `inner` is `outer`, or a field of it. */
function holds(outer: Place, inner: Place): boolean {
  return outer.in === inner.in && outer.keys.every((key, at) => key === inner.keys[at]);
}

/** The required inputs that nothing sets. A field is required once any other of its object is set. */
function unset(inputs: Input[], places: Place[]): Input[] {
  return inputs.flatMap((input) => {
    if (places.some((place) => holds(place, input.place))) return [];
    if (places.some((place) => holds(input.place, place))) return unset(fieldsBelow(input), places);
    return input.required ? [input] : [];
  });
}

function fixedValue(input: Input, value: unknown): FixedValue {
  const mistake = fixedMistake(valueSchema(input, false), value);
  if (mistake) throw new Unusable(mistake);
  checkFixed({ ...input.place, value: filledIn(value, SOMEONE) });
  return { ...input.place, argument: input.name, value };
}

/** What a tool's `fixed`, `arguments` and `raw` make of the inputs of the operation `id`. */
export function chooseInputs(id: string, options: OpenApiTool, inputs: Input[], body: RequestBody | undefined): Choice {
  const chosen: Input[] = [];
  function choose(written: string): Input {
    const input = findInput(inputs, written);
    const names = inputs.map((one) => one.name).join(', ') || 'nothing';
    if (!input) throw new Unusable(`${id} has no parameter or body field ${written}. It takes: ${names}`);
    const other = chosen.find(({ place }) => holds(place, input.place) || holds(input.place, place));
    if (other) throw new Unusable(`${other.name} is set already, in fixed or arguments`);
    // Two fields of one object, such as `at<` and `at>`, can come to one name.
    const named = { ...input, name: freeName(input.name, new Set(chosen.map(({ name }) => name))) };
    chosen.push(named);
    return named;
  }

  const fixed = Object.entries(options.fixed ?? {}).map(([key, value]) =>
    under(`fixed.${key}`, () => fixedValue(choose(key), value)),
  );
  const open = (options.arguments ?? []).map((written, at) => under(`arguments[${at}]`, () => choose(written)));
  const raw = (options.raw ?? []).map((written, at) => {
    const found = open.find((input) => input.name === findInput(inputs, written)?.name);
    if (found) return found;
    throw new Mistake(`raw[${at}]`, `${written} is not among the arguments`);
  });

  const places = chosen.map(({ place }) => place);
  const setsBody = places.some((place) => place.in === 'body');
  const needed = inputs.filter(({ place }) => place.in !== 'body' || setsBody || body?.required !== false);
  const missing = under('operation', () => unset(needed, places)).map((input) => input.name);
  if (missing.length > 0) throw new Mistake('arguments', `${id} needs ${missing.join(', ')}, here or in fixed`);
  // An object of optional fields is sent even when it is empty, since many APIs insist on it.
  const hasFields = needed.some(({ place }) => place.in === 'body' && place.keys.length > 0);
  return { fixed, open, raw, sendsBody: setsBody || hasFields || body?.required === true };
}
