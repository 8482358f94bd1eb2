import type { COORDINATION_TOOLS, RunCaller } from '@muster/contracts';
import type { z } from 'zod';

export interface ToolCall {
  caller: RunCaller;
  /** The `_meta` of the request. */
  meta: Record<string, unknown>;
  /** Aborted when the caller hangs up or cancels. */
  signal: AbortSignal;
  /** Tells the caller that a long call is alive. */
  keepAlive(): void;
}

/** One of Muster's own tools for agents. It checks its input, and throws `MusterError` for the model to read. */
export interface RunTool {
  name: (typeof COORDINATION_TOOLS)[number];
  description: string;
  input: z.ZodObject;
  isReadOnly: boolean;
  call(
    input: unknown,
    call: ToolCall,
  ): Promise<{ output: Record<string, unknown>; meta?: Record<string, unknown> }>;
}
