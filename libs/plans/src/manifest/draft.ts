import type { FieldPath, LlmProvider } from '@muster/contracts';

export interface ManifestOptions {
  fileName: string;
  /** Puts Claude Code's sub-agents on the llm executor. Without a model, each keeps its own. */
  llm?: { provider: LlmProvider; model?: string | undefined } | undefined;
}

/** A file's manifest before it is checked. */
export interface ManifestDraft {
  input: unknown;
  warnings: string[];
  offsetOf(path: FieldPath): number;
}

/** People write `allowedTools`, `allowed-tools` and `Allowed_Tools` for the same thing. */
export function foldKey(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, '');
}
