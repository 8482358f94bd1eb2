import { type Settings, wholeNumberSetting } from '@muster/platform';

export const approvalSettings = {
  /** How long a boss has to decide before the request goes up the chain. */
  MUSTER_ESCALATION_SECONDS: wholeNumberSetting(1, 604_800).default(300),
};
export type ApprovalSettings = Settings<typeof approvalSettings>;
