export * from './executor';
export type { RunnerLog } from './log';
export { Runner, type RunnerState } from './runner';
export { Secrets, secretsIn } from './secrets';
export { offerOf, type RunnerSettings } from './settings';
export { type RunnerHandle, type RunnerOptions, startRunner } from './start-runner';
export { claimStateFolder, type StateFolder } from './state-folder';
export type { Workshop } from './workshop';
