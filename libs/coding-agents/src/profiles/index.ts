import type { AcpProfileName } from '@muster/contracts';
import { claudeCode } from './claude-code';
import { codex } from './codex';
import { gemini } from './gemini';
import { opencode } from './opencode';
import type { Profile } from './profile';

export const PROFILES: Record<AcpProfileName, Profile> = {
  'claude-code': claudeCode,
  codex,
  gemini,
  opencode,
};
