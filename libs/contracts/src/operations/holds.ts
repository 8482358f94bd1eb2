import { declareOperations } from './operation';

export const holdOperations = declareOperations({});

export const internalHoldOperations = declareOperations({});
