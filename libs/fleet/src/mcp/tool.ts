import { idPrefixSchema, uuidSchema } from '@muster/contracts';
import { z } from 'zod';
import type { FleetHost } from './host';

export interface FleetCall {
  host: FleetHost;
  /** Aborted when the caller cancels or hangs up. */
  signal: AbortSignal;
  /** Tells a caller who asked for it how a long call is going. */
  progress(message: string, done?: number, total?: number): void;
}

export interface FleetTool<In extends z.ZodObject = z.ZodObject, Out extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  /** `destroys`: it can end or remove something, or have an agent run what it likes. */
  effect: 'reads' | 'changes' | 'destroys';
  input: In;
  /** Without `success` and the fields of a failure, which every tool has. */
  output: Out;
  call(input: z.output<In>, call: FleetCall): Promise<z.output<Out>>;
}

/** Lets the type of `call` follow from the schemas. */
export function fleetTool<In extends z.ZodObject, Out extends z.ZodObject>(
  tool: FleetTool<In, Out>,
): FleetTool {
  return tool as FleetTool;
}

export const agentIdArgument = uuidSchema.describe("The agent's `id`, from list_agents.");
export const idArgument = idPrefixSchema.describe('The id, or its start.');
/** Most clients give a call up after a minute. */
export const waitArgument = z
  .number()
  .min(0)
  .max(600)
  .default(45)
  .describe('The longest wait. 0 answers at once.');
export const acknowledgement = z.object({ agent_id: uuidSchema, message: z.string() });
