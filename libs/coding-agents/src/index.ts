export { findAdapter, installAdapter } from './adapters';
export { chooseAgent, detectAgent, detectAgents, type DetectedAgent } from './detect';
export { launchOf, rulesOf, secretsOf } from './launch';
export { type Environment, findProgram, type Machine } from './machine';
export type { Launch } from './profiles/profile';
