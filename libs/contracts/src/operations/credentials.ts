import { declareOperations } from './operation';

export const credentialOperations = declareOperations({});

export const internalCredentialOperations = declareOperations({});

/** Part of the runner protocol. */
export const credentialRunnerDeclarations = {};
