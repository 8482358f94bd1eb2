import { CoderError } from './errors';

export interface CoderSettings {
  url: string;
  token: string;
  /** For one request. Default: 30 s. */
  timeoutMs?: number;
}

/** The variables that `coderSettingsFrom` reads. */
export const CODER_VARIABLES = ['CODER_URL', 'CODER_SESSION_TOKEN', 'CODER_TIMEOUT'] as const;

const LONGEST_TIMEOUT_SECONDS = 600;

function invalid(message: string): CoderError {
  return new CoderError('VALIDATION_ERROR', message);
}

function readUrl(text: string): string {
  // Coder's own command takes a bare host name too.
  const address = text.includes('://') ? text : `https://${text}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw invalid('CODER_URL must be an address such as https://coder.example.com, with no login in it.');
  return url.origin + url.pathname.replace(/\/+$/, '');
}

/** Undefined unless both CODER_URL and CODER_SESSION_TOKEN are set. Throws if one of them cannot be used. */
export function coderSettingsFrom(env: Record<string, string | undefined>): CoderSettings | undefined {
  const [url, token, timeout] = CODER_VARIABLES.map((name) => env[name]?.trim());
  if (!url || !token) return undefined;
  if (!/^[\x21-\x7e]+$/.test(token))
    throw invalid(
      'CODER_SESSION_TOKEN has characters that no token has. Make one with `coder tokens create`.',
    );
  const seconds = timeout ? Number(timeout) : undefined;
  if (seconds !== undefined && !(seconds > 0 && seconds <= LONGEST_TIMEOUT_SECONDS))
    throw invalid(`CODER_TIMEOUT must be a number of seconds, up to ${LONGEST_TIMEOUT_SECONDS}.`);
  return { url: readUrl(url), token, ...(seconds && { timeoutMs: Math.ceil(seconds * 1000) }) };
}
