import { type InputOf, MusterError, type Operation, type OutputOf, type Problem } from '@muster/contracts';
import { currentTrace } from '@muster/tracing';
import { ErrorCode, type NatsError } from 'nats';
import { causingRunId } from './cause';
import { pack, unpack } from './chunks';
import type { Bus } from './connection';

const DEFAULT_TIMEOUT_MS = 10_000;

export interface RequestEnvelope {
  input: unknown;
  idempotencyKey?: string;
  actor?: string;
  /** The run whose tool call this serves. */
  causeId?: string;
  /** A W3C `traceparent`. */
  trace?: string;
}
export type ReplyEnvelope = { output: unknown } | { problem: Problem };

export interface RequestOptions {
  idempotencyKey?: string;
  actor?: string;
  timeoutMs?: number;
}

/** By name, as the WebSocket client has a class of its own. */
function isNatsError(error: unknown): error is NatsError {
  return (error as Partial<NatsError> | undefined)?.name === 'NatsError';
}

/** Asks the service that owns an operation. Throws its `MusterError`, or `unavailable` if it does not answer. */
export async function request<Op extends Operation>(
  bus: Bus,
  operation: Op,
  input: InputOf<Op>,
  { idempotencyKey, actor, timeoutMs = operation.timeoutMs ?? DEFAULT_TIMEOUT_MS }: RequestOptions = {},
): Promise<OutputOf<Op>> {
  if (!bus.isConnected) throw new MusterError('unavailable', 'NATS is not reachable. Try again shortly.');
  let reply: ReplyEnvelope;
  try {
    const envelope: RequestEnvelope = {
      input,
      idempotencyKey,
      actor,
      causeId: causingRunId(),
      trace: currentTrace(),
    };
    const message = await bus.nats.request(operation.subject, pack(bus, envelope), { timeout: timeoutMs });
    reply = (await unpack(bus, message.data)) as ReplyEnvelope;
  } catch (error) {
    if (!isNatsError(error)) throw error;
    const cause = error.code === ErrorCode.NoResponders ? 'is not running' : `did not answer (${error.code})`;
    throw new MusterError('unavailable', `The ${operation.service} service ${cause}. Try again shortly.`);
  }
  if ('problem' in reply) throw MusterError.fromProblem(reply.problem);
  return reply.output as OutputOf<Op>;
}
