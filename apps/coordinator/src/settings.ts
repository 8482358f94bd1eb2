import { type Settings, wholeNumberSetting } from '@muster/platform';

export const coordinatorSettings = {
  MUSTER_LEASE_SECONDS: wholeNumberSetting(2, 3600).default(30),
};
export type CoordinatorSettings = Settings<typeof coordinatorSettings>;
