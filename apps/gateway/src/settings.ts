import { type Settings, urlSetting, wholeNumberSetting } from '@muster/platform';
import { z } from 'zod';
import { addressList, isLoopback } from './http/addresses';

export const gatewaySettings = {
  MUSTER_PORT: wholeNumberSetting(0, 65_535).default(8765),
  MUSTER_ADMIN_TOKEN: z
    .string('Must be set. Make one with "openssl rand -hex 32".')
    .regex(/^[!-~]{32,}$/, 'Must be at least 32 ASCII characters, with no spaces.'),
  MUSTER_RUNNER_NATS_URL: urlSetting('nats', 'tls'),
  AUTH_ENABLED: z.stringbool('Must be true or false.').default(true),
  MUSTER_REQUESTS_PER_MINUTE: wholeNumberSetting(1, 1e9).default(120_000),
  MUSTER_FAILED_SIGN_INS_PER_MINUTE: wholeNumberSetting(1, 1e9).default(100),
  MUSTER_AUDIT_DAYS: wholeNumberSetting(1, 36_500).default(365),
  MUSTER_TRUSTED_PROXIES: z
    .string()
    .default('')
    .transform((text, context) => {
      const list = addressList(text);
      if (!list) context.addIssue('Must be addresses or ranges with commas, such as 127.0.0.1,10.0.0.0/8.');
      return list ?? z.NEVER;
    }),
};
export type GatewaySettings = Settings<typeof gatewaySettings>;

/** What is wrong with the settings taken together. */
export function faultsIn({ AUTH_ENABLED }: GatewaySettings, host: string): string[] {
  if (AUTH_ENABLED || isLoopback(host)) return [];
  return [`AUTH_ENABLED: It can be false only on loopback, and MUSTER_HOST is ${host}.`];
}
