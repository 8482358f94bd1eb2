export { CoderError, type CoderErrorCode } from './errors';
export { openCoder } from './open-coder';
export { nameForSession, sessionOfName } from './session-name';
export { CODER_VARIABLES, type CoderSettings, coderSettingsFrom } from './settings';
export type { Coder, CoderLogEntry, CoderStatus, CoderTask, CoderTemplate, NewCoderTask } from './types';
