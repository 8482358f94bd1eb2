import type { JsonSchema, OperationRequest } from '@muster/contracts';

export interface ToolOutput {
  /** For the model. It may be long: the loop trims it. */
  text: string;
  isError?: boolean;
}

/** What a call would do if it were made now. */
export interface Intent {
  /** The file that it reads or changes, from the root of the project. */
  path?: string;
  /** For a call that can need a permission. */
  request?: OperationRequest;
  /** Why it cannot be made, in words for the model. */
  fault?: string;
}

export interface Tool {
  /** Unique in its pool, and valid for every provider. */
  name: string;
  description: string;
  inputSchema: JsonSchema;
  /** It changes no working file, so it needs no checkpoint. */
  isReadOnly: boolean;
  /** Changes nothing, and never throws. */
  examine?(input: unknown): Promise<Intent>;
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
