import { coderSettingsFrom } from '@muster/coder';
import { messageOf } from '@muster/contracts';
import { type Settings, wholeNumberSetting } from '@muster/platform';
import { z } from 'zod';
import { addressList, isLoopback } from './http/addresses';

export const gatewaySettings = {
  MUSTER_PORT: wholeNumberSetting(0, 65_535).default(8765),
  MUSTER_ADMIN_TOKEN: z
    .string('Must be set. Make one with "openssl rand -hex 32".')
    .regex(/^[!-~]{32,}$/, 'Must be at least 32 ASCII characters, with no spaces.'),
  MUSTER_SECOND_HOST: z.string().optional(),
  MUSTER_TLS_CERT_FILE: z.string().optional(),
  MUSTER_TLS_KEY_FILE: z.string().optional(),
  AUTH_ENABLED: z.stringbool('Must be true or false.').default(true),
  MUSTER_REQUESTS_PER_MINUTE: wholeNumberSetting(1, 1e9).default(120_000),
  MUSTER_FAILED_SIGN_INS_PER_MINUTE: wholeNumberSetting(1, 1e9).default(100),
  MUSTER_MAX_CONNECTIONS: wholeNumberSetting(1, 1e6).default(10_000),
  MUSTER_AUDIT_DAYS: wholeNumberSetting(1, 36_500).default(365),
  MUSTER_TRUSTED_PROXIES: z
    .string()
    .default('')
    .transform((text, context) => {
      const list = addressList(text);
      if (!list) context.addIssue('Must be addresses or ranges with commas, such as 127.0.0.1,10.0.0.0/8.');
      return list ?? z.NEVER;
    }),
  CODER_URL: z.string().optional(),
  CODER_SESSION_TOKEN: z.string().optional(),
  CODER_TIMEOUT: z.string().optional(),
};
export type GatewaySettings = Settings<typeof gatewaySettings>;

export function coderVariables({
  CODER_URL,
  CODER_SESSION_TOKEN,
  CODER_TIMEOUT,
}: GatewaySettings): Record<string, string | undefined> {
  return { CODER_URL, CODER_SESSION_TOKEN, CODER_TIMEOUT };
}

function coderFault(settings: GatewaySettings): string | undefined {
  try {
    return void coderSettingsFrom(coderVariables(settings));
  } catch (error) {
    return messageOf(error);
  }
}

/** What is wrong with the settings taken together. */
export function faultsIn(settings: GatewaySettings, host: string): string[] {
  const { AUTH_ENABLED, MUSTER_SECOND_HOST = host, MUSTER_TLS_CERT_FILE, MUSTER_TLS_KEY_FILE } = settings;
  const exposed = [host, MUSTER_SECOND_HOST].find((address) => !isLoopback(address));
  return [
    !AUTH_ENABLED &&
      exposed !== undefined &&
      `AUTH_ENABLED: It can be false only on loopback, and ${exposed} is not.`,
    !MUSTER_TLS_CERT_FILE !== !MUSTER_TLS_KEY_FILE &&
      'MUSTER_TLS_CERT_FILE, MUSTER_TLS_KEY_FILE: Set both or neither.',
    coderFault(settings),
  ].filter((fault) => typeof fault === 'string');
}
