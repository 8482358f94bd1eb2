/** A request to the model, reduced to what a script decides by. */
export interface ModelRequest {
  model: string;
  apiKey: string | undefined;
  /** The whole request, for a test of the wire format itself. */
  body: unknown;
  system: string;
  /** The text of all messages but the model's own. */
  prompt: string;
  /** The names of the tools on offer. An agent's side requests, such as for a title, offer none. */
  tools: string[];
  toolResults: { text: string; isError: boolean }[];
}

export interface ModelAnswer {
  thinking?: string;
  text?: string;
  /** A string as input is sent as it is, to script malformed arguments. */
  toolCalls?: { name: string; input: Record<string, unknown> | string }[];
  /** Default: `tool_use` with tool calls, else `end_turn`. */
  stopReason?: 'refusal' | 'max_tokens';
  /** Drops the connection before the answer is complete. */
  cut?: boolean;
}

export interface ModelError {
  status: 400 | 401 | 404 | 429 | 500 | 529;
  message: string;
  headers?: Record<string, string>;
}

/** Decides by content, never by order: agents retry, and send side requests when they please. */
export type ModelScript = (
  request: ModelRequest,
) => ModelAnswer | ModelError | Promise<ModelAnswer | ModelError>;

/** What every answer reports as used. */
export const SCRIPTED_USAGE = { inputTokens: 100, outputTokens: 20 };

/** The two wire formats, each by the provider that speaks it. */
export const WIRE_FORMATS = ['anthropic', 'openai-compatible'] as const;
