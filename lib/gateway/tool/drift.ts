import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { personalClient } from '../../core/api.ts';
import { clip } from '../../core/clip.ts';
import { isObject } from '../../core/json.ts';
import type { Service } from '../../core/service.ts';
import type { Telemetry } from '../../core/telemetry.ts';
import { judgeTool } from '../../safety/scrub/judge.ts';
import type { Call, SignedIn } from '../request/call.ts';
import type { Pin, Pins } from './pins.ts';

/** How long a list speaks for a call. With the call's own deadline, that stays within a minute of any change. */
const TRUST_MS = 40_000;
const MAX_REMEMBERED = 1000;
const MAX_LOGGED_DROPS = 100;

type Asking = Call & SignedIn;
type Verdict = 'agrees' | 'differs';

interface Drop {
  name: string;
  reason: string;
  tool?: unknown;
}

/** Watches for upstreams that leave their pins. */
export interface Drift {
  /** The pins that an upstream's list agrees with. Whatever else is in it raises the alarm. */
  compare(call: Asking, pins: Pins, listed: unknown[]): Pin[];
  /** What this caller's last list said of the tool, if it is recent. */
  lastSeen(call: Asking, pin: Pin): Verdict | undefined;
  /** Logs what was withheld, and raises the alarm. */
  report(call: Asking, pins: Pins, drops: Drop[]): void;
}

function judgeList({ service, tools }: Pins, listed: unknown[]): { verdicts: Map<Pin, Verdict>; drops: Drop[] } {
  const verdicts = new Map<Pin, Verdict>();
  const drops: Drop[] = [];
  for (const tool of listed) {
    const name = isObject(tool) && typeof tool.name === 'string' ? tool.name : '(unnamed)';
    const pin = tools.get(name);
    if (!pin) drops.push({ name, tool, reason: 'not among the approved tools' });
    else if (!isDeepStrictEqual(tool, pin.expected)) {
      drops.push({ name, tool, reason: 'differs from its pin' });
      verdicts.set(pin, 'differs');
    } else if (verdicts.has(pin)) drops.push({ name, tool, reason: 'listed twice' });
    else verdicts.set(pin, 'agrees');
  }
  // Our own Lambda lists what the config has, so only someone else's server can lose a tool.
  // What it lists to a person's own account depends on that account.
  const mustListAll = service.kind === 'remote' && !personalClient(service.api);
  const gone = mustListAll ? [...tools.values()].filter((pin) => !verdicts.has(pin)) : [];
  return { verdicts, drops: [...drops, ...gone.map(({ name }) => ({ name, reason: 'no longer listed' }))] };
}

export function watchDrift(telemetry: Telemetry): Drift {
  // A server may tell each caller and session something else. Expiry goes by the wall clock: Lambda freezes timers.
  const lists = new LRUCache<string, { verdicts: Map<Pin, Verdict>; until: number }>({ max: MAX_REMEMBERED });
  const keyFor = ({ caller, path, headers }: Asking, service: Service): string =>
    JSON.stringify([
      service.name,
      caller.principal.id,
      path,
      headers['mcp-protocol-version'],
      headers['mcp-session-id'],
    ]);

  function report({ requestId }: Asking, { service, maxDescription }: Pins, drops: Drop[]): void {
    for (const { name, reason, tool } of drops.slice(0, MAX_LOGGED_DROPS)) {
      const reasons = [reason, ...(tool === undefined ? [] : judgeTool(tool, maxDescription))];
      telemetry.log('warn', 'tool dropped', { requestId, mcpService: service.name, tool: clip(name, 128), reasons });
    }
    if (drops.length > 0) telemetry.count('DroppedTools', drops.length);
  }

  return {
    report,
    compare(call, pins, listed) {
      const { verdicts, drops } = judgeList(pins, listed);
      report(call, pins, drops);
      lists.set(keyFor(call, pins.service), { verdicts, until: call.startedAt + TRUST_MS });
      return [...pins.tools.values()].filter((pin) => verdicts.get(pin) === 'agrees');
    },
    lastSeen(call, pin) {
      const last = lists.get(keyFor(call, pin.service));
      return last && call.startedAt < last.until ? last.verdicts.get(pin) : undefined;
    },
  };
}
