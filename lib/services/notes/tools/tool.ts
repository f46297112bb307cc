import * as z from 'zod';
import type { JsonObject } from '../../../core/json.ts';
import type { QueryRule, Terms } from '../../../safety/query-guard.ts';
import type { Redactor } from '../../../safety/redact/redactor.ts';
import type { Note } from '../../../stores/notes/note.ts';
import type { Api } from '../../api-client.ts';
import type { HostedTool } from '../../hosted/declaration.ts';
import type { Found, NotesSource } from '../sources/source.ts';

/** What a guard may know: the settings in force, and whose notes the caller may read. */
export interface Rules {
  queryRule: QueryRule;
  redact: Redactor;
  maxResults: number;
  owners: readonly string[];
}

export interface Argument<Value> {
  /** What the model is shown. It is pinned, so it never holds a setting's value. */
  schema: { type: 'string' | 'integer'; description: string; maxLength?: number; minimum?: number };
  required?: true;
  /** Turns what the model sent, or `undefined`, into a safe value; or throws a `Failure`. */
  guard(sent: unknown, rules: Rules, all: JsonObject): Value;
}

/** `notesTools` acts on arguments of these names, so their types are fixed. */
export interface KnownArguments {
  query?: Terms;
  owner?: readonly string[];
  limit?: number;
  section?: string | undefined;
  cursor?: string | undefined;
}

/** What a tool can read, as the caller. */
export interface Sources {
  notes: NotesSource;
  /** One of NOTES_OTHER_APIS. */
  api(name: string): Api;
}

export interface Context extends Sources {
  /** Whose notes the caller may read. */
  owners: readonly string[];
  /** How many notes earlier pages have covered. */
  offset: number;
}

/** Whole notes, or one whole note and the anchor that its link had. `notesTools` checks, redacts and cuts them. */
export type Output = Found | { note: Note | undefined; anchor?: string | undefined };

/** A hosted tool whose arguments are guarded by the notes' rules, and whose result is notes. */
export interface NotesTool extends Omit<HostedTool, 'run'> {
  _meta?: JsonObject;
  guard(sent: JsonObject, rules: Rules): KnownArguments;
  run(guarded: KnownArguments, context: Context): Promise<Output>;
}

interface Declaration<Values> extends Pick<NotesTool, 'name' | 'title' | 'description' | '_meta'> {
  arguments: { [Name in keyof Values]: Argument<Values[Name]> };
  run(guarded: Values, context: Context): Promise<Output>;
}

export function defineTool<Values extends KnownArguments & JsonObject>(declaration: Declaration<Values>): NotesTool {
  const { arguments: named, run, ...described } = declaration;
  const declared = Object.entries<Argument<unknown>>(named);
  const shown = ({ schema, required }: Argument<unknown>): z.ZodType =>
    required ? z.unknown().meta(schema) : z.unknown().meta(schema).optional();
  return {
    ...described,
    input: z.object(Object.fromEntries(declared.map(([key, argument]) => [key, shown(argument)]))),
    guard: (sent, rules) =>
      Object.fromEntries(declared.map(([key, { guard }]) => [key, guard(sent[key] ?? undefined, rules, sent)])),
    run: (guarded, context) => run(guarded as Values, context),
  };
}
