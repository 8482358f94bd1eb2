import { declareOperations } from './operation';

export const plannerOperations = declareOperations({});

export const internalPlannerOperations = declareOperations({});
