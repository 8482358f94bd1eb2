import { type InputOf, MusterError, type Operation, type OutputOf, type Problem } from '@muster/contracts';
import { currentTrace } from '@muster/tracing';
import type { NatsError } from 'nats';
import { causingRunId } from './cause';
import { pack, unpack } from './chunks';
import type { Bus } from './connection';
import { NoAnswer } from './questions';

const DEFAULT_TIMEOUT_MS = 10_000;

export interface RequestEnvelope {
  input: unknown;
  idempotencyKey?: string;
  actor?: string;
  /** The run whose tool call this serves. */
  causeId?: string;
  /** A W3C `traceparent`. */
  trace?: string;
  /** The asker wants an empty message each second until the answer comes. */
  pulse?: boolean;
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
      pulse: true,
    };
    const answer = await bus.questions.ask(operation.subject, pack(bus, envelope), timeoutMs);
    reply = (await unpack(bus, answer)) as ReplyEnvelope;
  } catch (error) {
    if (!(error instanceof NoAnswer) && !isNatsError(error)) throw error;
    const cause = isNatsError(error) ? `did not answer (${error.code})` : error.message;
    throw new MusterError('unavailable', `The ${operation.service} service ${cause}. Try again shortly.`);
  }
  if ('problem' in reply) throw MusterError.fromProblem(reply.problem);
  return reply.output as OutputOf<Op>;
}
