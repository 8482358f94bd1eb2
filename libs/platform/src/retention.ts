import { type Settings, wholeNumberSetting } from './config';

export const RETENTION_INTERVAL_MS = 3_600_000;
/** For rows that nobody reads, and that only guard against a late or repeated message. */
export const BOOKKEEPING_DAYS = 30;

/** 0 keeps for ever. */
const days = wholeNumberSetting(0, 36_500);

export const retentionSettings = {
  MUSTER_FEED_DAYS: days.default(90),
  MUSTER_TRANSCRIPT_DAYS: days.default(0),
  /** Finished plans and runs, with their conversations, approvals and messages. */
  MUSTER_RECORD_DAYS: days.default(0),
};
export type RetentionSettings = Settings<typeof retentionSettings>;
