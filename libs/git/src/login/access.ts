import type { Environment } from '../environment';

/** What lets one git command use a credential. None of it holds the secret. */
export interface Access {
  config: Record<string, string>;
  env: Environment;
  close(): Promise<void>;
}

/** One word for `sh`. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
