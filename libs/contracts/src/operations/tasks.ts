import { declareOperations } from './operation';

export const taskOperations = declareOperations({});

export const internalTaskOperations = declareOperations({});
