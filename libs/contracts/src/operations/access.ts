import { declareOperations } from './operation';

export const accessOperations = declareOperations({});

export const internalAccessOperations = declareOperations({});
