import { type Settings, wholeNumberSetting } from '@muster/platform';
import { z } from 'zod';
import { KEY_RULE, parseKeys } from './credentials/keyring';
import { httpRunnerSettings } from './http-runners/settings';

export const coordinatorSettings = {
  MUSTER_LEASE_SECONDS: wholeNumberSetting(2, 3600).default(30),
  /** Keys for stored credentials, with commas. The first encrypts; the others still decrypt. */
  MUSTER_CREDENTIALS_KEY: z
    .string()
    .refine((text) => parseKeys(text) !== undefined, KEY_RULE)
    .optional(),
  /** The same, one a line. It is read at each use, so a new key needs no restart. */
  MUSTER_CREDENTIALS_KEY_FILE: z.string().optional(),
  ...httpRunnerSettings,
};
export type CoordinatorSettings = Settings<typeof coordinatorSettings>;
