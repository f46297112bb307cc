import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { print, printTable } from '../cli/terminal/output.ts';
import { createRedactor, OPTIONAL_KINDS } from '../lib/safety/redact/redactor.ts';
import { type Example, leaks, scannersExamples } from './redaction-quality/scanners.ts';

const LOWER = 'abcdefghijklmnopqrstuvwxyz0123456789';
const MIXED = `${LOWER}ABCDEFGHIJKLMNOPQRSTUVWXYZ`;
const HEX = '0123456789abcdef';

/** In the lines, «mixed» and its like stand for a made-up value, any other «…» is a secret, and ⏎ ends a line. */
const MADE_UP: Record<string, [alphabet: string, layout: string]> = {
  mixed: [MIXED, '.'.repeat(18)],
  signs: [`${MIXED}!#%*+@^_-`, '.'.repeat(18)],
  lower: [LOWER, '.'.repeat(20)],
  base64: [`${MIXED}+/`, '.'.repeat(40)],
  hex: [HEX, '.'.repeat(32)],
  uuid: [HEX, '........-....-4...-a...-............'],
};

function valueFor(name: string, seed: string): string {
  const [alphabet, layout] = MADE_UP[name] ?? [];
  if (!alphabet || !layout) return name;
  const bytes = createHash('sha512').update(seed).digest();
  return layout.replace(/\./g, (_, at: number) => alphabet.charAt(bytes.readUInt8(at) % alphabet.length));
}

function casesIn(file: string): { text: string; values: string[] }[] {
  const lines = readFileSync(new URL(`redaction-quality/${file}`, import.meta.url), 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => ({
    text: line.replaceAll('⏎', '\n').replace(/«(.+?)»/g, (_, name: string) => valueFor(name, line)),
    values: [...line.matchAll(/«(.+?)»/g)].map(([, name = '']) => valueFor(name, line)),
  }));
}

function report(what: string, wrong: { text: string }[], all: unknown[]): void {
  print(`${wrong.length} of ${all.length} ${what}`);
  for (const { text } of wrong) print(`  ${JSON.stringify(redact(text))}`);
}

const redact = createRedactor(OPTIONAL_KINDS);
const shows = (text: string, value: string) => text.includes(value.slice(0, 6)) || text.includes(value.slice(-6));
const [secret, innocent] = [casesIn('secret.txt'), casesIn('innocent.txt')];
const leaked = secret.filter(({ text, values }) => values.some((value) => shows(redact(text), value)));
const damaged = innocent.filter(({ text }) => redact(text) !== text);
report('secrets leaked', leaked, secret);
report('innocent lines damaged', damaged, innocent);

/** Scanners do not look for addresses or phone numbers, so those are not redacted here. */
function scannersRow(name: string, examples: Example[]): string[] {
  const credentials = createRedactor([]);
  const isWrong = (one: Example) =>
    one.secrets.length > 0 ? leaks(one, credentials(one.text)) : credentials(one.text) !== one.text;
  const share = (all: Example[]) => `${all.filter(isWrong).length} of ${all.length}`;
  const shares = (all: Example[]) =>
    [true, false].map((isTrue) => share(all.filter(({ secrets }) => secrets.length > 0 === isTrue)));
  return [name, ...shares(examples.filter(({ isBesideThePoint }) => !isBesideThePoint)), ...shares(examples)];
}

const [folder] = process.argv.slice(2);
const examples = folder ? scannersExamples(folder) : [];
for (const isHeldOut of folder ? [false, true] : []) {
  const half = examples.filter((one) => one.isHeldOut === isHeldOut);
  const sources = [...new Set(half.map(({ source }) => source))];
  print();
  printTable(
    [isHeldOut ? 'HELD OUT' : 'TUNED ON', 'LEAKED', 'DAMAGED', 'OF ALL TRUE EXAMPLES', 'OF ALL FALSE ONES'],
    [
      ...sources.map((name) =>
        scannersRow(
          name,
          half.filter(({ source }) => source === name),
        ),
      ),
      scannersRow('all', half),
    ],
  );
}
