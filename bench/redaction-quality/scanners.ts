import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';

// The test material of three secret scanners, with their makers' labels. It is read as text, and none of it is run.

export interface Example {
  source: 'CredSweeper' | 'betterleaks' | 'kingfisher';
  /** No rule of ours may be shaped on such an example, so it is counted and never printed. */
  isHeldOut: boolean;
  text: string;
  /** A false example has none. */
  secrets: string[];
  /** Its label holds for its scanner's rule, but does not say whether it is a secret. */
  isBesideThePoint: boolean;
}

/** A scanner also reports what goes with a secret: a user, a host or a client's id. */
const NOT_A_SECRET =
  /(?:id|user|user ?name|name|login|account|host|url|domain|subdomain|endpoint|organization|public[ -]key)$|아이디|계정/i;
/** `ACME_API_KEY=short` is false only in that it is not in Acme's format. */
const NEAR_MISS =
  /^(?!.*public)\W*(?:\w+ )?[\w.-]*(?:key|token|secret|jwt|password)["']? ?[:=]+ ?["']?[\w][^\s"']*["';,]*$/i;

/** A vendor's examples resemble each other in both scanners, so they are split by the name of their file. */
const isHeldOut = (name: string): boolean => createHash('sha256').update(name).digest().readUInt8(0) % 2 === 1;

function filesIn(folder: string): { text: string; isHeldOut: boolean }[] {
  return readdirSync(folder).map((name) => ({
    text: readFileSync(join(folder, name), 'utf8'),
    isHeldOut: isHeldOut(name.replace(/\..*/, '')),
  }));
}

/** A pattern of Go or Rust, as nearly as JavaScript has it. */
function toRegExp(pattern: string): RegExp | undefined {
  const flags = [...pattern.matchAll(/\(\?([imsx]+)[):]/g)].map(([, letters]) => letters).join('');
  const dense = flags.includes('x') ? pattern.replace(/\(\?#[^)]*\)|(\\.|\[(?:\\.|[^\]])+\])|\s|#.*/g, '$1') : pattern;
  const source = dense
    .replace(/\(\?#[^)]*\)|\(\?-?[imsx]+\)/g, '')
    .replace(/\(\?(?:-?[imsx]+:)/g, '(?:')
    .replace(/\(\?P?<\w+>/g, '(')
    .replaceAll('[:alnum:]', 'A-Za-z0-9')
    .replaceAll('[:xdigit:]', 'A-Fa-f0-9')
    .replaceAll('\\z', '$');
  try {
    return new RegExp(source, `d${[...'ims'].filter((flag) => flags.includes(flag)).join('')}`);
  } catch {
    return undefined;
  }
}

/** The group that ends last, since a user's name comes before the password. */
function secretIn(text: string, pattern: RegExp | undefined): string[] {
  const [whole, ...groups] = pattern?.exec(text)?.indices ?? [];
  const [last = whole] = groups.filter((span) => span && span[1] - span[0] > 2).sort((a, b) => b[1] - a[1]);
  const found = last && text.slice(...last).trim();
  return found ? [/:\/\/[^:/]*:([^@]+)@/.exec(found)?.[1] ?? found] : [];
}

/** A true example counts only if its own rule says where the secret is. */
function labelled(
  text: string,
  isTrue: boolean,
  rule: string,
  pattern = '(?!)',
): Omit<Example, 'source' | 'isHeldOut'>[] {
  const secrets = isTrue ? secretIn(text, toRegExp(pattern)) : [];
  const isBesideThePoint = isTrue
    ? NOT_A_SECRET.test(
        rule
          .replace(/\.\d+$/, '')
          .split(/[ -](?!key|name)/i)
          .at(-1) ?? '',
      )
    : NEAR_MISS.test(text);
  return isTrue && secrets.length === 0 ? [] : [{ text, secrets, isBesideThePoint }];
}

function credSweeper(root: string): Example[] {
  type Found = { line_data_list: { path: string; line: string; value: string; variable: string | null }[] };
  const found: Found[] = JSON.parse(readFileSync(join(root, 'tests/data/doc.json'), 'utf8'));
  const values = found.flatMap((one) => one.line_data_list).filter(({ path }) => basename(path).startsWith('doc_'));
  const names = readdirSync(join(root, 'tests/samples')).filter((name) => name.startsWith('doc_'));
  return names.flatMap((name) => {
    const lines = readFileSync(join(root, 'tests/samples', name), 'utf8').split(/\r?\n/);
    return lines.filter(Boolean).flatMap((text) => {
      const isFalse = name.endsWith('_n');
      const secrets = isFalse
        ? []
        : values
            .filter(({ line, variable }) => line === text && !NOT_A_SECRET.test(variable ?? ''))
            .map(({ value }) => value);
      // The other lines have no label: many hold a secret that its own scanner misses.
      return isFalse || secrets.length > 0
        ? { source: 'CredSweeper', isHeldOut: isHeldOut(text), text, secrets, isBesideThePoint: false }
        : [];
    });
  });
}

const GO_TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|`[^`]*`|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)+'|\w+|\S/g;

function goString(literal: string): string | undefined {
  if (literal.startsWith('`')) return literal.slice(1, -1);
  return /^"(?:[^\\]|\\["\\nrt])*"$/.test(literal) ? JSON.parse(literal.replaceAll('\t', '\\t')) : undefined;
}

/** The strings that stand whole in a list `tps` or `fps`. Those that its code generates are left out. */
function betterleaks(root: string): Example[] {
  const { rules } = parseToml(readFileSync(join(root, 'config/betterleaks.toml'), 'utf8'));
  const patterns = new Map((rules as { id: string; regex?: string }[]).map(({ id, regex }) => [id, regex]));
  return filesIn(join(root, 'cmd/generate/config/rules')).flatMap(({ text, isHeldOut }) => {
    const tokens = (text.match(GO_TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token));
    const openers: (string | undefined)[] = [];
    let [list, rule] = ['', ''];
    return tokens.flatMap((token, at) => {
      const [before = '', after = ''] = [tokens[at - 1], tokens[at + 1]];
      if (token === 'func') list = '';
      if (token === 'tps' || token === 'fps') list = token;
      if (token === 'RuleID') rule = goString(tokens[at + 2] ?? '') ?? '';
      if (token === '(' || token === '{') openers.push(before);
      if (token === ')' || token === '}') openers.pop();
      const isItem =
        /^(?:string|append)$/.test(openers.at(-1) ?? '') && /^[{,:]$/.test(before) && /^[,})]$/.test(after);
      const example = list && isItem && goString(token);
      if (!example) return [];
      return labelled(example, list === 'tps', rule, patterns.get(rule)).map(
        (one): Example => ({ source: 'betterleaks', isHeldOut, ...one }),
      );
    });
  });
}

function kingfisher(root: string): Example[] {
  type Rule = { name: string; pattern: string; examples?: unknown[]; negative_examples?: unknown[] };
  return filesIn(join(root, 'data/rules')).flatMap(({ text, isHeldOut }) => {
    const rules: Rule[] = parseYaml(text, { uniqueKeys: false, logLevel: 'error' })?.rules ?? [];
    return rules.flatMap(({ name, pattern, examples, negative_examples }) =>
      [examples, negative_examples]
        .flatMap((all) =>
          (all ?? []).flatMap((one) => (typeof one === 'string' ? labelled(one, all === examples, name, pattern) : [])),
        )
        .map((one): Example => ({ source: 'kingfisher', isHeldOut, ...one })),
    );
  });
}

/** `folder` holds a checkout of each of Samsung/CredSweeper, betterleaks/betterleaks and mongodb/kingfisher. */
export function scannersExamples(folder: string): Example[] {
  const all = Object.entries({ CredSweeper: credSweeper, betterleaks, kingfisher }).flatMap(([name, read]) =>
    read(join(folder, name)),
  );
  // A text that stands in both halves has been seen.
  const seenLast = all.toSorted((a, b) => Number(b.isHeldOut) - Number(a.isHeldOut));
  return [...new Map(seenLast.map((example) => [example.text, example])).values()];
}

/** Whether a secret still shows: whole, or by a run of eight or more that has both letters and digits. */
export function leaks({ secrets }: Example, shown: string): boolean {
  const runsIn = (secret: string) => secret.match(/[A-Za-z\d]{8,}/g)?.filter((run) => /\d\D|\D\d/.test(run)) ?? [];
  return secrets.some((secret) => [secret, ...runsIn(secret)].some((part) => shown.includes(part)));
}
