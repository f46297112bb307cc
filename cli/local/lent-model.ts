// serverless-offline runs each Lambda in a worker thread, and ONNX Runtime crashes the whole process if a thread that
// has loaded it ends. So the local stack runs the model in its main thread, and lends it to the MCP Lambda.
import { randomUUID } from 'node:crypto';
import { BroadcastChannel } from 'node:worker_threads';
import type { Model, TextRole } from '../../lib/services/notes/meaning/model.ts';

const CHANNEL = 'notes-mcp-model';

interface Question {
  ticket: string;
  id: string;
  text: string;
  role: TextRole;
}

interface Outcome {
  ticket: string;
  vector?: Float32Array;
  fault?: string;
}

/** Every thread hears every message, questions too. */
function onMessage(handle: (message: Question | Outcome) => void): BroadcastChannel {
  const channel = new BroadcastChannel(CHANNEL);
  channel.onmessage = (event) => handle((event as { data: Question | Outcome }).data);
  return channel.unref();
}

/** @param current the model, which a reload may change */
export function lendModel(current: () => Model | undefined): void {
  async function embed({ id, text, role }: Question): Promise<Float32Array> {
    const model = current();
    if (model?.id !== id) throw new Error('the config now names another model');
    return model.embed(text, role);
  }
  const channel = onMessage((message) => {
    if (!('text' in message)) return;
    const answer = (outcome: Omit<Outcome, 'ticket'>): void =>
      channel.postMessage({ ticket: message.ticket, ...outcome });
    embed(message).then(
      (vector) => answer({ vector }),
      (error: unknown) => answer({ fault: String(error) }),
    );
  });
}

export function borrowModel(about: Omit<Model, 'embed'>): Model {
  const waiting = new Map<string, (outcome: Outcome) => void>();
  const channel = onMessage((message) => waiting.get(message.ticket)?.(message));
  async function embed(text: string, role: TextRole): Promise<Float32Array> {
    const ticket = randomUUID();
    const answered = new Promise<Outcome>((resolve) => waiting.set(ticket, resolve));
    channel.postMessage({ ticket, id: about.id, text, role } satisfies Question);
    const { vector, fault } = await answered.finally(() => waiting.delete(ticket));
    if (!vector) throw new Error(fault);
    return vector;
  }
  return { ...about, embed };
}
