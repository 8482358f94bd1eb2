import { type Settings, urlSetting, wholeNumberSetting } from '@muster/platform';
import { z } from 'zod';

export const gatewaySettings = {
  MUSTER_PORT: wholeNumberSetting(0, 65_535).default(8765),
  MUSTER_ADMIN_TOKEN: z
    .string('Must be set. Make one with "openssl rand -hex 32".')
    .regex(/^[!-~]{32,}$/, 'Must be at least 32 ASCII characters, with no spaces.'),
  MUSTER_RUNNER_NATS_URL: urlSetting('nats', 'tls'),
};
export type GatewaySettings = Settings<typeof gatewaySettings>;
