import { causeChain, Failure } from '../../../lib/core/failure.ts';
import { print, printJson } from '../../terminal/output.ts';

export interface StepResult {
  status: 'ok' | 'warn' | 'skip' | 'FAIL';
  detail: string;
}

export const ok = (detail: string): StepResult => ({ status: 'ok', detail });
export const warning = (detail: string): StepResult => ({ status: 'warn', detail });
export const skipped = (detail: string): StepResult => ({ status: 'skip', detail });

/** What a step throws: the fault, and its remedy. */
export function fault(what: string, remedy: string): Failure {
  return new Failure('bad_upstream', what, { hint: remedy });
}

export interface Checklist {
  /** Runs one step and prints its line. It tells whether the steps that build on this one can run. */
  step(name: string, run: () => Promise<StepResult>): Promise<boolean>;
  /** Prints the verdict; throws the first fault, if there was one. */
  end(): void;
}

export function createReport(url: string, json: boolean): Checklist {
  const steps: (StepResult & { step: string })[] = [];
  return {
    async step(name, run) {
      const finding = await run().catch((error: unknown): StepResult => {
        return { status: 'FAIL', detail: error instanceof Failure ? error.sentence : String(causeChain(error)) };
      });
      steps.push({ step: name, ...finding });
      if (!json) print(`${finding.status.padEnd(4)}  ${name.padEnd(12)}  ${finding.detail}`);
      return finding.status !== 'FAIL';
    },
    end() {
      const failed = steps.find(({ status }) => status === 'FAIL');
      if (json)
        printJson({ url, passed: !failed, steps: steps.map((s) => ({ ...s, status: s.status.toLowerCase() })) });
      else print(`e2e: ${failed ? 'failed' : 'passed'}`);
      if (failed) throw new Failure('bad_upstream', `check failed at "${failed.step}": ${failed.detail}`);
    },
  };
}
