import { keySettings, type Settings, urlSetting } from '@muster/platform';

export const schedulerSettings = {
  MUSTER_REDIS_URL: urlSetting('redis', 'rediss'),
  ...keySettings,
};
export type SchedulerSettings = Settings<typeof schedulerSettings>;
