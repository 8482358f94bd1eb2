import type { JsonSchema } from '@muster/contracts';

export interface ToolOutput {
  /** For the model. It may be long: the loop trims it. */
  text: string;
  isError?: boolean;
}

export interface Tool {
  /** Unique in its pool, and valid for every provider. */
  name: string;
  description: string;
  inputSchema: JsonSchema;
  /** It changes no working file, so it needs no checkpoint. */
  isReadOnly: boolean;
  /** Checks its own input. Whatever goes wrong, bad input included, is an output with `isError`: it never throws. */
  call(input: unknown, signal: AbortSignal): Promise<ToolOutput>;
}

/** The tools of one run. */
export interface ToolSet {
  /** In a stable order, so that a provider's prompt cache holds. */
  tools: Tool[];
  /** What people and the model should know, such as a server that did not answer. */
  warnings: string[];
  close(): Promise<void>;
}
