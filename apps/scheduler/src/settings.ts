import { type Settings, urlSetting } from '@muster/platform';

export const schedulerSettings = {
  MUSTER_REDIS_URL: urlSetting('redis', 'rediss'),
};
export type SchedulerSettings = Settings<typeof schedulerSettings>;
