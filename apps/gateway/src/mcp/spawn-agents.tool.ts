import { Bus, request } from '@muster/bus';
import {
  eventSubject,
  hasErrorCode,
  type InputOf,
  internalOperations,
  LIMITS,
  type MusterEvent,
  parseInput,
  SPAWN_META_KEY,
  spawnMetaSchema,
  spawnRequestSchema,
  type SpawnResult,
} from '@muster/contracts';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Bell } from '../feed/bell';
import type { RunTool, ToolCall } from './run-tool';

/** In case the word that a run has finished is lost, and for a slot that an unrelated run frees. */
const LOOK_AGAIN_MS = 2000;

type Spawn = InputOf<typeof internalOperations.spawnSubAgents>;

@Injectable()
export class SpawnAgentsTool implements RunTool {
  readonly name = 'spawn_agents';
  readonly description =
    'Hands tasks to other agents, which work at the same time, and returns once all have ended. Each result has a ' +
    'run_id, a status, a summary and a count of steps. To let a paused agent go on, or to ask one more, pass its ' +
    'run_id as resume_run_id.';
  readonly input = z.object({ agents: z.array(spawnRequestSchema).min(1).max(LIMITS.subAgentsPerCall) });
  readonly isReadOnly = false;

  constructor(private readonly bus: Bus) {}

  async call(input: unknown, call: ToolCall): ReturnType<RunTool['call']> {
    const { agents } = parseInput(this.input, input);
    const { runId, fence } = call.caller;
    const own = parseInput(spawnMetaSchema.optional(), call.meta[SPAWN_META_KEY]);
    const spawn: Spawn = { runId, fence, agents, callKey: randomUUID(), ...own, keepsProcess: !own };

    const results = own ? await this.ask(spawn) : await this.waitFor(spawn, call);
    if (results) return { output: { total: results.length, results } };
    return { output: { status: 'The agents are at work.' }, meta: { [SPAWN_META_KEY]: { isWaiting: true } } };
  }

  private async ask(spawn: Spawn): Promise<SpawnResult[] | null> {
    return (await request(this.bus, internalOperations.spawnSubAgents, spawn)).results;
  }

  /** Waits through any outage, for as long as the caller does and its lease lasts. */
  private async waitFor(
    spawn: Spawn,
    { caller, signal, keepAlive }: ToolCall,
  ): Promise<SpawnResult[] | null> {
    const bell = new Bell();
    signal.addEventListener('abort', () => bell.ring());
    const stopListening = this.bus.listen(eventSubject('run.finished'), (event) => {
      if ((event as Partial<MusterEvent<'run.finished'>>).data?.parentRunId === caller.runId) bell.ring();
    });
    try {
      while (!signal.aborted) {
        const results = await this.ask(spawn).catch((error: unknown) => {
          if (hasErrorCode(error, 'unavailable')) return null;
          throw error;
        });
        if (results) return results;
        keepAlive();
        await bell.wait(LOOK_AGAIN_MS);
      }
      await request(this.bus, internalOperations.stopWaiting, spawn);
      return null;
    } finally {
      stopListening();
    }
  }
}
