import { declareOperations } from './operation';

export const triggerOperations = declareOperations({});

export const internalTriggerOperations = declareOperations({});
