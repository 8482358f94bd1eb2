import type { COORDINATION_TOOLS, InternalInput, OperationRequest, RunCaller } from '@muster/contracts';
import type { z } from 'zod';

export interface ToolCall {
  caller: RunCaller;
  /** Tells this call from the run's others. A call that waited is made again from its start, with the same key. */
  callKey: string;
  /** For every request that changes something, so that the same call again does not do it twice. */
  idempotencyKey: string;
  /** The commit that holds the caller's files as they are now, if it has said. */
  startFrom?: string;
  /** Returns once the agent, or the one `of` which it asks this, may do it, which can take an approval. Throws `forbidden` if that is denied. */
  permit(request: OperationRequest, of?: InternalInput<'checkPermission'>['of']): Promise<void>;
  /** Asks until the answer is not null. The run gives up its slot meanwhile. */
  waitFor<T>(ask: (keepsProcess: boolean) => Promise<T | null>): Promise<T>;
}

/** One of Muster's own tools for agents. It throws `MusterError` for the model to read. */
export interface RunTool<Schema extends z.ZodObject = z.ZodObject> {
  name: (typeof COORDINATION_TOOLS)[number];
  description: string;
  input: Schema;
  isReadOnly: boolean;
  call(input: z.output<Schema>, call: ToolCall): Promise<object>;
}

/** Lets the type of `call` follow from `input`. */
export function runTool<Schema extends z.ZodObject>(tool: RunTool<Schema>): RunTool {
  return tool as RunTool;
}
