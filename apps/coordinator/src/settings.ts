import { keySettings, type Settings, wholeNumberSetting } from '@muster/platform';
import { httpRunnerSettings } from './http-runners/settings';

export const coordinatorSettings = {
  MUSTER_LEASE_SECONDS: wholeNumberSetting(2, 3600).default(30),
  /** How long runs must wait for a full fleet before a `capacity_warning`. */
  MUSTER_CAPACITY_WARNING_SECONDS: wholeNumberSetting(1, 86_400).default(30),
  ...keySettings,
  ...httpRunnerSettings,
};
export type CoordinatorSettings = Settings<typeof coordinatorSettings>;
