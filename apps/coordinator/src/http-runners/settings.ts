import { type Settings, wholeNumberSetting } from '@muster/platform';

const DAY = 24 * 3600;

/** In seconds. They keep the names that the protocol's own server gives them. */
export const httpRunnerSettings = {
  RUNNER_POLL_TIMEOUT: wholeNumberSetting(1, 100).default(30),
  /** Only told to runners, which have a setting of their own. */
  RUNNER_HEARTBEAT_INTERVAL: wholeNumberSetting(1, DAY).default(60),
  RUNNER_STALE_THRESHOLD: wholeNumberSetting(1, DAY).default(120),
  RUNNER_REMOVE_THRESHOLD: wholeNumberSetting(1, DAY).default(600),
  RUN_NO_MATCH_TIMEOUT: wholeNumberSetting(1, 7 * DAY).default(300),
  /** The deadline of a run that has no timeout of its own. */
  RUN_TIMEOUT: wholeNumberSetting(1, 7 * DAY).default(7200),
};
export type HttpRunnerSettings = Settings<typeof httpRunnerSettings>;

/** How long a runner that neither polls nor beats keeps its runs. It is matched for half as long: two polls or more. */
export function leaseSecondsOf(settings: HttpRunnerSettings): number {
  return Math.max(settings.RUNNER_STALE_THRESHOLD, 4 * settings.RUNNER_POLL_TIMEOUT);
}
