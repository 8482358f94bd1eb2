import {
  type Assignment,
  capabilityFor,
  MusterError,
  parseInput,
  runnerOfferSchema,
} from '@muster/contracts';
import type { FunctionExecutor } from './executor';
import { Runner } from './runner';
import type { RunnerSettings } from './settings';
import { claimStateFolder } from './state-folder';
import type { Workshop } from './workshop';

export interface RunnerOptions extends RunnerSettings {
  /** By capability: `command` for commands and checks, or the name that an agent gives as its `executor`. */
  executors: Record<string, FunctionExecutor>;
  /** Keeps the runner's id and unsent transcripts across restarts. Default: a temporary folder. */
  stateDir?: string;
}

export type RunnerHandle = Pick<Runner, 'id' | 'state' | 'stopped' | 'drain' | 'stop'>;

function capabilityOf({ work, agent }: Assignment): string {
  return work.kind === 'prompt' ? capabilityFor(agent) : 'command';
}

function workshopOf(executors: RunnerOptions['executors']): Workshop {
  const byCapability = new Map(Object.entries(executors));
  const capabilities = parseInput(runnerOfferSchema.shape.capabilities, [...byCapability.keys()]);
  if (capabilities.length === 0) throw new MusterError('invalid_input', 'Give at least one executor.');
  return {
    capabilities: async () => capabilities,
    execute: async (context) => {
      const capability = capabilityOf(context.assignment);
      const executor = byCapability.get(capability);
      if (!executor) throw new Error(`This runner has no executor for "${capability}".`);
      const returned = (await executor(context)) ?? '';
      return typeof returned === 'string' ? { status: 'completed', result: { summary: returned } } : returned;
    },
  };
}

/** Starts a runner whose executors are functions of this program. Resolves once it is registered. */
export async function startRunner({
  executors,
  stateDir,
  ...settings
}: RunnerOptions): Promise<RunnerHandle> {
  const workshop = workshopOf(executors);
  const folder = claimStateFolder(stateDir);
  try {
    const runner = new Runner(settings, folder, workshop);
    void runner.stopped.then(() => folder.release());
    await runner.join();
    return runner;
  } catch (error) {
    folder.release();
    throw error;
  }
}
