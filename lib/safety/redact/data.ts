import { marker } from '../marks.ts';
import { kindUnder } from './assignments.ts';
import { applyEdits, type Edit, editsBetween } from './edits.ts';
import { IDENTIFIES } from './labels.ts';
import { TELLING } from './nearby.ts';
import { isMeasure, NUMBER_LABEL } from './personal.ts';
import { isBlank, isName } from './values.ts';

// JSON and YAML are read into one kind of tree, so that the same data is judged alike in either.

export interface Scalar {
  text: string;
  /** A number, a boolean or null. */
  isBare: boolean;
  /** YAML spells it as it is, so the rules for text can read it where it stands. */
  isUnquoted?: boolean;
  /** It may be a sentence that only looks like YAML, as in `Password: ask the lead`. */
  mayBeProse?: boolean;
  /** Where it is spelled, with its quotes. */
  start: number;
  end: number;
}

/** A list, or with `keys` an object. */
export interface Branch {
  keys?: Scalar[];
  items: Data[];
}

export type Data = Scalar | Branch;

/** The data that a text holds. */
export interface Reading {
  roots: Data[];
  /** Whether the text holds nothing else, so that no other rule need read it. */
  isAll: boolean;
  /** Moves edits of a scalar's value to where the text spells it. */
  spell(edits: Edit[], scalar: Scalar): Edit[];
}

export interface Judges {
  /** Of a value by itself, and of the data that it may hold in turn. */
  alone(text: string): Edit[];
  /** Redacts one line of text. */
  inLine(line: string): string;
  keeps(value: string, kind: string): boolean;
}

/** What labels a value. The items of a list have the place of that list. */
interface Place {
  key: string;
  parent: string;
  /** For a key such as `value`: what its siblings, or the key above, say that it is the value of. */
  names: string[];
  /** The object that it belongs to says that it is a secret. */
  isSecret?: boolean;
  /** The kind of the Kubernetes list above, whose items have none of their own. */
  listKind?: string | undefined;
  /** The columns of the table that it is in. */
  headings?: string[] | undefined;
  /** The items before it. */
  before?: string[];
}

const VALUE =
  /^(?:(?:parameter|string|default|current|new|old|option|output|variable)_?)?(?:values?|val)$|^(?:default|example|setting)$/i;
const NAME =
  /(?:name|key)$|^(?:id|label|title|description|field|path|variable|var|param(?:eter)?|property|header|option|env)$/i;
const NAMES = /^(?:holds|required)$|(?:keys|names)$/i;
const FLAG = /^(?:is_?)?(?:sensitive|secret|secured?|masked|concealed|encrypted)$/i;
const SECRET_TYPE = /^(?:secure_?string|secret(?:_text)?|sensitive|password|concealed|encrypted)$/i;
/** In Kubernetes, AWS Secrets Manager and Grafana. */
const ONLY_SECRETS = /^(?:stringData|SecretString|SecretBinary|secureJsonData)$/;
const KUBERNETES_TYPE = /^(?:Opaque$|(?:bootstrap\.)?kubernetes\.io\/|helm\.sh\/release)/;
const COLUMNS = /^(?:col(?:umn)?s|column_?(?:names|definitions|metadata|info)|headers?|headings|fields)$/i;
/** RFC 7518 §6. */
const PRIVATE_IN_JWK = /^(?:d|p|q|dp|dq|qi|k)$/;
const OPTION = /^--?[A-Za-z][\w.-]*$/;
const MAX_NAMES = 4;
const MAX_BEFORE = 6;

const isScalar = (data: Data | undefined): data is Scalar => data !== undefined && 'text' in data;
/** The end of a label decides, and each of many values asks. */
const labelOf = (data: Data | undefined): string => (isScalar(data) ? data.text.slice(-64) : '');

/** A list of names, or of objects that have one. */
function headingsIn(data: Data | undefined): string[] | undefined {
  if (!data || isScalar(data) || data.keys) return undefined;
  const nameIn = ({ keys = [], items }: Branch) =>
    items[keys.findIndex(({ text }) => /name$|^(?:text|title)$/i.test(text))];
  const headings = data.items.map((item) => labelOf(isScalar(item) ? item : nameIn(item)));
  return headings.every((heading) => /^\D/.test(heading)) ? headings : undefined;
}

/** The places in an object, or in a table's row. */
function placesInRecord(keys: string[], items: Data[], above: Place): Place[] {
  const said = (key: RegExp): string[] => keys.flatMap((name, at) => (key.test(name) && labelOf(items[at])) || []);
  const hasValue = keys.some((key) => VALUE.test(key));
  const names = hasValue ? [...said(NAME).slice(0, MAX_NAMES), above.key] : [];
  const isFlagged =
    hasValue &&
    (said(FLAG).some((flag) => /^true$/i.test(flag)) || said(/^type$/i).some((type) => SECRET_TYPE.test(type)));
  const kinds = said(/^kind$/);
  const isManifest =
    keys.includes('data') &&
    (kinds.length > 0
      ? kinds.some((kind) => /^secret$/i.test(kind))
      : above.listKind === 'SecretList' || said(/^type$/).some((type) => KUBERNETES_TYPE.test(type)));
  const isJwk = keys.includes('kty');
  const columns = keys.findIndex((key) => COLUMNS.test(key));
  const headings = headingsIn(items[columns]) ?? above.headings;
  return keys.map((key, at) => {
    const isValue = hasValue && VALUE.test(key);
    const holdsSecrets =
      ONLY_SECRETS.test(key) || (isManifest && key === 'data') || (isJwk && PRIVATE_IN_JWK.test(key));
    return {
      key,
      parent: above.key,
      names: isValue ? [...names] : [],
      isSecret: above.isSecret || holdsSecrets || (isValue && isFlagged),
      listKind: key === 'items' ? kinds[0] : undefined,
      headings: at === columns ? undefined : headings,
    };
  });
}

function placesInList(items: Data[], place: Place): Place[] {
  const { headings } = place;
  if (headings?.length === items.length && items.some(isScalar)) {
    const cells = placesInRecord(headings, items, { ...place, headings: undefined });
    // Rows of two may as well be pairs of a name and a value.
    if (cells.length === 2) cells[1]?.names.push(labelOf(items[0]));
    return cells;
  }
  // The first row may head the others.
  const first = headings ? undefined : headingsIn(items[0]);
  const below = first ? { ...place, headings: first } : place;
  return items.map((item, at) => {
    if (!isScalar(item)) return at > 0 ? below : place;
    const before = items.slice(Math.max(0, at - MAX_BEFORE), at).map(labelOf);
    const previous = before.at(-1) ?? '';
    // In a list of names, `password` says nothing of the next one.
    const isPair =
      items.length === 2 &&
      !NAMES.test(place.key) &&
      (/^[A-Z\d]+_[A-Z\d_]+$/.test(previous) || (!isName(item.text) && !/\s/.test(previous)));
    const isGiven = isPair || (OPTION.test(previous) && !/^--(?:no|ask)-/.test(previous) && !OPTION.test(item.text));
    return { ...place, before, names: isGiven ? [previous] : place.names };
  });
}

/** The kind of secret that a value is by its place alone. */
function kindAt({ key, names, isSecret }: Place, { isBare, mayBeProse }: Scalar, value: string): string | undefined {
  if (isBare && !/\d/.test(value)) return undefined;
  if (isSecret) return isBlank(value) ? undefined : 'secret';
  // A name with spaces may be a menu's entry, and a small number beside a name is a count.
  const sure = isBare && value.length < 5 ? [] : names.filter((name) => !/\s/.test(name));
  const kind = [...(mayBeProse ? [] : [key]), ...sure].map((label) => kindUnder(label, value)).find(Boolean);
  // So is any number under `token` or `secret`.
  return isBare && kind !== 'password' ? undefined : kind;
}

function afterLead(lead: string, value: string, { inLine }: Judges): string {
  const [shown, line] = [inLine(lead), inLine(lead + value)];
  return line.startsWith(shown) ? line.slice(shown.length) : inLine(value);
}

/** What the rules for text make of a value that follows its labels, as it would in a sentence or a command. */
function afterLabels({ parent, key, names, before = [] }: Place, value: string, judges: Judges): string {
  const isOption = OPTION.test(before.at(-1) ?? '');
  const labels = isOption ? [] : names.length > 1 ? names.slice(0, -1) : [parent, key];
  const lead = [...labels.filter(Boolean).map((label) => `${label}:`), ...before].map((word) => `${word} `).join('');
  const mayBeTold = /[A-Za-z]/.test(value) ? TELLING.test(lead) && !isName(value) : NUMBER_LABEL.test(lead);
  const isShort = value.length >= 5 && value.length <= 512;
  return isShort && (mayBeTold || isOption) ? afterLead(judges.inLine(lead), value, judges) : value;
}

function editsOfValue(scalar: Scalar, place: Place, judges: Judges, isAll: boolean): Edit[] {
  const { text, isBare } = scalar;
  const isLeftToText = !isAll && scalar.isUnquoted;
  const isFigure = /^\d{13,19}$/.test(text) && isMeasure([place.key, ...place.names], place.before?.at(-1));
  const isId = IDENTIFIES.test(place.key) && /^[\w+/=.-]{16,}$/.test(text);
  const own =
    isFigure || isLeftToText ? [] : isId ? editsBetween(text, afterLead('id: ', text, judges)) : judges.alone(text);
  const shown = applyEdits(text, own);
  // A value that only begins with a known token would pass for one that is redacted already.
  const kind = kindAt(place, scalar, shown.startsWith('[') && !isBlank(shown) ? text : shown);
  if (kind && !judges.keeps(text, kind)) return [{ start: 0, end: text.length, text: marker(kind) }];
  if (isLeftToText && !OPTION.test(place.before?.at(-1) ?? '')) return [];
  const inPlace = isBare || isFigure || /^\s*[[{]|\n/.test(text) ? shown : afterLabels(place, shown, judges);
  return inPlace === shown ? own : editsBetween(text, inPlace);
}

/** The edits of an object's keys. Those that differed until they were redacted are numbered, or a parser would keep one. */
function editsOfKeys(keys: Scalar[], { alone }: Judges): Edit[][] {
  const edits = keys.map(({ text }) => alone(text));
  if (edits.every(({ length }) => length === 0)) return edits;
  const taken = new Set(keys.filter((_, at) => edits[at]?.length === 0).map(({ text }) => text));
  const counts = new Map<string, number>();
  const suffixes = new Map<string, string>();
  return keys.map(({ text }, at) => {
    const own = edits[at] ?? [];
    const shown = applyEdits(text, own);
    while (own.length > 0 && !suffixes.has(text)) {
      const count = (counts.get(shown) ?? 0) + 1;
      const suffix = count > 1 ? ` (${count})` : '';
      counts.set(shown, count);
      if (!taken.has(shown + suffix)) suffixes.set(text, suffix);
      taken.add(shown + suffix);
    }
    const suffix = suffixes.get(text);
    return suffix ? [...own, { start: text.length, end: text.length, text: suffix }] : own;
  });
}

/** The edits that redact a text's data in place. It keeps its own stack, since data may nest without limit. */
export function editsInData({ roots, isAll, spell }: Reading, judges: Judges): Edit[] {
  const edits = new Map<Scalar, Edit[]>();
  const waiting = roots.map((root): [Data, Place] => [root, { key: '', parent: '', names: [] }]);
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const [data, place] = next;
    if (isScalar(data)) {
      const own = editsOfValue(data, place, judges, isAll);
      // A YAML alias puts one scalar in several places.
      if (own.length > 0) edits.set(data, own);
      continue;
    }
    const { keys, items } = data;
    const ofKeys = editsOfKeys(keys ?? [], judges);
    const names = keys?.map((key, at) => {
      const own = ofKeys[at] ?? [];
      if (own.length > 0) edits.set(key, own);
      return applyEdits(key.text, own).slice(-64);
    });
    const places = names ? placesInRecord(names, items, place) : placesInList(items, place);
    for (const [at, item] of items.entries()) waiting.push([item, places[at] ?? place]);
  }
  return [...edits].flatMap(([scalar, own]) => spell(own, scalar)).sort((a, b) => a.start - b.start);
}
