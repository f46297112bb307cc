import fc from 'fast-check';
import { print, printTable } from '../cli/terminal/output.ts';
import { createRedactor, OPTIONAL_KINDS } from '../lib/safety/redact/redactor.ts';
import { judgeText } from '../lib/safety/scrub/judge.ts';
import { HARMLESS, IN_CONTEXT, STANDALONE } from '../test/safety/redact/examples.ts';
import { HONEST, POISONED } from '../test/safety/scrub/examples.ts';

const SMALL = 25_000;
const LARGE = 250_000;
const SAMPLED = 400;
/** Ten times the text costs a linear job 10 times the CPU, and a quadratic one 100 times. */
const MOST_GROWTH = 30;
/** Below this, a time is mostly noise. */
const FLOOR_MS = 1;

const SIGNS = [...' \t\n!"#$%&\'()*+,-./0:;<=>?@A[\\]_`a{|}~é\u0301\u200d\u0430中🚀'];

interface Shape {
  lead: string;
  unit: string;
}

/** What slows a pattern down is a match that nearly comes off: a piece of a real one over and over, or one that never ends. */
function hostileShapes(examples: string[], numRuns: number): Shape[] {
  const cuts = fc.tuple(fc.constantFrom(...examples), fc.nat(200), fc.integer({ min: 1, max: 40 }));
  const piece = cuts.map(([text, start, length]) => text.slice(start % text.length).slice(0, length));
  const opening = cuts.map(([text, end]) => text.slice(0, 1 + (end % text.length)));
  const shape = fc.oneof(
    fc.record({ lead: fc.constant(''), unit: piece }),
    fc.record({ lead: opening, unit: fc.oneof(piece, fc.constantFrom(...SIGNS)) }),
  );
  const sampled = fc.sample(shape, { seed: 1, numRuns, unbiased: true });
  return [...SIGNS.map((unit) => ({ lead: '', unit })), ...sampled];
}

/** The least of three runs, so that a collection is not taken for growth. */
function cpuMs(work: (text: string) => unknown, { lead, unit }: Shape, length: number): number {
  // In whole units: a text that ends in another way may be read as another format.
  const text = lead + unit.repeat(Math.ceil(length / unit.length));
  const once = (): number => {
    const before = process.cpuUsage();
    work(text);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  };
  return Math.min(once(), once(), once());
}

function measure(name: string, work: (text: string) => unknown, examples: string[], sampled = SAMPLED): string[] {
  const runs = hostileShapes(examples, sampled).map((shape) => {
    const [small, large] = [cpuMs(work, shape, SMALL), cpuMs(work, shape, LARGE)];
    const growth = large / Math.max(small, FLOOR_MS);
    if (growth > MOST_GROWTH) {
      print(`the ${name} grows ${growth.toFixed(0)} times on ${JSON.stringify(shape)}`);
      process.exitCode = 1;
    }
    return { large, growth };
  });
  const most = (key: 'large' | 'growth'): string => Math.max(...runs.map((run) => run[key])).toFixed(0);
  return [name, String(runs.length), `${most('large')} ms`, `${most('growth')} times`];
}

const secrets = [...STANDALONE.map(([, text]) => text), ...IN_CONTEXT.map((row) => row.join(' '))];
const DATA = [
  'kind: Secret\ndata:\n  host: &h ZGIx\n  also: *h\nargs:\n- --password\n- "a\\nb"\n---\n',
  '{"columns":["user","password"],"rows":[["a","b"]],"env":[{"value":"a","name":"PASSWORD"}]}',
  'user,password\nana,"a""b"\n',
  btoa('PASSWORD=swordfish\n'.repeat(9)).replace(/.{60}/g, '$&\n'),
];
printTable(
  ['PART', 'STRINGS', `SLOWEST AT ${LARGE} CHARACTERS`, `STEEPEST GROWTH FROM ${SMALL}`],
  [
    measure('scrubber', judgeText, [...Object.values(POISONED).flat(), ...HONEST]),
    measure('redactor', createRedactor(OPTIONAL_KINDS), [...secrets, ...HARMLESS]),
    measure('redactor, on data', createRedactor(OPTIONAL_KINDS), DATA, SAMPLED / 4),
  ],
);
